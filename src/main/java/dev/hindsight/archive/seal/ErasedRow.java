package dev.hindsight.archive.seal;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;

/**
 * What an erasure did to one row's digest. The salt behind the original one is gone. The erasure's own digest is the
 * SHA-256 of these records' digests, in the order of their rows.
 *
 * @param number the archive row's
 */
@SuppressWarnings("ArrayRecordComponent")
public record ErasedRow(int tableId, int erasureNumber, long number, byte[] originalDigest, byte[] newDigest) {
    public static final RecordTable<ErasedRow> TABLE =
            new RecordTable<>(FixedTables.ERASED_ROWS, ErasedRow::encode, ErasedRow::decode);

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("erasure_number", erasureNumber)
                .set("archive_row", number)
                .set("original_digest", originalDigest)
                .set("new_digest", newDigest);
    }

    private static ErasedRow decode(StoredRow row) {
        return new ErasedRow(
                row.integer("table_id"),
                row.integer("erasure_number"),
                row.bigint("archive_row"),
                row.bytes("original_digest"),
                row.bytes("new_digest"));
    }
}
