package dev.hindsight.archive.catalog;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Columns of one key that are NULL for good.
 *
 * @param keyValues as text that stays the same when a key column is widened
 * @param columns source names; every archive column that has had one is erased
 * @param rowsDigest covers the old and new digests of the rewritten rows
 */
@SuppressWarnings("ArrayRecordComponent")
public record Erasure(
        int tableId,
        int number,
        Instant erasedAt,
        List<String> keyColumns,
        List<@Nullable String> keyValues,
        List<String> columns,
        String reason,
        long rowCount,
        byte[] rowsDigest) {
    public static final RecordTable<Erasure> TABLE =
            new RecordTable<>(FixedTables.ERASURES, Erasure::encode, Erasure::decode);

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("erasure_number", number)
                .set("erased_at", erasedAt)
                .set("key_columns", StoredJson.textArray(keyColumns))
                .set("key_values", StoredJson.textArray(keyValues))
                .set("column_names", StoredJson.textArray(columns))
                .set("reason", reason)
                .set("row_count", rowCount)
                .set("rows_digest", rowsDigest);
    }

    private static Erasure decode(StoredRow row) {
        return new Erasure(
                row.integer("table_id"),
                row.integer("erasure_number"),
                row.utcTime("erased_at"),
                row.json("key_columns", StoredJson::texts),
                row.json("key_values", StoredJson::textsOrNulls),
                row.json("column_names", StoredJson::texts),
                row.text("reason"),
                row.bigint("row_count"),
                row.bytes("rows_digest"));
    }
}
