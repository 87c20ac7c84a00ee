package dev.hindsight.cli;

import dev.hindsight.output.Text;
import dev.hindsight.report.Reporter;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Standard error. A long step shows as a bar on a terminal, and as an occasional plain line in a log. */
final class ConsoleReporter implements Reporter {
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);
    private static final int REDRAW_MILLIS = 200;

    private final PrintStream err;
    private final boolean terminal;
    private final LongSupplier nanos;
    private long lastLine;
    private @Nullable ProgressBar bar;

    ConsoleReporter(OutputStream err, boolean terminal, LongSupplier nanos) {
        this.err = new PrintStream(err, true, StandardCharsets.UTF_8);
        this.terminal = terminal;
        this.nanos = nanos;
        lastLine = nanos.getAsLong();
    }

    @Override
    public synchronized void note(String message) {
        endProgress();
        message.lines().map(Text::neutralised).forEach(err::println);
    }

    @Override
    public void warn(String message) {
        note("warning: " + message);
    }

    void error(String message) {
        note("error: " + message);
    }

    @Override
    public synchronized void progress(String step, long rows) {
        String name = Text.neutralised(step);
        if (!terminal) {
            if (nanos.getAsLong() - lastLine >= BETWEEN_LINES.toNanos()) {
                lastLine = nanos.getAsLong();
                note(String.format(Locale.ROOT, "%s: %,d rows so far", name, rows));
            }
            return;
        }
        ProgressBar shown = bar;
        if (shown == null || !shown.getTaskName().equals(name)) {
            endProgress();
            // CDC cannot say how many rows there are without reading them, so the bar has no end.
            shown = new ProgressBarBuilder()
                    .setTaskName(name)
                    .setInitialMax(-1)
                    .setUnit(" rows", 1)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(REDRAW_MILLIS)
                    .setConsumer(new ConsoleProgressBarConsumer(err))
                    .hideEta()
                    .clearDisplayOnFinish()
                    .build();
            bar = shown;
        }
        shown.stepTo(rows);
    }

    /** Clears the bar, so that other text can have its line. */
    synchronized void endProgress() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
    }
}
