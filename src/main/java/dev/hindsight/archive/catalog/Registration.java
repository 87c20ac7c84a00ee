package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source table that has an archive.
 *
 * @param key the columns that identify a row; empty if there are none
 * @param keyIsIndex whether the server enforces that key, rather than a mapping claiming it
 * @param startLsn where the archive began: it holds no earlier change
 */
public record Registration(
        int tableId,
        String schema,
        String table,
        String archiveTable,
        List<String> key,
        boolean keyIsIndex,
        Lsn startLsn,
        @Nullable Instant startTime) {
    public static final RecordTable<Registration> TABLE =
            new RecordTable<>(FixedTables.TABLES, Registration::encode, Registration::decode);

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("source_schema", schema)
                .set("source_table", table)
                .set("archive_table", archiveTable)
                .set("key_columns", StoredJson.textArray(key))
                .set("key_is_index", keyIsIndex)
                .set("start_lsn", startLsn)
                .set("start_time", startTime);
    }

    private static Registration decode(StoredRow row) {
        return new Registration(
                row.integer("table_id"),
                row.text("source_schema"),
                row.text("source_table"),
                row.text("archive_table"),
                row.json("key_columns", StoredJson::texts),
                row.flag("key_is_index"),
                row.lsn("start_lsn"),
                row.orNull("start_time", row::utcTime));
    }
}
