package dev.hindsight.operate;

import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.fact.FactCounts;
import dev.hindsight.operate.Status.FactStatus;
import dev.hindsight.operate.Status.Progress;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A status in words, so that the terminal and the explorer say the same. */
public record StatusWords(Status status) {
    private static final String UNKNOWN = "unknown";

    public String lag(TableStatus table) {
        return status.lag(table).map(Text::of).orElse(UNKNOWN);
    }

    public String timeLeft(TableStatus table) {
        return status.timeLeft(table)
                .map(left -> left.isNegative() ? "none" : Text.of(left))
                .orElse(UNKNOWN);
    }

    public String retention() {
        return status.retention() == null
                ? "Exports do not say how long the source keeps changes. Set source.retention to see the time left before cleanup."
                : "The time left is until cleanup reaches the position. Retention is " + status.retention() + ".";
    }

    /** Empty if the table has none. */
    public static Optional<String> openGap(TableStatus table) {
        return Optional.ofNullable(table.openGap())
                .map(gap -> Text.neutralised(table.name().toString()) + " has a gap that is not repaired yet. "
                        + GapText.of(gap));
    }

    /** Empty unless the table has part of its first snapshot. */
    public static Optional<String> unfinishedSnapshot(TableStatus table) {
        return table.snapshotUnfinished()
                ? Optional.of(Text.neutralised(table.name().toString())
                        + " has only part of its first snapshot, so its archive and all that is derived from it lack rows."
                        + " The next load without --no-snapshot goes on with it.")
                : Optional.empty();
    }

    /** Empty if the dimension or fact is up to date, and waits for no table. */
    public static Optional<String> behind(Progress table) {
        List<String> clauses = new ArrayList<>();
        if (table.rowsBehind() > 0) {
            clauses.add("is " + Text.count(table.rowsBehind(), "row") + " behind the archive");
        }
        if (!table.waitsFor().isEmpty()) {
            clauses.add("waits for " + String.join(" and ", table.waitsFor()));
        }
        return clauses.isEmpty()
                ? Optional.empty()
                : Optional.of(Text.neutralised(table.name() + " " + String.join(", and ", clauses) + "."));
    }

    /** Its counts, and what holds it back. */
    public static String of(FactStatus fact) {
        FactCounts counts = fact.counts();
        String members = fact.dimensions().isEmpty()
                ? ""
                : String.format(
                        Locale.ROOT,
                        ": %,d with an unknown member, %,d with an inferred one",
                        counts.unknown(),
                        counts.inferred());
        return Text.neutralised(fact.progress().name()) + " has " + Text.count(counts.rows(), "row") + members + "."
                + behind(fact.progress()).map(" "::concat).orElse("");
    }

    public static String took(Run run) {
        Instant end = run.finishedAt();
        return end == null ? "" : Text.of(Duration.between(run.startedAt(), end));
    }

    public static String result(Run run) {
        Integer code = run.exitStatus();
        return code == null ? "running, or killed" : ExitStatus.of(code).inWords();
    }
}
