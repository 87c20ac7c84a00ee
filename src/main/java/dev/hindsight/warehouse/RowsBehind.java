package dev.hindsight.warehouse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Hands rows on in batches. A long run of them is taken on a thread of its own, behind the one that reads them.
 *
 * @param <R> a row
 */
public final class RowsBehind<R> implements AutoCloseable {
    private static final int BATCH_BYTES = 128 << 10;

    /** Few, since the collector copies every row that waits. */
    private static final int BATCHES_AHEAD = 8;

    private final Consumer<List<R>> taker;
    private final WriteQueue queue = new WriteQueue((long) BATCHES_AHEAD * BATCH_BYTES);
    private List<R> batch = new ArrayList<>();
    private long bytes;

    public RowsBehind(Consumer<List<R>> taker) {
        this.taker = taker;
    }

    /** @param size as {@link RowWriter#sizeOf} gives it */
    public void add(R row, long size) {
        if (bytes >= BATCH_BYTES) {
            List<R> full = batch;
            queue.add(() -> taker.accept(full), bytes);
            batch = new ArrayList<>();
            bytes = 0;
        }
        batch.add(row);
        bytes += size;
    }

    /** Returns the last batch once it has been taken. It is empty only if there was no row. */
    public List<R> finish() {
        queue.drain();
        taker.accept(batch);
        return batch;
    }

    /** Drops the batches that have not been begun, and waits for the one that has. */
    @Override
    public void close() {
        queue.close();
    }
}
