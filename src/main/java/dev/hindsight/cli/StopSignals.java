package dev.hindsight.cli;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Reporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Turns SIGTERM and Ctrl-C into a request to stop. A shutdown hook could not do this: the exit status would be 143, and
 * the libraries' own hooks would run while the last poll or page still needs them.
 */
final class StopSignals implements AutoCloseable {
    /** Within the 30 seconds that Kubernetes waits, and systemd's 90. */
    private static final Duration GRACE = Duration.ofSeconds(20);

    private final List<Runnable> restorers = new ArrayList<>();
    private final AtomicBoolean asked = new AtomicBoolean();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final String ifCutShort;

    /** {@code ifCutShort} is said when the grace runs out, or a second signal will not wait for it. */
    StopSignals(Runnable stop, Reporter reporter, String ifCutShort) {
        this.ifCutShort = ifCutShort;
        for (String name : List.of("TERM", "INT")) {
            var signal = new sun.misc.Signal(name);
            try {
                var replaced = sun.misc.Signal.handle(signal, received -> stop(stop, reporter));
                restorers.add(() -> sun.misc.Signal.handle(signal, replaced));
            } catch (IllegalArgumentException reserved) {
                // Under -Xrs the signal ends the process at once, which loses nothing either.
            }
        }
    }

    private void stop(Runnable stop, Reporter reporter) {
        if (!asked.getAndSet(true)) {
            reporter.note("Stopping.");
            stop.run();
            if (closed.copy()
                    .completeOnTimeout(false, GRACE.toSeconds(), TimeUnit.SECONDS)
                    .join()) {
                return;
            }
        }
        reporter.note(ifCutShort);
        System.exit(ExitStatus.DONE.code());
    }

    @Override
    public void close() {
        closed.complete(true);
        restorers.forEach(Runnable::run);
    }
}
