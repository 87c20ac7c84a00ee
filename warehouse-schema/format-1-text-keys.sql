alter table hindsight_heads add primary key (head);
alter table hindsight_exports add primary key (table_id, export_name);
alter table hindsight_dimensions add primary key (name);
alter table hindsight_views add primary key (name);
