package dev.hindsight.load;

import dev.hindsight.archive.Draft;
import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.repair.SourceState;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Feed;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes one table from its position to the end of one feed, course by course. */
final class FeedRun {
    private final LoadContext context;
    private final MappedTable mapped;
    private final List<Feed> feeds;
    private final Feed feed;
    private final Continuity continuity;
    private final Snapshots snapshots;
    private final Tally tally;
    private final Consumer<Failure> faults;
    private final ZoneId zone;

    /** {@code feeds} are the one to read and any later exports. {@code faults} takes those that do not stop the table. */
    FeedRun(
            LoadContext context,
            MappedTable mapped,
            List<Feed> feeds,
            Continuity continuity,
            Snapshots snapshots,
            Tally tally,
            Consumer<Failure> faults) {
        this.context = context;
        this.mapped = mapped;
        this.feeds = feeds;
        this.continuity = continuity;
        this.snapshots = snapshots;
        this.tally = tally;
        this.faults = faults;
        feed = feeds.get(0);
        zone = CommitClock.zoneOf(context.settings(), feed);
    }

    /** False if the table must be scanned to go on. */
    boolean run(@Nullable ArchivedTable stored, boolean changedExport) {
        if (stored == null) {
            CommitClock clock = clock(null);
            return follow(begin(clock), null, clock);
        }
        CommitClock clock = clock(stored.position());
        RestoreCheck check = new RestoreCheck(feed, stored, clock);
        if (check.isAbandoned()) {
            context.reporter()
                    .note(stored.name() + ": the export " + feed.name()
                            + " is from before the restore, and is skipped.");
            return true;
        }
        Divergence divergence = new Divergence(context, mapped, feed, continuity, stored);
        Optional<String> restore = check.evidence(continuity.instances())
                .or(() -> divergence.inExport(
                        changedExport || (feed.coverage().mayOmitCommits() && !check.confirmsThePosition())));
        if (restore.isPresent()) {
            return follow(stored, divergence.afterRestore(restore.get()), clock(null));
        }
        if (divergence.isOlderExport()) {
            useOlderExport(stored, clock);
            return true;
        }
        feed.coverage()
                .possibleGapAfter(stored.position().lsn(), continuity.reaching(Lsn.ZERO), continuity.newest())
                .ifPresent(warning -> context.reporter().warn(stored.name() + ": " + warning));
        return follow(stored, null, clock);
    }

    private CommitClock clock(@Nullable Position position) {
        return new CommitClock(feed, zone, position, context.reporter());
    }

    private ArchivedTable begin(CommitClock clock) {
        Lsn startAt = context.options().startAt();
        if (startAt != null && startAt.isAfter(continuity.end())) {
            Lsn highest = feeds.stream()
                    .flatMap(each -> each.end().stream())
                    .map(Commit::lsn)
                    .reduce(Lsn.ZERO, Lsn::max);
            if (startAt.isAfter(highest)) {
                throw Failure.badInput("--start-at " + startAt + " is beyond the source's highest LSN, " + highest
                        + ". Check that it is from this database.");
            }
        }
        CaptureInstance instance = continuity.reaching(startAt == null ? Lsn.ZERO : startAt.next());
        Lsn low = instance.lowWatermark();
        Lsn first = instance.startLsn() == null
                ? feed.commitFrom(low).map(Commit::lsn).orElse(low)
                : low;
        Lsn start = startAt == null ? first : startAt.next();
        TableName name = instance.table().matches(mapped.name()) ? instance.table() : mapped.name();
        Draft draft = context.archive().begin(name, start, clock.from(start).orElse(null));
        new InstanceReader(feed, instance, mapped.choice(null), null).adopt(draft, start, clock);
        // A change below an export's first commit is read too, and refused for having no time.
        return draft.resumeAfter(startAt == null ? low.previousOrZero() : startAt)
                .table();
    }

    private boolean follow(ArchivedTable start, @Nullable Course first, CommitClock clock) {
        ArchivedTable table = start;
        Course course = first == null ? continuity.from(table) : first;
        while (true) {
            InstanceReader reader = reader(table, course);
            CourseRun run = new CourseRun(context, reader, clock, snapshots, tally);
            boolean last = !course.upTo().isBefore(continuity.end());
            table = prepare(table, course, reader, run, clock, last).orElse(null);
            if (table == null) {
                return false;
            }
            // A bad snapshot refuses its export before any change is written.
            if (last
                    && !feed.snapshots().scansAheadOfCapture()
                    && run.owesInitialRows(table)
                    && !context.options().dryRun()) {
                snapshots.of(reader);
            }
            table = run.read(table, course);
            if (last) {
                return !run.owesInitialRows(table)
                        || CourseRun.mayHaveDifferences(table)
                        || unlessTheKeyRepeats(table, run::addInitialRows).isPresent();
            }
            course = continuity.from(table);
        }
    }

    private InstanceReader reader(ArchivedTable table, Course course) {
        boolean restored = course.loss() != null && course.loss().cause() == Gap.Cause.RESTORED;
        return new InstanceReader(feed, course.instance(), mapped.choice(table), restored ? null : table.shape());
    }

