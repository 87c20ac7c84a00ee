package dev.hindsight.auditor;

import java.util.List;
import java.util.Locale;

/** The bookkeeping tables that seals cover, with their columns in the order of the page's section "Records". */
public enum SealedTable {
    TABLES("table_id source_schema source_table archive_table key_columns key_is_index start_lsn start_time"),
    COLUMNS("table_id column_number source_name source_column_id archive_column stored_type retyped_from"),
    SHAPES("table_id shape_id from_lsn from_time instance_name instance_object_id instance_created source_object_id"
            + " columns"),
    DDL("table_id ddl_number lsn commit_time command"),
    GAPS("table_id gap_number cause after_lsn after_time before_lsn before_time first_row after_snapshot repaired_at"),
    ERASURES("table_id erasure_number erased_at key_columns key_values column_names reason row_count rows_digest"),
    ERASED_ROWS("table_id erasure_number archive_row original_digest new_digest"),
    ERASED_KEYS("table_id entry_number erasure_number event from_row key_values lsn"),
    ADOPTIONS(
            "table_id adoption_number dimension source_table_id restore_count cutover_lsn cutover_time key_entry_count"
                    + " highest_key sole_special_key loose_key columns taken_from time_zone adopted_at");

    private final List<String> columns;

    SealedTable(String columns) {
        this.columns = List.of(columns.split(" "));
    }

    public String tableName() {
        return "hindsight_" + name().toLowerCase(Locale.ROOT);
    }

    public List<String> columns() {
        return columns;
    }

    public byte[] digest(Row record) {
        return Encoding.hash(record.values(columns));
    }

    /** A record's number is its second column. */
    long number(Row record) {
        return record.number(columns.get(1));
    }

    /** One archived table's records, in the order of their numbers. */
    List<Row> records(Tables tables, long tableId) {
        if ((this == ERASED_KEYS || this == ADOPTIONS)
                && tables.rows("hindsight_format").stream().allMatch(row -> row.number("version") < 2)) {
            return List.of();
        }
        return tables.rows(tableName(), tableId, columns.get(1));
    }
}
