package dev.hindsight.load;

import dev.hindsight.archive.ArchiveColumn;
import dev.hindsight.archive.ArchivedTable;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.Gap;
import dev.hindsight.archive.Position;
import dev.hindsight.archive.Repair;
import dev.hindsight.archive.Shape;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.ColumnDdl;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.Failure;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
                    .note(stored.name() + ": the export " + feed.exportName().orElseThrow()
                            + " is from before the restore, and is skipped.");
            return true;
        }
        boolean older = feed.exportName().isPresent()
                && continuity.end().isBefore(stored.position().lsn());
        boolean unsure = feed.exportName().isPresent() && (older || changedExport || !check.confirmsThePosition());
        Optional<String> restore = check.evidence(continuity.current(stored))
                .or(() -> unsure ? disagreement(stored, older) : Optional.empty());
        if (restore.isPresent()) {
            return follow(stored, afterRestore(stored, restore.get()), clock(null));
        }
        if (older) {
            useOlderExport(stored, clock);
            return true;
        }
        if (unsure
                && continuity.newest().startLsn() == null
                && feed.commitFrom(Lsn.ZERO)
                        .filter(first -> first.lsn().isAfter(stored.position().lsn()))
                        .isPresent()) {
            context.reporter()
                    .warn(
                            stored.name() + ": the export " + feed.exportName().orElseThrow()
                                    + " starts after the last one ended, and has no"
                                    + " low watermark, so changes may be missing between them. With change_tables.csv in each export, loads can tell.");
        }
        return follow(stored, null, clock);
    }

    private CommitClock clock(@Nullable Position position) {
        return new CommitClock(feed, zone, position, context.reporter());
    }

    private ArchivedTable begin(CommitClock clock) {
        Lsn startAt = context.options().startAt();
        if (startAt != null && feeds.size() == 1 && startAt.isAfter(continuity.end())) {
            throw Failure.badInput("--start-at " + startAt + " is beyond the source's highest LSN, " + continuity.end()
                    + ". Check that it is from this database.");
        }
        CaptureInstance instance = continuity.reaching(startAt == null ? Lsn.ZERO : startAt.next());
        Lsn start = startAt == null ? Continuity.low(instance) : startAt.next();
        TableName name = instance.table().matches(mapped.name()) ? instance.table() : mapped.name();
        Draft draft = context.archive().begin(name, start, clock.from(start).orElse(null));
        new InstanceReader(feed, instance, mapped.choice(null), null).adopt(draft, start, clock);
        return draft.table();
    }

    private boolean follow(ArchivedTable start, @Nullable Course first, CommitClock clock) {
        ArchivedTable table = start;
        Course course = first == null ? continuity.from(table) : first;
        while (true) {
            InstanceReader reader = reader(feed, table, course);
            CourseRun run = new CourseRun(context, reader, clock, snapshots, tally);
            boolean last = !course.upTo().isBefore(continuity.end());
            table = prepare(table, course, reader, run, clock, last).orElse(null);
            if (table == null) {
                return false;
            }
            // A bad snapshot refuses its export before any change is written.
            if (last
                    && feed.exportName().isPresent()
                    && run.owesInitialRows(table)
                    && !context.options().dryRun()) {
                snapshots.of(reader);
            }
            table = run.read(table, course);
            if (last) {
                return !run.owesInitialRows(table)
                        || Repair.hasLaterColumns(table)
                        || run.addInitialRows(table).isPresent();
            }
            course = continuity.from(table);
        }
    }

    private InstanceReader reader(Feed from, ArchivedTable table, Course course) {
        boolean restored = course.loss() != null && course.loss().cause() == Gap.Cause.RESTORED;
        return new InstanceReader(from, course.instance(), mapped.choice(table), restored ? null : table.shape());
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
        checkColumnNames(
                next,
                reader,
                !gained.isEmpty() || context.archive().find(table.id()).isEmpty());
        warnOfNewExclusions(table, reader);
        if (loss != null) {
            return run.bridge(draft, course, loss, upToASnapshot(next, course, reader));
        }
        boolean reconcile = last
                && context.options().repair()
                && !context.options().tables().isEmpty()
                && feed.exportName().isEmpty()
                && context.archive().find(table.id()).isPresent()
                && table.position().snapshotTaken();
        boolean lateSnapshot = last && run.owesInitialRows(next) && Repair.hasLaterColumns(next);
        if ((!gained.isEmpty() || reconcile || lateSnapshot) && run.canCompare(next, reader)) {
            return run.fill(draft, course.from());
        }
        if (!gained.isEmpty()) {
            context.reporter()
                    .warn(table.name() + ": there is no snapshot to fill " + String.join(", ", gained)
                            + " from, so each row gets its value only when it next changes.");
        }
        return Optional.of(next);
    }

    private void addDdl(Draft draft, CommitClock clock) {
        continuity.instances().stream()
                .flatMap(instance -> feed.ddl(instance).stream())
                .sorted(Comparator.comparing(DdlStatement::lsn))
                .forEach(statement -> draft.addDdl(statement, () -> clock.of(statement)));
    }

    /** A mistyped exclusion would store what was meant never to be, so it stops a table whose columns are new. */
    private void checkColumnNames(ArchivedTable table, InstanceReader reader, boolean newColumns) {
        List<String> known = Stream.concat(table.columnNames().stream(), reader.shape().excluded().stream())
                .toList();
        mapped.unknownColumn(known, column -> isKnownElsewhere(table, column)).ifPresent(failure -> {
            if (newColumns) {
                throw failure;
            }
            faults.accept(failure);
        });
    }

    private boolean isKnownElsewhere(ArchivedTable table, String column) {
        Stream<String> inDdl = table.ddl().stream()
                .map(statement -> ColumnDdl.parse(statement.command(), table.name()))
                .flatMap(ddl -> Stream.concat(ddl.added().stream(), ddl.dropped().stream()));
        return Stream.concat(inDdl, feeds.stream().flatMap(this::columnNames)).anyMatch(column::equalsIgnoreCase);
    }

    private Stream<String> columnNames(Feed other) {
        List<String> names = new ArrayList<>();
        try {
            for (CaptureInstance instance : other == feed ? continuity.instances() : other.instancesOf(mapped.name())) {
                other.shape(instance, ColumnChoice.ALL).columns().forEach(column -> names.add(column.name()));
                names.addAll(other.uncapturedColumns(instance).orElse(List.of()));
            }
        } catch (Failure refusedInItsTurn) {
            return names.stream();
        }
        return names.stream();
    }

    private void warnOfNewExclusions(ArchivedTable table, InstanceReader reader) {
        reader.shape().excluded().stream()
                .filter(column -> table.shape().column(column).isPresent())
                .forEach(
                        column -> context.reporter()
                                .warn(
                                        table.name() + ": " + column
                                                + " is no longer read, but the values already archived stay. The erase command removes a key's."));
    }

    /** A person who is told that a repair needs a snapshot makes a new export, which can serve if it joins this one. */
    private List<InstanceReader> upToASnapshot(ArchivedTable table, Course course, InstanceReader reader) {
        List<InstanceReader> readers = new ArrayList<>(List.of(reader));
        InstanceReader last = reader;
        for (Feed later : feeds.subList(1, feeds.size())) {
            Lsn reached = last.feed().end().map(Commit::lsn).orElse(Lsn.ZERO);
            Optional<InstanceReader> joining = last.feed().hasSnapshot(last.instance())
                    ? Optional.empty()
                    : later.instancesOf(course.instance().table()).stream()
                            .filter(instance -> table.shape().isOf(instance)
                                    && !Continuity.low(instance).isAfter(reached.next()))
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

    private Optional<String> disagreement(ArchivedTable table, boolean older) {
        return continuity.current(table).flatMap(instance -> {
            Lsn adopted = table.shapes().stream()
                    .filter(shape -> shape.isOf(instance))
                    .map(Shape::fromLsn)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            Lsn restored = RestoreCheck.lastRestore(table).map(Gap::beforeLsn).orElse(Lsn.ZERO);
            Lsn from = adopted.max(restored).max(Continuity.low(instance));
            Lsn upTo = older ? continuity.end() : table.position().lastChangeLsn();
            boolean overlaps = !from.isAfter(upTo)
                    && feed.commitFrom(from)
                            .filter(commit -> !commit.lsn().isAfter(upTo))
                            .isPresent();
            return overlaps ? overlap(table, instance, from, upTo).conflict() : Optional.empty();
        });
    }

    private Overlap overlap(ArchivedTable table, CaptureInstance instance, Lsn from, Lsn upTo) {
        InstanceReader reader = new InstanceReader(feed, instance, mapped.choice(table), null);
        return Overlap.of(context.archive().warehouse(), table, reader, Continuity.before(from), upTo);
    }

    /** Starts at the low watermark, or at the end if that would archive retained changes twice. */
    private Course afterRestore(ArchivedTable table, String evidence) {
        String what = "the source was restored, so its history has left the archive's: " + evidence + ".";
        Course.Loss loss = new Course.Loss(Gap.Cause.RESTORED, what);
        if (!context.mayRepair(loss.cause())) {
            throw loss.failure(table);
        }
        Lsn end = continuity.end();
        CaptureInstance oldest = continuity.reaching(Lsn.ZERO);
        Lsn low = Continuity.low(oldest);
        Lsn lastShared = overlap(table, oldest, low, end).lastShared();
        if (lastShared.equals(Lsn.ZERO)) {
            return continuity.resuming(
                    oldest,
                    oldest.startLsn() == null
                            ? feed.commitFrom(low).map(Commit::lsn).orElse(low)
                            : low,
                    loss);
        }
        CaptureInstance instance = continuity.reaching(end);
        return new Course(
                instance,
                lastShared.equals(end) ? end.next() : end,
                end,
                new Course.Loss(loss.cause(), what, Continuity.low(instance)));
    }

    /** An older export that agrees with the archive may still bring DDL, or the first snapshot. */
    private void useOlderExport(ArchivedTable table, CommitClock clock) {
        Draft draft = new Draft(table);
        addDdl(draft, clock);
        ArchivedTable next = context.archive().append(draft.table(), sink -> {});
        continuity
                .current(table)
                .filter(feed::hasSnapshot)
                .filter(instance ->
                        continuity.end().isAfter(table.registration().startLsn()))
                .ifPresent(instance -> {
                    InstanceReader reader = new InstanceReader(feed, instance, mapped.choice(table), table.shape());
                    CourseRun run = new CourseRun(context, reader, clock, snapshots, tally);
                    boolean sameColumns = reader.adopt(new Draft(next), continuity.end(), clock)
                            .equals(next.shape());
                    if (sameColumns && run.owesInitialRows(next) && !Repair.hasLaterColumns(next)) {
                        run.addInitialRows(next);
                    }
                });
    }
}
