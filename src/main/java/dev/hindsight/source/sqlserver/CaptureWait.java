package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.CaptureWatch;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, without writing anything, when the capture job has read all that was committed before a mark. Either
 * sign will do: a later commit or heartbeat in the mapping, or a later log scan that found nothing. The second
 * proves nothing where {@link LogCopies} can hold capture back.
 */
final class CaptureWait implements CaptureWatch {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);
    /** How far clocks may disagree. A larger step back is the end of daylight saving. */
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    private static final String DOING = "see how far capture has got";
    private static final String LAST_EMPTY_SCAN = "SELECT TOP 1 end_time FROM sys.dm_cdc_log_scan_sessions"
            + " WHERE session_id > 0 AND scan_phase = N'Done' AND tran_count = 0 AND error_count = 0"
            + " AND end_time IS NOT NULL ORDER BY session_id DESC";

    /** A moment on the server that capture has yet to pass. */
    private static final class Mark {
        private final Lsn reachedBefore;
        private LocalDateTime time;
        private @Nullable LocalDateTime scanEnded;

        Mark(Lsn reachedBefore, LocalDateTime time) {
            this.reachedBefore = reachedBefore;
            this.time = time;
        }

        boolean isPassed(Optional<Commit> newest, Optional<LocalDateTime> emptyScan, LocalDateTime now) {
            if (now.plus(CLOCK_SLACK).isBefore(time)) {
                time = now;
                scanEnded = null;
            }
            // A time in the future was written before daylight saving ended, so it is really older than the mark.
            Predicate<LocalDateTime> sinceMark = then -> then.isAfter(time) && then.isBefore(now.plus(CLOCK_SLACK));
            if (newest.filter(commit -> commit.lsn().isAfter(reachedBefore) && sinceMark.test(commit.time()))
                    .isPresent()) {
                return true;
            }
            // The first scan to end after the mark may have begun before it. The next one cannot have.
            LocalDateTime earlier = scanEnded;
            scanEnded = emptyScan.filter(sinceMark).orElse(null);
            return earlier != null && scanEnded != null && scanEnded.isAfter(earlier);
        }
    }

    private final Queries queries;
    private final TimeMapping mapping;
    private final Runnable moveOn;
    private final boolean mayBeHeldBack;
    private final List<Mark> marks = new ArrayList<>();
    private boolean goesByScans;

    /** {@code moveOn} is run whenever capture has passed a mark. */
    CaptureWait(Queries queries, Runnable moveOn) {
        this.queries = queries;
        this.moveOn = moveOn;
        mapping = new TimeMapping(queries);
        mayBeHeldBack = LogCopies.mayHoldCaptureBack(queries);
        goesByScans = !mayBeHeldBack;
    }

    @Override
    public void mark() {
        marks.add(new Mark(mapping.newest().map(Commit::lsn).orElse(Lsn.ZERO), serverTime(queries)));
    }

    @Override
    public int newlyPassed() {
        Optional<Commit> newest = mapping.newest();
        Optional<LocalDateTime> emptyScan = lastEmptyScan();
        LocalDateTime now = serverTime(queries);
        int passed = 0;
        for (int i = 0; i < marks.size(); i++) {
            passed = marks.get(i).isPassed(newest, emptyScan, now) ? i + 1 : passed;
        }
        if (passed > 0) {
            marks.subList(0, passed).clear();
            moveOn.run();
        }
        return passed;
    }

    /** Until capture has passed this moment. */
    void await(Reporter reporter, Duration timeout) {
        reporter.note("Waiting for CDC capture to pass the end of the table scan. On an idle database this can take"
                + " five minutes.");
        long start = System.nanoTime();
        mark();
        for (long pause = FIRST_PAUSE.toMillis();
                newlyPassed() == 0;
                pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
            long left = timeout.minusNanos(System.nanoTime() - start).toMillis();
            if (left <= 0) {
                throw Failure.tryAgain(
                        "CDC capture on " + queries + " did not pass the end of the table scan within "
                                + timeout.toSeconds() + " s, so the scan was not used. Check with hindsight doctor that"
                                + " SQL Server Agent and the capture job are running, or raise source.capture_timeout."
                                + (mayBeHeldBack
                                        ? " Capture also waits for a replica, mirror or log backup that lags."
                                        : ""),
                        null);
            }
            sleep(Math.min(pause, left));
        }
    }

    private Optional<LocalDateTime> lastEmptyScan() {
        Optional<List<LocalDateTime>> ends = goesByScans
                ? queries.ifAnswered(DOING, LAST_EMPTY_SCAN, row -> row.getObject(1, LocalDateTime.class))
                : Optional.empty();
        goesByScans = ends.isPresent();
        return ends.stream().flatMap(List::stream).findFirst();
    }

    private static LocalDateTime serverTime(Queries queries) {
        return queries.list(DOING, "SELECT GETDATE()", row -> row.getObject(1, LocalDateTime.class))
                .get(0);
    }

    private static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.tryAgain("Stopped while waiting for CDC capture. The table scan was not used.", e);
        }
    }
}
