package dev.hindsight.adopt;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.LastCommit;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Notice;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SsisState;
import dev.hindsight.query.LogOrder;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The point up to which the old table is taken as the history, as a person gave it.
 *
 * @param moment null for the archive's position
 */
public record Cutover(@Nullable Moment moment) {
    /** @throws IllegalArgumentException with the cause and the remedy */
    public static Cutover parse(String given) {
        String text = given.strip();
        if (text.equalsIgnoreCase("position")) {
            return new Cutover(null);
        }
        if (text.matches("(?s)[A-Za-z]+/.*")) {
            return new Cutover(new Moment.AtLsn(SsisState.lastProcessed(text)));
        }
        try {
            return new Cutover(Moment.parse(text));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    e.getMessage() + ". A cutover may also be an SSIS CDC state, or position", e);
        }
    }

    /** @param tables the dimension's source, then the table of each join */
    LastCommit.Found resolve(Archive archive, List<ArchivedTable> tables, Reporter reporter) {
        ArchivedTable source = tables.get(0);
        Moment at = moment == null ? lowestPosition(tables) : moment;
        Optional<LastCommit.Found> last = LastCommit.upTo(archive, source, at, moment == null);
        int restores = last.map(LastCommit.Found::restores).orElse(0);
        if (restores == 0 && isBeforeTheStart(source, at)) {
            throw Failure.badInput("--cutover " + at + " is before the archive of " + source.name() + " begins, at "
                    + startOf(source) + ", so the state just after it is unknown. Give that LSN, or a later cutover:"
                    + " what changed until then takes effect there as a repair.");
        }
        if (moment != null && restores == source.restarts().size()) {
            tables.forEach(table -> refuseBeyond(table, at));
        }
        for (ArchivedTable table : tables.stream().distinct().toList()) {
            warnOfDoubts(archive, table, at, reporter);
            if (restores == 0 && isBeforeTheStart(table, at)) {
                reporter.warn("The archive of " + table.name() + " begins after the cutover, at " + startOf(table)
                        + ". Its rows are taken as they were then.");
            }
        }
        // The archive may begin just after the cutover, as in a hand-over, and so have no earlier commit.
        Lsn earliest = source.registration().startLsn().previousOrZero();
        return last.filter(commit -> restores > 0 || !commit.lsn().isBefore(earliest))
                .orElseGet(() -> new LastCommit.Found(earliest, firstTime(source), 0));
    }

    private static Moment lowestPosition(List<ArchivedTable> tables) {
        ArchivedTable last =
                new LogOrder(tables).laggards().stream().findFirst().orElse(tables.get(0));
        OpenGap gap = last.openGap();
        if (gap != null && gap.cause().restartsLog()) {
            throw Failure.historyAtRisk("--cutover position: " + last.name() + " has a gap that is not repaired. "
                    + GapText.of(gap) + " Settle that first.");
        }
        return new Moment.AtLsn(last.position().lsn());
    }

    private static boolean isBeforeTheStart(ArchivedTable table, Moment at) {
        Registration start = table.registration();
        return at.isBefore(start.startLsn().previousOrZero(), start.startTime());
    }

    private static String startOf(ArchivedTable table) {
        return GapText.commit(
                table.registration().startLsn(), table.registration().startTime());
    }

    private static Instant firstTime(ArchivedTable source) {
        return Optional.ofNullable(source.registration().startTime())
                .or(() -> Optional.ofNullable(source.position().commitTime()))
                .orElseThrow(() -> Failure.badInput("The archive of " + source.name()
                        + " knows no commit time yet, so the cutover has none. Run load --archive-only again first."));
    }

    private static void refuseBeyond(ArchivedTable table, Moment at) {
        Position position = table.position();
        if (at.isAfter(position.lsn(), position.commitTime())) {
            throw Failure.badInput("--cutover " + at + " is beyond the archive of " + table.name()
                    + ", which has reached " + GapText.commit(position.lsn(), position.commitTime())
                    + ". Run load --archive-only until it is past the cutover, or give --cutover position."
                    + (at instanceof Moment.AtTime
                            ? " A time is UTC unless it ends in an offset such as +02:00."
                            : ""));
        }
    }

    private static void warnOfDoubts(Archive archive, ArchivedTable table, Moment at, Reporter reporter) {
        for (Notice notice : Audit.noticesAt(archive, table, at)) {
            switch (notice.kind()) {
                case GAP, AMBIGUOUS_MOMENT -> reporter.warn("The state at the cutover is in doubt. " + notice.text());
                case NO_SNAPSHOT ->
                    reporter.warn(notice.text() + " So not every old row can be compared at the cutover.");
                default -> {
                    // Moments outside the archive have messages of their own.
                }
            }
        }
    }
}
