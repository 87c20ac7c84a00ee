alter table hindsight_sources add primary key (table_id);
alter table hindsight_open_gaps add primary key (table_id);
alter table hindsight_comparisons add primary key (table_id);
alter table hindsight_snapshots add primary key (table_id);
alter table hindsight_erased_keys add primary key (table_id, entry_number);
alter table hindsight_adoptions add primary key (table_id, adoption_number);
alter table hindsight_restores add primary key (restore_number);
