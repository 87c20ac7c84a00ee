package dev.hindsight.load;

import dev.hindsight.report.Failure;
import dev.hindsight.source.CaptureWatch;
import dev.hindsight.source.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes tables to a feed's end, and makes the scans that they need on the way. A scan can be used only once capture has passed
 * it and the changes up to there are archived. A wait for that may take five minutes, so scanning goes on without one until
 * nothing is left to scan or the temporary space is used up.
 *
 * <pre>
 * round  scans                   meanwhile archives  capture has passed  then archives
 *   1    orders 1, all of shop                       nothing
 *   2    orders 2                                    round 1             the changes of both, and shop's rows
 *   3    orders 3, the last      orders 1            all, after a wait   orders' changes, orders 2 and 3
 * </pre>
 */
final class ScanRounds {
    /** The system property that says how much may wait on disk before no further scan starts. */
    private static final String WAITING_BYTES = "hindsight.waiting.bytes";
    /** A snapshot may outlast CDC's retention, so the tables that were finished are read again at every so many turns. */
    private static final int TURNS_BETWEEN_VISITS = 10;

    private final long mostBytes = Math.max(1, Long.getLong(WAITING_BYTES, 4L << 30));
    private final Feed feed;
    private final List<TableLoad> tables;
    private final UnaryOperator<List<TableLoad>> advance;
    private List<TableLoad> waiting = List.of();
    private @Nullable CaptureWatch watch;
    private int marks;
    private int marksPassed;
    private int turns;

    /** {@code advance} archives what it can of some tables, and returns those that wait for a scan or for capture. */
    ScanRounds(Feed feed, List<TableLoad> tables, UnaryOperator<List<TableLoad>> advance) {
        this.feed = feed;
        this.tables = tables;
        this.advance = advance;
    }

    void run() {
        waiting = advance.apply(tables);
        ExecutorService scanner = Executors.newSingleThreadExecutor(work -> {
            Thread thread = new Thread(work, "hindsight-scan");
            thread.setDaemon(true);
            return thread;
        });
        try {
            while (!waiting.isEmpty()) {
                scanWhileArchiving(scanner);
                if (!waiting.isEmpty() && followCapture()) {
                    waiting = advance.apply(due());
                }
            }
        } catch (Failure e) {
            waiting.forEach(table -> table.stop(e));
        } finally {
            scanner.shutdownNow();
        }
    }

    /** Only the scanner uses the source meanwhile, and only this thread the warehouse. */
    private void scanWhileArchiving(ExecutorService scanner) {
        AtomicLong bytes = new AtomicLong(bytesHeld());
        Map<TableLoad, Future<Optional<Snapshot>>> scans = new LinkedHashMap<>();
        for (TableLoad table : waiting) {
            if (table.snapshots().wantsScan()) {
                Supplier<Snapshot> scan = table.snapshots().nextScan();
                scans.put(table, scanner.submit(() -> ifThereIsRoom(scan, bytes)));
            }
        }
        waiting.forEach(table -> attempt(table, table.snapshots()::archiveRanges));
        scans.forEach((table, scan) -> attempt(table, () -> resultOf(scan)
                .ifPresent(snapshot -> table.snapshots().add(snapshot, marks + 1))));
        waiting.stream().filter(TableLoad::isStopped).forEach(TableLoad::close);
        waiting = waiting.stream().filter(table -> !table.isStopped()).toList();
    }

    private Optional<Snapshot> ifThereIsRoom(Supplier<Snapshot> scan, AtomicLong bytes) {
        if (bytes.get() >= mostBytes) {
            return Optional.empty();
        }
        Snapshot snapshot = scan.get();
        bytes.addAndGet(snapshot.bytes());
        return Optional.of(snapshot);
    }

    private long bytesHeld() {
        return waiting.stream().mapToLong(table -> table.snapshots().bytes()).sum();
    }

    /** Marks the round's end, and says whether capture has passed any more marks. It waits only if scanning cannot go on. */
    private boolean followCapture() {
        int before = marksPassed;
        marks++;
        if (bytesHeld() < mostBytes
                && waiting.stream().anyMatch(table -> table.snapshots().wantsScan())) {
            watch = watch == null ? feed.snapshots().watchCapture() : watch;
            watch.mark();
            marksPassed += watch.newlyPassed();
        } else {
            feed.snapshots().awaitCapture();
            watch = null;
            marksPassed = marks;
        }
        waiting.forEach(table -> table.snapshots().capturePassed(marksPassed));
        return marksPassed > before;
    }

    private List<TableLoad> due() {
        boolean visit = ++turns % TURNS_BETWEEN_VISITS == 0;
        List<TableLoad> due = new ArrayList<>(tables);
        due.removeIf(table -> !waiting.contains(table) && !(visit && table.canBeReadAgain()));
        return due;
    }

    private static void attempt(TableLoad table, Runnable work) {
        long start = System.nanoTime();
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError trouble) {
            table.stop(Failure.of(trouble));
        } finally {
            table.spend(Duration.ofNanos(System.nanoTime() - start));
        }
    }

    private static <T> T resultOf(Future<T> scan) {
        try {
            return scan.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.tryAgain("Stopped during a table scan, which was not used.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException trouble ? trouble : new IllegalStateException(e);
        }
    }
}
