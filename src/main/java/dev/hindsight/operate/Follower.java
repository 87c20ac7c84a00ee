package dev.hindsight.operate;

import dev.hindsight.report.ExitStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Polls until it is stopped. Trouble does not end it, as the other tables must stay ahead of cleanup. */
public final class Follower {
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(5);

    private final Duration interval;
    private final CountDownLatch stop = new CountDownLatch(1);

    public Follower(Duration interval) {
        this.interval = interval;
    }

    /** Ends {@link #follow} after the poll in progress. For any thread. */
    public void stop() {
        stop.countDown();
    }

    /** Returns 2 or 3 if the last poll left trouble that needs a person, and otherwise 0. */
    public ExitStatus follow(Supplier<LoadReport> poll) {
        LoadReport report = poll.get();
        // With no table to keep ahead of cleanup, whoever started it had better hear at once.
        if (report.status() == ExitStatus.BAD_INPUT
                && report.summary().tables().stream().allMatch(table -> table.status() == ExitStatus.BAD_INPUT)) {
            return report.status();
        }
        Duration pause = interval;
        while (!stoppedWithin(pause)) {
            report = poll.get();
            pause = nextPause(pause, report.status());
        }
        return report.status() == ExitStatus.FAILED ? ExitStatus.DONE : report.status();
    }

    /** Doubles while polls fail, to spare a struggling server. */
    Duration nextPause(Duration last, ExitStatus status) {
        if (status != ExitStatus.FAILED) {
            return interval;
        }
        return Collections.max(List.of(interval, Collections.min(List.of(last.multipliedBy(2), LONGEST_BACKOFF))));
    }

    private boolean stoppedWithin(Duration pause) {
        try {
            return stop.await(pause.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
