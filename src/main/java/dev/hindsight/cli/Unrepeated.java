package dev.hindsight.cli;

import dev.hindsight.report.Reporter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Says a thing once an hour at most, so that a standing warning does not fill the log of {@code --follow}. */
final class Unrepeated implements Reporter {
    private static final Duration QUIET = Duration.ofHours(1);
    private static final Pattern DURATION = Pattern.compile("\\b\\d+[dhm] \\d+[hms]\\b|\\b\\d+(\\.\\d)?s\\b");

    private final Reporter reporter;
    private final Supplier<Instant> clock;
    private final Map<String, Instant> said = new HashMap<>();

    Unrepeated(Reporter reporter, Supplier<Instant> clock) {
        this.reporter = reporter;
        this.clock = clock;
    }

    /** A message that differs only in a length of time is the same one. */
    synchronized boolean isNews(String message) {
        Instant now = clock.get();
        said.values().removeIf(at -> !at.plus(QUIET).isAfter(now));
        return said.putIfAbsent(DURATION.matcher(message).replaceAll(""), now) == null;
    }

    /** Lets a message be said again, since its trouble has passed. */
    synchronized void forget(String message) {
        said.remove(DURATION.matcher(message).replaceAll(""));
    }

    @Override
    public void note(String message) {
        if (message.contains("after_load") || isNews(message)) {
            reporter.note(message);
        }
    }

    @Override
    public void warn(String message) {
        if (isNews(message)) {
            reporter.warn(message);
        }
    }

    @Override
    public void progress(String step, long rows) {
        reporter.progress(step, rows);
    }
}
