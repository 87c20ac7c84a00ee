package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.WriteQueue;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Adds consecutive rows to a chain. The caller encodes them, and a thread hashes the bytes. To hand over the values themselves
 * would cost the second core more, in fetching them, than it spares the first.
 */
final class ChainFeeder implements AutoCloseable {
    private static final int BATCH_BYTES = 256 << 10;
    private static final int BATCH_ROWS = 1024;
    private static final int BATCHES_AHEAD = 32;

    private final ArchiveLayout layout;
    private final Chain chain;
    private final WriteQueue queue = new WriteQueue((long) BATCHES_AHEAD * BATCH_BYTES);
    private final ValueEncoder encoder = new ValueEncoder();
    private final CRC32C checksum = new CRC32C();
    private final int[] ends = new int[BATCH_ROWS];
    private int rows;
    private long lastRow;

    ChainFeeder(ArchiveLayout layout, Chain chain) {
        this.layout = layout;
        this.chain = chain;
    }

    /** Takes a row with its form in the table, and gives a checksum of the source's values in it. */
    int add(ArchiveRow row, @Nullable Object[] stored) {
        int start = layout.encode(row, stored, encoder);
        checksum.reset();
        checksum.update(encoder.array(), start, encoder.length() - start);
        ends[rows++] = encoder.length();
        lastRow = row.number();
        if (rows == BATCH_ROWS || encoder.length() >= BATCH_BYTES) {
            int bytes = encoder.length();
            queue.add(takeBatch(), bytes);
        }
        return (int) checksum.getValue();
    }

    private Runnable takeBatch() {
        Batch batch = new Batch(
                chain, lastRow - rows + 1, Arrays.copyOf(encoder.array(), encoder.length()), Arrays.copyOf(ends, rows));
        encoder.reset();
        rows = 0;
        return batch;
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Batch(Chain chain, long firstRow, byte[] bytes, int[] ends) implements Runnable {
        @Override
        public void run() {
            MessageDigest sha = Seal.sha256();
            for (int i = 0, start = 0; i < ends.length; start = ends[i++]) {
                sha.update(bytes, start, ends[i] - start);
                chain.addRow(firstRow + i, sha.digest());
            }
        }
    }

    /** Returns once the chain has every row. */
    void finish() {
        queue.drain();
        takeBatch().run();
    }

    @Override
    public void close() {
        queue.close();
    }
}
