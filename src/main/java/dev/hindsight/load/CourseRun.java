package dev.hindsight.load;

import dev.hindsight.archive.ChangeImages;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.RowSink;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.TableName;
import dev.hindsight.repair.Repair;
import dev.hindsight.repair.SourceState;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Feed;
import dev.hindsight.warehouse.Stages;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Archives one course of a table: first whatever a snapshot must supply, then the changes, a window at a time. */
final class CourseRun {
    private final LoadContext context;
    private final InstanceReader reader;
    private final Feed feed;
    private final CommitClock clock;
    private final Snapshots snapshots;
    private final Tally tally;

    CourseRun(LoadContext context, InstanceReader reader, CommitClock clock, Snapshots snapshots, Tally tally) {
        this.context = context;
        this.reader = reader;
        this.clock = clock;
        this.snapshots = snapshots;
        this.tally = tally;
        feed = reader.feed();
    }

    /** Whether this load should give the table its first snapshot from this feed. */
    boolean owesInitialRows(ArchivedTable table) {
        return !table.position().snapshotTaken() && canCompare(table, reader);
    }

    /** Whether a snapshot is at hand that can be brought up to the archive's start, and a key to match its rows by. */
    boolean canCompare(ArchivedTable table, InstanceReader from) {
        Lsn start = table.registration().startLsn();
        boolean endsTooEarly = from.instance().lowWatermark().isBefore(start)
                && from.feed().endLsn().next().isBefore(start);
        return !context.options().noSnapshot()
                && !table.registration().key().isEmpty()
                && from.feed().snapshots().has(from.instance())
                && !endsTooEarly;
    }

    /** Whether a first snapshot may show more than old keys: later columns, or what a gap left while there was no key. */
    static boolean mayHaveDifferences(ArchivedTable table) {
        return Repair.hasLaterColumns(table) || !table.gaps().isEmpty();
    }

    private Lsn unseenSince(Lsn at) {
        return feed.snapshots().mayMissChangesFrom(reader.instance(), at);
    }

    /**
     * Records a loss, with the differences that it left. Empty if the table must first be scanned.
     *
     * @param readers this course's, and those of later exports up to one that has a snapshot
     */
    Optional<ArchivedTable> bridge(Draft draft, Course course, Course.Loss loss, List<InstanceReader> readers) {
        ArchivedTable table = draft.table();
        boolean keyed = !table.registration().key().isEmpty();
        if (keyed && !canCompare(table, readers.get(readers.size() - 1))) {
            throw Failure.badInput(table.name() + ": " + loss.what()
                    + " A repair needs a snapshot of the table, so nothing was written. "
                    + (context.options().noSnapshot()
                            ? "Run load --repair without --no-snapshot."
                            : feed.wording()
                                    .remedyForMissingSnapshot(reader.instance().table())));
        }
        Commit commit = commitAt(course.from());
        draft.addGap(loss.cause(), course.from(), clock.of(commit))
                .resumeAfter(course.from().previousOrZero())
                .timeBy(commit, clock.of(commit));
        Optional<ArchivedTable> bridged = keyed
                ? repair(
                        draft,
                        readers,
                        loss.unseenSince() == null ? unseenSince(course.from()) : loss.unseenSince(),
                        course.from(),
                        false)
                : Optional.of(context.archive().append(draft.table(), sink -> {}));
        bridged.ifPresent(done -> context.reporter()
                .warn(table.name() + ": " + loss.what()
                        + (context.options().dryRun()
                                ? " A real load would record that for good"
                                : " That is now recorded for good")
                        + (keyed
                                ? ", with the differences that it left."
                                : ". The table has no key, so its differences cannot be found.")));
        return bridged;
    }

    /** Appends what the archive lacks of the table just before an LSN. Empty if the table must first be scanned. */
    Optional<ArchivedTable> fill(Draft draft, Lsn at) {
        ArchivedTable table = draft.table();
        draft.resumeAfter(at.previousOrZero()).moveTo(table.position().lsn().max(at.previousOrZero()));
        // A key that was never seen may have come in a gap, and is then not older than the archive.
        boolean initial = !table.position().snapshotTaken() && table.gaps().isEmpty();
        return repair(draft, List.of(reader), unseenSince(at), at, initial);
    }