    /** The table as it is to be at the start of a course, with any repair committed. Empty if it must first be scanned. */
    private Optional<ArchivedTable> prepare(
            ArchivedTable table, Course course, InstanceReader reader, CourseRun run, CommitClock clock, boolean last) {
        Course.Loss loss = course.loss();
        if (loss != null && !context.mayRepair(loss.cause())) {
            throw loss.failure(table);
        }
        Draft draft = new Draft(table).identify(feed.database().identity());
        reader.adopt(draft, course.from(), clock);
        mapped.register(
                draft,
                course.instance(),
                course.instance().table().matches(mapped.name())
                        ? course.instance().table()
                        : table.name());
        addDdl(draft, clock);
        ArchivedTable next = draft.table();
        List<String> gained = next.columns().stream()
                .filter(column -> column.number() > table.columns().size() && column.retypedFrom() == null)
                .map(ArchiveColumn::sourceName)
                .filter(name -> next.shape().column(name).orElseThrow().holdsValues())
                .toList();
        ColumnNames names = new ColumnNames(mapped, feeds, continuity.instances());
        Optional<Failure> unknown = names.firstUnknown(next, reader.shape());
        // A mistyped exclusion would store what was meant never to be, so it stops a table whose columns are new.
        if (unknown.isPresent()
                && (!gained.isEmpty() || context.archive().find(table.id()).isEmpty())) {
            throw unknown.get();
        }
        unknown.ifPresent(faults);
        ColumnNames.warnOfLostColumns(table, reader, context.reporter());
        if (loss != null) {
            return run.bridge(draft, course, loss, upToASnapshot(next, course, reader));
        }
        boolean reconcile = last
                && context.options().repair()
                && !context.options().tables().isEmpty()
                && feed.snapshots().scansAheadOfCapture()
                && context.archive().find(table.id()).isPresent()
                && table.position().snapshotTaken();
        boolean lateSnapshot = last && run.owesInitialRows(next) && CourseRun.mayHaveDifferences(next);
        if ((!gained.isEmpty() || reconcile || lateSnapshot) && run.canCompare(next, reader)) {
            return unlessTheKeyRepeats(next, unfilled -> run.fill(draft, course.from()));
        }
        if (!gained.isEmpty()) {
            context.reporter()
                    .warn(table.name() + ": there is no snapshot to fill " + String.join(", ", gained)
                            + " from, so each row gets its value only when it next changes.");
        }
        return Optional.of(next);
    }

    /** A key that only a mapping claims is a dimension's trouble, which must not hold the table's changes back. */
    private Optional<ArchivedTable> unlessTheKeyRepeats(
            ArchivedTable table, Function<ArchivedTable, Optional<ArchivedTable>> useSnapshot) {
        try {
            return useSnapshot.apply(table);
        } catch (SourceState.RepeatedKey e) {
            if (table.registration().keyIsIndex()) {
                throw e;
            }
            faults.accept(e);
            return Optional.of(table);
        }
    }

    private void addDdl(Draft draft, CommitClock clock) {
        continuity.instances().stream()
                .flatMap(instance -> feed.ddl(instance).stream())
                .sorted(Comparator.comparing(DdlStatement::lsn))
                .forEach(statement -> draft.addDdl(statement, () -> clock.of(statement)));
    }

    /** A person who is told that a repair needs a snapshot makes a new export, which can serve if it joins this one. */
    private List<InstanceReader> upToASnapshot(ArchivedTable table, Course course, InstanceReader reader) {
        List<InstanceReader> readers = new ArrayList<>(List.of(reader));
        InstanceReader last = reader;
        for (Feed later : feeds.subList(1, feeds.size())) {
            Lsn reached = last.feed().endLsn();
            Optional<InstanceReader> joining = last.feed().snapshots().has(last.instance())
                    ? Optional.empty()
                    : later.instancesOf(course.instance().table()).stream()
                            .filter(instance -> table.shape().isOf(instance)
                                    && !instance.lowWatermark().isAfter(reached.next()))
                            .map(instance -> new InstanceReader(later, instance, mapped.choice(table), table.shape()))
                            .filter(other -> other.shape().equals(reader.shape()))
                            .findFirst();
            if (joining.isEmpty()) {
                break;
            }
            last = joining.get();
            readers.add(last);
        }
        return readers;
    }

    /** An older export that agrees with the archive may still bring DDL, or the first snapshot. */
    private void useOlderExport(ArchivedTable table, CommitClock clock) {
        warnOfChangesLeftOut(table);
        Draft draft = new Draft(table);
        addDdl(draft, clock);
        ArchivedTable next = context.archive().append(draft.table(), sink -> {});
        continuity.current(table).filter(feed.snapshots()::has).ifPresent(instance -> {
            InstanceReader reader = new InstanceReader(feed, instance, mapped.choice(table), table.shape());
            CourseRun run = new CourseRun(context, reader, clock, snapshots, tally);
            boolean sameColumns =
                    reader.adopt(new Draft(next), continuity.end(), clock).equals(next.shape());
            if (sameColumns && run.owesInitialRows(next) && !CourseRun.mayHaveDifferences(next)) {
                unlessTheKeyRepeats(next, run::addInitialRows);
            }
        });
    }

    private void warnOfChangesLeftOut(ArchivedTable table) {
        String export = feed.name();
        Lsn start = table.registration().startLsn();
        if (hasCommits(Lsn.ZERO, start)) {
            context.reporter()
                    .warn(table.name() + ": the archive began at " + start + ", so the earlier changes in the export "
                            + export + " are not loaded.");
        }
        table.gaps().stream()
                .filter(gap -> hasCommits(gap.afterLsn().next(), gap.beforeLsn()))
                .forEach(gap -> context.reporter()
                        .warn(table.name() + ": the export " + export + " came too late for the gap after "
                                + gap.afterLsn() + ", which is recorded for good. Its changes there are not loaded."));
    }

    private boolean hasCommits(Lsn from, Lsn before) {
        return feed.commitFrom(from.max(continuity.reaching(Lsn.ZERO).lowWatermark()))
                .filter(first -> first.lsn().isBefore(before))
                .isPresent();
    }
}
