package dev.hindsight.warehouse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands rows to another writer through a {@link WriteQueue}, a few batches behind the caller. */
public final class WriteBehind implements RowWriter {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCHES_AHEAD = 16;

    private final RowWriter target;
    private final WriteQueue queue = new WriteQueue((long) BATCHES_AHEAD * BATCH_BYTES);
    private List<@Nullable Object[]> batch = new ArrayList<>();
    private long batchBytes;

    public WriteBehind(RowWriter target) {
        this.target = target;
    }

    @Override
    public void write(@Nullable Object[] row) {
        batch.add(row);
        batchBytes += RowWriter.sizeOf(row);
        if (batchBytes >= BATCH_BYTES) {
            List<@Nullable Object[]> full = batch;
            queue.add(() -> full.forEach(target::write), batchBytes);
            batch = new ArrayList<>();
            batchBytes = 0;
        }
    }

    @Override
    public void finish() {
        queue.drain();
        batch.forEach(target::write);
        target.finish();
    }

    /** The engine's writer is closed only once the thread has left it. */
    @Override
    public void close() {
        queue.close();
        target.close();
    }
}
