package dev.hindsight.cli;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.operate.Run;
import dev.hindsight.operate.Status;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.operate.StatusWords;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status for a person. */
record StatusOverview(Context context, Status status) {
    void print() {
        if (status.tables().isEmpty()) {
            context.println("Nothing is archived yet. Run hindsight load.");
        } else {
            printTables();
        }
        if (!status.runs().isEmpty()) {
            context.println("");
            printRuns();
            printTrouble();
        }
    }

    private void printTables() {
        context.printRows(
                Format.TABLE,
                List.of("table", "capture_instance", "position", "lag", "time_left", "gaps"),
                status.tables().stream().map(this::row).toList());
        List<String> lines = new ArrayList<>(List.of(""));
        lines.add(new StatusWords(status).retention());
        for (TableStatus table : status.tables()) {
            table.gaps().forEach(gap -> lines.add(describe(table, gap)));
            if (table.openGap() != null) {
                lines.add(describe(table, table.openGap()));
            }
            table.dimensions()
                    .forEach(dimension -> StatusWords.behind(dimension).ifPresent(lines::add));
            table.facts().forEach(fact -> lines.add(StatusWords.of(fact)));
        }
        context.println(String.join("\n", lines));
    }

    private @Nullable Object[] row(TableStatus table) {
        StatusWords words = new StatusWords(status);
        return new @Nullable Object[] {
            table.name().toString(),
            table.captureInstance(),
            table.position(),
            words.lag(table),
            words.timeLeft(table),
            table.openGap() == null ? table.gaps().size() : table.gaps().size() + " + 1 open"
        };
    }

    private static String describe(TableStatus table, Gap gap) {
        return "Gap in " + table.name() + " (" + gap.cause().label() + "): " + GapText.of(gap) + " "
                + GapText.repaired(gap, ZoneOffset.UTC);
    }

    private static String describe(TableStatus table, OpenGap gap) {
        return "Open gap in " + table.name() + " (" + gap.cause().label() + "): " + GapText.of(gap) + "\n  "
                + GapText.discovery(gap, ZoneOffset.UTC);
    }

    void printRuns() {
        context.printRows(
                Format.TABLE,
                List.of("run", "command", "started", "took", "rows", "versions", "result"),
                status.runs().stream().map(StatusOverview::row).toList());
    }

    private static @Nullable Object[] row(Run run) {
        return new @Nullable Object[] {
            run.id(),
            run.command(),
            time(run.startedAt()),
            StatusWords.took(run),
            run.rowsArchived(),
            run.versionsWritten(),
            StatusWords.result(run)
        };
    }

    private void printTrouble() {
        status.lastLoad()
                .filter(run -> !run.errors().isEmpty())
                .ifPresent(run -> context.println("\nRun " + run.id() + " reported:\n" + String.join("\n", run.errors())
                        + "\nLast successful load: "
                        + (status.lastSuccess() == null ? "none" : time(status.lastSuccess())) + "."));
        if (status.runs().get(0).afterLoadPending() && status.runs().get(0).exitStatus() != null) {
            context.println("\nafter_load has not succeeded since the last change. The next successful load runs it.");
        }
    }

    private static String time(@Nullable Instant time) {
        return time == null ? "time unknown" : Text.of(time.truncatedTo(ChronoUnit.SECONDS));
    }
}
