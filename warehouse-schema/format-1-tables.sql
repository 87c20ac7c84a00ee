create table hindsight_format (
    version int not null
);

create table hindsight_tables (
    table_id      int not null,
    source_schema ${type.name},
    source_table  ${type.name},
    archive_table ${type.name},
    key_columns   ${type.text},
    key_is_index  ${type.flag},
    start_lsn     ${type.lsn},
    start_time    ${type.time}
);

create table hindsight_positions (
    table_id          int not null,
    lsn               ${type.lsn},
    commit_lsn        ${type.lsn},
    commit_time       ${type.time},
    local_commit_time ${type.time},
    last_change_lsn   ${type.lsn},
    last_row          bigint,
    shape_id          int,
    seal_count        bigint,
    chain             ${type.digest},
    snapshot_taken    ${type.flag},
    database_identity ${type.name}
);

create table hindsight_columns (
    table_id         int not null,
    column_number    int not null,
    source_name      ${type.name},
    source_column_id int,
    archive_column   ${type.name},
    stored_type      ${type.name},
    retyped_from     int
);

create table hindsight_shapes (
    table_id           int not null,
    shape_id           int not null,
    from_lsn           ${type.lsn},
    from_time          ${type.time},
    instance_name      ${type.name},
    instance_object_id bigint,
    instance_created   ${type.time},
    source_object_id   bigint,
    columns            ${type.text}
);

create table hindsight_ddl (
    table_id    int not null,
    ddl_number  int not null,
    lsn         ${type.lsn},
    commit_time ${type.time},
    command     ${type.text}
);

create table hindsight_gaps (
    table_id       int not null,
    gap_number     int not null,
    cause          ${type.name},
    after_lsn      ${type.lsn},
    after_time     ${type.time},
    before_lsn     ${type.lsn},
    before_time    ${type.time},
    first_row      bigint,
    after_snapshot ${type.flag},
    repaired_at    ${type.time}
);

create table hindsight_erasures (
    table_id       int not null,
    erasure_number int not null,
    erased_at      ${type.time},
    key_columns    ${type.text},
    key_values     ${type.text},
    column_names   ${type.text},
    reason         ${type.text},
    row_count      bigint,
    rows_digest    ${type.digest}
);

create table hindsight_erased_rows (
    table_id        int not null,
    erasure_number  int not null,
    archive_row     bigint not null,
    original_digest ${type.digest},
    new_digest      ${type.digest}
);

create table hindsight_seals (
    table_id    int not null,
    seal_number bigint not null,
    kind        ${type.name},
    first_item  bigint,
    last_item   bigint,
    digest      ${type.digest},
    chain       ${type.digest}
);

create table hindsight_heads (
    head        ${type.name} not null,
    recorded_at ${type.time},
    seal_counts ${type.text}
);

create table hindsight_exports (
    table_id    int not null,
    export_name ${type.name} not null,
    fingerprint ${type.name},
    loaded_at   ${type.time}
);

create table hindsight_dimensions (
    name          ${type.name} not null,
    table_id      int,
    settings      ${type.text},
    columns       ${type.text},
    last_row      bigint,
    erasure_count int
);

create table hindsight_views (
    name     ${type.name} not null,
    table_id int,
    made_for ${type.text}
);

create table hindsight_runs (
    run_id             bigint not null,
    command            ${type.name},
    started_at         ${type.time},
    finished_at        ${type.time},
    exit_status        int,
    rows_archived      bigint,
    versions_written   bigint,
    head               ${type.name},
    retention_minutes  bigint,
    source_time        ${type.time},
    after_load_pending ${type.flag},
    summary            ${type.text}
);
