package dev.hindsight.archive.seal;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;

/** What an erasure did to one row's digest. The salt behind the original one is gone. */
@SuppressWarnings("ArrayRecordComponent")
public record ErasedRow(int tableId, int erasureNumber, long row, byte[] originalDigest, byte[] newDigest) {
    public static final RecordTable<ErasedRow> TABLE = new RecordTable<>(FixedTables.ERASED_ROWS, ErasedRow.class);

    /** An erasure's digest is the SHA-256 of these, in the order of its rows. */
    public byte[] digest() {
        return Seal.digestOf(TABLE.row(this));
    }
}
