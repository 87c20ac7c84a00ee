package dev.hindsight.archive.catalog;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Columns of one record that are NULL for good. With no key columns, every row has its key, so it is of them all.
 *
 * @param keyValues the key that was named, as text that stays the same when a key column is widened
 * @param columns source names; every archive column that has had one is erased
 * @param rowsDigest covers the old and new digests of the rewritten rows
 * @param trail where the record has gone from that key. These are stored and sealed one by one, as loads add to them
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
        byte[] rowsDigest,
        List<ErasedKey> trail) {
    public static final RecordTable<Erasure> TABLE =
            new RecordTable<>(FixedTables.ERASURES, Erasure::encode, Erasure::decode);

    public boolean isOfAllKeys() {
        return keyColumns.isEmpty();
    }

    /** Gives each erasure those of the steps that are its own, after the ones that it has. */
    public static List<Erasure> withSteps(List<Erasure> erasures, List<ErasedKey> steps) {
        Map<Integer, List<ErasedKey>> byErasure =
                steps.stream().collect(Collectors.groupingBy(ErasedKey::erasureNumber));
        return erasures.stream()
                .map(erasure -> erasure.with(byErasure.getOrDefault(erasure.number, List.of())))
                .toList();
    }

    private Erasure with(List<ErasedKey> steps) {
        if (steps.isEmpty()) {
            return this;
        }
        List<ErasedKey> longer = Stream.concat(trail.stream(), steps.stream()).toList();
        return new Erasure(
                tableId, number, erasedAt, keyColumns, keyValues, columns, reason, rowCount, rowsDigest, longer);
    }

    /** The steps of all these erasures, in the order of their numbers. */
    public static List<ErasedKey> steps(List<Erasure> erasures) {
        return erasures.stream()
                .flatMap(erasure -> erasure.trail.stream())
                .sorted(Comparator.comparingInt(ErasedKey::number))
                .toList();
    }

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
                row.bytes("rows_digest"),
                List.of());
    }
}
