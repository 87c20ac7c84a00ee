create table hindsight_sources (
    table_id             int not null,
    database_name        ${type.name},
    source_schema        ${type.name},
    source_table         ${type.name},
    time_zone            ${type.name},
    excluded_columns     ${type.text},
    saved_by_hand_lsn    ${type.lsn},
    snapshot_unconfirmed ${type.flag}
);

create table hindsight_open_gaps (
    table_id    int not null,
    cause       ${type.name},
    after_lsn   ${type.lsn},
    after_time  ${type.time},
    before_lsn  ${type.lsn},
    before_time ${type.time},
    description ${type.text},
    found_in    ${type.name},
    found_at    ${type.time},
    closed_at   ${type.time}
);

create table hindsight_comparisons (
    table_id    int not null,
    last_row    bigint,
    compared_at ${type.time}
);

create table hindsight_snapshots (
    table_id     int not null,
    resume_row   bigint,
    key_order    ${type.text},
    finished_row bigint
);

create table hindsight_erased_keys (
    table_id       int not null,
    entry_number   int not null,
    erasure_number int,
    event          ${type.name},
    from_row       bigint,
    key_values     ${type.text},
    lsn            ${type.lsn}
);

create table hindsight_tallies (
    name          ${type.name} not null,
    last_row      bigint,
    row_count     bigint,
    removal_mark  ${type.text},
    sample_key    bigint,
    sample_digest ${type.text}
);

create table hindsight_adoptions (
    table_id         int not null,
    adoption_number  int not null,
    dimension        ${type.name},
    source_table_id  int,
    restore_count    bigint,
    cutover_lsn      ${type.lsn},
    cutover_time     ${type.time},
    key_entry_count  bigint,
    highest_key      bigint,
    sole_special_key bigint,
    loose_key        ${type.flag},
    columns          ${type.text},
    taken_from       ${type.text},
    time_zone        ${type.name},
    adopted_at       ${type.time}
);

create table hindsight_facts (
    name          ${type.name} not null,
    table_id      int,
    settings      ${type.text},
    columns       ${type.text},
    last_row      bigint,
    erasure_count int
);

create table hindsight_restores (
    restore_number int not null,
    head           ${type.name},
    taken_at       ${type.time},
    finished_at    ${type.time}
);

create table hindsight_dropped_dimensions (
    filed_as      ${type.name} not null,
    name          ${type.name},
    table_id      int,
    settings      ${type.text},
    columns       ${type.text},
    last_row      bigint,
    erasure_count int
);
