package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.util.Arrays;
import java.util.List;

/** The bookkeeping tables. The changelog in {@code warehouse-schema} creates exactly these. */
public final class FixedTables {
    private static final String NAME = "nvarchar(256)";
    private static final String TEXT = "nvarchar(max)";
    private static final String LSN = "binary(10)";
    private static final String TIME = "datetime2(6)";
    private static final String DIGEST = "binary(32)";

    public static final TableDefinition FORMAT = fixed("format", 1, "version int");

    public static final TableDefinition TABLES = fixed(
            "tables",
            1,
            "table_id int",
            "source_schema " + NAME,
            "source_table " + NAME,
            "archive_table " + NAME,
            "key_columns " + TEXT,
            "key_is_index bit",
            "start_lsn " + LSN,
            "start_time " + TIME);

    public static final TableDefinition POSITIONS = fixed(
            "positions",
            1,
            "table_id int",
            "lsn " + LSN,
            "commit_lsn " + LSN,
            "commit_time " + TIME,
            "local_commit_time " + TIME,
            "last_change_lsn " + LSN,
            "last_row bigint",
            "shape_id int",
            "seal_count bigint",
            "chain " + DIGEST,
            "snapshot_taken bit",
            "database_identity " + NAME);

    public static final TableDefinition COLUMNS = fixed(
            "columns",
            2,
            "table_id int",
            "column_number int",
            "source_name " + NAME,
            "source_column_id int",
            "archive_column " + NAME,
            "stored_type " + NAME,
            "retyped_from int");

    public static final TableDefinition SHAPES = fixed(
            "shapes",
            2,
            "table_id int",
            "shape_id int",
            "from_lsn " + LSN,
            "from_time " + TIME,
            "instance_name " + NAME,
            "instance_object_id bigint",
            "instance_created " + TIME,
            "source_object_id bigint",
            "columns " + TEXT);

    public static final TableDefinition DDL =
            fixed("ddl", 2, "table_id int", "ddl_number int", "lsn " + LSN, "commit_time " + TIME, "command " + TEXT);

    public static final TableDefinition GAPS = fixed(
            "gaps",
            2,
            "table_id int",
            "gap_number int",
            "cause " + NAME,
            "after_lsn " + LSN,
            "after_time " + TIME,
            "before_lsn " + LSN,
            "before_time " + TIME,
            "first_row bigint",
            "after_snapshot bit",
            "repaired_at " + TIME);

    public static final TableDefinition ERASURES = fixed(
            "erasures",
            2,
            "table_id int",
            "erasure_number int",
            "erased_at " + TIME,
            "key_columns " + TEXT,
            "key_values " + TEXT,
            "column_names " + TEXT,
            "reason " + TEXT,
            "row_count bigint",
            "rows_digest " + DIGEST);

    public static final TableDefinition ERASED_ROWS = fixed(
            "erased_rows",
            3,
            "table_id int",
            "erasure_number int",
            "archive_row bigint",
            "original_digest " + DIGEST,
            "new_digest " + DIGEST);

    public static final TableDefinition SEALS = fixed(
            "seals",
            2,
            "table_id int",
            "seal_number bigint",
            "kind " + NAME,
            "first_item bigint",
            "last_item bigint",
            "digest " + DIGEST,
            "chain " + DIGEST);

    public static final TableDefinition HEADS =
            fixed("heads", 1, "head " + NAME, "recorded_at " + TIME, "seal_counts " + TEXT);

    public static final TableDefinition EXPORTS =
            fixed("exports", 2, "table_id int", "export_name " + NAME, "fingerprint " + NAME, "loaded_at " + TIME);

    public static final TableDefinition DIMENSIONS = fixed(
            "dimensions",
            1,
            "name " + NAME,
            "table_id int",
            "settings " + TEXT,
            "columns " + TEXT,
            "last_row bigint",
            "erasure_count int");

    public static final TableDefinition VIEWS = fixed("views", 1, "name " + NAME, "table_id int", "made_for " + TEXT);

    public static final TableDefinition RUNS = fixed(
            "runs",
            1,
            "run_id bigint",
            "command " + NAME,
            "started_at " + TIME,
            "finished_at " + TIME,
            "exit_status int",
            "rows_archived bigint",
            "versions_written bigint",
            "head " + NAME,
            "retention_minutes bigint",
            "source_time " + TIME,
            "after_load_pending bit",
            "summary " + TEXT);

    public static final List<TableDefinition> ALL = List.of(
            FORMAT,
            TABLES,
            POSITIONS,
            COLUMNS,
            SHAPES,
            DDL,
            GAPS,
            ERASURES,
            ERASED_ROWS,
            SEALS,
            HEADS,
            EXPORTS,
            DIMENSIONS,
            VIEWS,
            RUNS);

    private FixedTables() {}

    private static TableDefinition fixed(String name, int keyLength, String... declarations) {
        List<Column> columns = Arrays.stream(declarations)
                .map(declaration -> declaration.split(" "))
                .map(words -> new Column(words[0], SqlType.parse(words[1])))
                .toList();
        List<String> key = columns.stream().limit(keyLength).map(Column::name).toList();
        return new TableDefinition("hindsight_" + name, TableDefinition.Role.FIXED, columns, key, List.of());
    }
}
