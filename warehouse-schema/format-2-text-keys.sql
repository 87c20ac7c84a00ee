alter table hindsight_tallies add primary key (name);
alter table hindsight_facts add primary key (name);
alter table hindsight_dropped_dimensions add primary key (filed_as);