    /** Appends the snapshot's keys that no archived change has touched. Empty if the table must first be scanned. */
    Optional<ArchivedTable> addInitialRows(ArchivedTable table) {
        Lsn start = table.registration().startLsn();
        Lsn since = unseenSince(start);
        if (since.isBefore(start)
                && feed.commitFrom(since)
                        .filter(first -> first.lsn().isBefore(start))
                        .isPresent()) {
            return repair(new Draft(table), List.of(reader), since, start, true, null);
        }
        Lsn end = feed.endLsn().next();
        return repair(new Draft(table), List.of(reader), end, end, true, null);
    }

    private Optional<ArchivedTable> repair(
            Draft draft, List<InstanceReader> readers, Lsn since, Lsn at, boolean initial) {
        Commit commit = commitAt(at);
        // With no transaction at or after it, the repair follows the last one.
        return repair(
                draft,
                readers,
                since,
                at,
                initial,
                clock.repairStamp(commit.lsn().next().equals(at) ? commit.lsn() : at, commit));
    }

    private Optional<ArchivedTable> repair(
            Draft draft, List<InstanceReader> readers, Lsn since, Lsn at, boolean initial, @Nullable Stamp stamp) {
        if (context.options().dryRun()) {
            context.reporter()
                    .note(draft.table().name()
                            + ": a real load would also archive rows from a snapshot, which a dry run does not count.");
            return Optional.of(context.archive().append(draft.snapshotTaken().table(), sink -> {}));
        }
        return snapshots.of(readers.get(readers.size() - 1)).map(snapshot -> {
            try (Stages stages = new Stages(context.archive().warehouse())) {
                SourceState source = snapshot.stateBefore(stages, draft.table(), readers, since, at);
                Repair.Result result =
                        new Repair(context.archive(), source, context.reporter()).append(draft, initial, stamp);
                tally.add(result);
                return result.table();
            }
        });
    }

    private Commit commitAt(Lsn lsn) {
        return feed.commitFrom(lsn)
                .or(feed::end)
                .orElseThrow(() -> Failure.badInput(feed.wording().subject()
                        + " has no commit to time a repair by. Add lsn_time_mapping.csv to it."));
    }

    /** Commits each window with its position. There is always one, so that the draft is stored. */
    ArchivedTable read(ArchivedTable start, Course course) {
        ArchivedTable table = start;
        Lsn after = course.from().previousOrZero();
        do {
            Lsn upTo = after.isBefore(course.upTo()) ? feed.windowEnd(reader.instance(), after, course.upTo()) : after;
            table = window(table, after, upTo);
            after = upTo;
        } while (after.isBefore(course.upTo()));
        return table;
    }

    private ArchivedTable window(ArchivedTable table, Lsn after, Lsn upTo) {
        Draft draft = new Draft(table);
        NavigableMap<Lsn, Shape> shapes = reader.adoptAll(draft, after.next(), upTo, clock);
        if (!upTo.isBefore(table.position().lsn())) {
            draft.moveTo(upTo);
            feed.commitFrom(upTo)
                    .filter(commit -> commit.lsn().equals(upTo))
                    .ifPresent(commit -> draft.timeBy(commit, clock.of(commit)));
        }
        long[] counts = new long[Operation.values().length];
        ArchivedTable appended = feed.retrying(() -> context.archive().append(draft.table(), sink -> {
            Arrays.fill(counts, 0);
            if (after.isBefore(upTo)) {
                reader.read(
                        after,
                        upTo,
                        new ChangeImages(
                                lsn -> shapes.floorEntry(lsn).getValue(),
                                commit -> sink.begin(clock.stamp(commit)),
                                counting(table.name(), counts, sink)));
            }
        }));
        tally.add(counts);
        return appended;
    }

    private Consumer<Image> counting(TableName name, long[] counts, RowSink sink) {
        Runnable counter = context.reporter().counter("Archiving " + name, tally.changes());
        return image -> {
            sink.add(image);
            counts[image.operation().ordinal()]++;
            counter.run();
        };
    }
}
