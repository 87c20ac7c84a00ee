package dev.hindsight.warehouse;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Writes rows on a thread of its own, a few batches behind the caller, so that reading and writing overlap. */
public final class WriteBehind implements RowWriter {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCHES_AHEAD = 16;
    private static final int BYTES_PER_VALUE = 32;

    private final RowWriter target;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<Pending> pending = new ArrayDeque<>();
    private List<@Nullable Object[]> batch = new ArrayList<>();
    private long batchBytes;
    private long pendingBytes;

    private record Pending(Future<?> written, long bytes) {}

    public WriteBehind(RowWriter target) {
        this.target = target;
    }

    @Override
    public void write(@Nullable Object[] row) {
        batch.add(row);
        for (Object value : row) {
            batchBytes += BYTES_PER_VALUE
                    + (value instanceof String text ? text.length() : value instanceof byte[] bytes ? bytes.length : 0);
        }
        if (batchBytes >= BATCH_BYTES) {
            List<@Nullable Object[]> full = batch;
            pending.add(new Pending(thread.submit(() -> full.forEach(target::write)), batchBytes));
            pendingBytes += batchBytes;
            batch = new ArrayList<>();
            batchBytes = 0;
            awaitUntil((long) BATCHES_AHEAD * BATCH_BYTES);
        }
    }

    @Override
    public void finish() {
        awaitUntil(0);
        batch.forEach(target::write);
        target.finish();
    }

    /** Batches end in order, so the first failure is the one thrown. */
    private void awaitUntil(long mostPendingBytes) {
        try {
            while (pendingBytes > mostPendingBytes) {
                Pending oldest = pending.remove();
                pendingBytes -= oldest.bytes();
                oldest.written().get();
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.tryAgain("The load was stopped while it wrote. Nothing of that batch was kept.", e);
        }
    }

    /** The engine's writer is closed only once the thread has left it. */
    @Override
    public void close() {
        pending.forEach(waiting -> waiting.written().cancel(false));
        CompletableFuture.runAsync(thread::shutdown, thread).join();
        target.close();
    }
}
