package dev.hindsight.archive;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.archive.seal.SealedRecords;
import dev.hindsight.warehouse.codec.StoredRow;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/** Lengthens one table's chain of seals. */
final class Chain {
    /** How closely a fault can be placed, against how many seals there are. */
    static final int BLOCK_ROWS = 4096;

    private final int tableId;
    private final List<Seal> added = new ArrayList<>();
    private final MessageDigest block = Seal.sha256();
    private long length;
    private byte[] last;
    private long firstRow;
    private long rows;

    Chain(Position position) {
        tableId = position.tableId();
        length = position.sealCount();
        last = position.chain();
    }

    <R> void addRecord(SealedRecords<R> kind, R record) {
        StoredRow row = kind.table().encode(record);
        long number = row.bigint(kind.numberColumn());
        link(kind.kind(), number, number, Seal.digestOf(row.values()));
    }

    /** Seals the table's name, key and columns. */
    void addTable(ArchivedTable table) {
        link(
                Seal.Kind.TABLE,
                0,
                0,
                Seal.digestOfTable(
                        Registration.TABLE.encode(table.registration()),
                        table.columns().stream()
                                .map(ArchiveColumn.TABLE::encode)
                                .toList()));
    }

    void addRow(long number, byte[] digest) {
        if (rows == 0) {
            firstRow = number;
        }
        block.update(digest);
        if (++rows == BLOCK_ROWS) {
            endBlock();
        }
    }

    /** Seals a block of the table's key map. */
    void addKeys(long firstEntry, long lastEntry, byte[] digest) {
        link(Seal.Kind.KEYS, firstEntry, lastEntry, digest);
    }

    /** The new seals, the last block's included. */
    List<Seal> finish() {
        if (rows > 0) {
            endBlock();
        }
        return added;
    }

    private void endBlock() {
        link(Seal.Kind.ROWS, firstRow, firstRow + rows - 1, block.digest());
        rows = 0;
    }

    private void link(Seal.Kind kind, long first, long lastItem, byte[] digest) {
        Seal seal = Seal.after(last, tableId, ++length, kind, first, lastItem, digest);
        added.add(seal);
        last = seal.chain();
    }
}
