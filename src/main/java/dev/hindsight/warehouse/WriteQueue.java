package dev.hindsight.warehouse;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Writes that run in order on a thread of their own, so that reading and writing overlap. */
public final class WriteQueue implements AutoCloseable {
    private final long mostBytes;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<Pending> pending = new ArrayDeque<>();
    private long pendingBytes;

    private record Pending(Future<?> written, long bytes) {}

    public WriteQueue(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** Returns once the writes that have not ended hold no more than the limit. */
    public void add(Runnable write, long bytes) {
        pending.add(new Pending(thread.submit(write), bytes));
        pendingBytes += bytes;
        awaitUntil(mostBytes);
    }

    public void drain() {
        awaitUntil(0);
    }

    /** Writes end in order, so the first failure is the one thrown. */
    private void awaitUntil(long mostPendingBytes) {
        try {
            while (pendingBytes > mostPendingBytes) {
                pending.element().written().get();
                pendingBytes -= pending.remove().bytes();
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

    /** Drops the writes that have not begun, and waits for the one that has. */
    @Override
    public void close() {
        if (pending.isEmpty()) {
            thread.shutdown();
            return;
        }
        pending.forEach(waiting -> waiting.written().cancel(false));
        CompletableFuture.runAsync(thread::shutdown, thread).join();
    }
}
