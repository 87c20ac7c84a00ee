package dev.hindsight.archive.catalog;

import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Columns of one key that are NULL for good.
 *
 * @param keyValues as {@link KeyText} writes them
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
    public static final RecordTable<Erasure> TABLE = new RecordTable<>(FixedTables.ERASURES, Erasure.class);
}
