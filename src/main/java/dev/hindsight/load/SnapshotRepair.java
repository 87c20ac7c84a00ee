package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.repair.InitialRows;
import dev.hindsight.repair.Repair;
import dev.hindsight.repair.SourceState;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Feed;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Appends what only a snapshot can supply: the rows that are older than the archive, the values of new columns, and the
 * differences that a gap left.
 *
 * <p>A method that returns an empty result has asked the {@link SnapshotCache} for a scan. The load comes back once
 * capture has passed that, or a range of it.
 */
final class SnapshotRepair {
    private final LoadContext context;
    private final InstanceReader reader;
    private final Feed feed;
    private final CommitClock clock;
    private final SnapshotCache snapshots;
    private final TableCounts counts;

    SnapshotRepair(
            LoadContext context,
            InstanceReader reader,
            CommitClock clock,
            SnapshotCache snapshots,
            TableCounts counts) {
        this.context = context;
        this.reader = reader;
        this.clock = clock;
        this.snapshots = snapshots;
        this.counts = counts;
        feed = reader.feed();
    }

    /** Whether this load should give the table its first snapshot from this feed. */
    boolean needsInitialRows(ArchivedTable table) {
        return !table.position().snapshotTaken() && canCompare(context, table, reader);
    }

    /** Whether there is a key to match rows by, and a snapshot whose feed does not end before the archive's start. */
    static boolean canCompare(LoadContext context, ArchivedTable table, InstanceReader from) {
        Lsn start = table.registration().startLsn();
        // After a restore the log may be anywhere, even below the start.
        boolean endsTooEarly = RestoreCheck.lastRestore(table).isEmpty()
                && from.instance().lowWatermark().isBefore(start)
                && from.feed().endLsn().next().isBefore(start);
        return !context.options().noSnapshot()
                && !table.registration().key().isEmpty()
                && from.feed().snapshots().has(from.instance())
                && !endsTooEarly;
    }

    /**
     * Whether a first snapshot may bring more than keys that never changed: values for columns that were added later,
     * or the differences of a gap that was recorded while the table had no key.
     */
    static boolean mayHaveDifferences(ArchivedTable table) {
        return Repair.hasLaterColumns(table) || !table.gaps().isEmpty();
    }

    private Lsn mayMissChangesFrom(Lsn at) {
        return feed.snapshots().mayMissChangesFrom(reader.instance(), at);
    }

    /**
     * Records a gap, with the differences that it left.
     *
     * @param readers this range's reader, and those of later exports up to one that has a snapshot
     */
    Optional<ArchivedTable> repairGap(Draft draft, ReadRange range, DetectedGap gap, List<InstanceReader> readers) {
        ArchivedTable table = draft.table();
        boolean keyed = !table.registration().key().isEmpty();
        Commit commit = commitAt(range.from());
        DetectedGap.Edge near = gap.nearSide(table);
        // An export may have disagreed on a change that this range is about to bring.
        Lsn after =
                gap.cause() == Gap.Cause.DISAGREED ? near.lsn().min(range.from().previousOrZero()) : near.lsn();
        draft.addGap(gap.cause(), after, near.time(), range.from(), clock.of(commit))
                .resumeAfter(range.from().previousOrZero())
                .timeBy(commit, clock.of(commit));
        if (keyed && !canCompare(context, draft.table(), readers.get(readers.size() - 1))) {
            throw Failure.badInput(table.name() + ": " + gap.description()
                    + " A repair needs a snapshot of the table, so nothing was written. "
                    + (context.options().noSnapshot()
                            ? "Run load --repair without --no-snapshot."
                            : feed.wording()
                                    .remedyForMissingSnapshot(reader.instance().table())));
        }
        Optional<ArchivedTable> repaired = keyed
                ? repair(
                        draft,
                        readers,
                        gap.skippedFrom() == null ? mayMissChangesFrom(range.from()) : gap.skippedFrom(),
                        range.from(),
                        false)
                : Optional.of(context.archive().save(draft));
        repaired.ifPresent(done -> context.reporter()
                .warn(table.name() + ": " + gap.description()
                        + (context.options().dryRun()
                                ? " A real load would record that for good"
                                : " That is now recorded for good")
                        + (keyed
                                ? ", with the differences that it left."
                                : ". The table has no key, so its differences cannot be found.")));
        return repaired;
    }

    /** Appends what the archive lacks of the table just before an LSN. */
    Optional<ArchivedTable> appendDifferences(Draft draft, Lsn at) {
        ArchivedTable table = draft.table();
        draft.resumeAfter(at.previousOrZero()).moveTo(table.position().lsn().max(at.previousOrZero()));
        // After a gap, an unknown key may have been inserted during it, so it cannot be called an initial row.
        boolean initial = !table.position().snapshotTaken() && table.gaps().isEmpty();
        return repair(draft, List.of(reader), mayMissChangesFrom(at), at, initial);
    }

    /** Appends the snapshot's keys that no archived change has touched. */
    Optional<ArchivedTable> addInitialRows(ArchivedTable table) {
        if (feed.snapshots().scansAheadOfCapture() && !context.options().dryRun()) {
            return addRanges(table);
        }
        Lsn start = table.registration().startLsn();
        Lsn since = mayMissChangesFrom(start);
        if (since.isBefore(start)
                && feed.commitFrom(since)
                        .filter(first -> first.lsn().isBefore(start))
                        .isPresent()) {
            return repair(new Draft(table), List.of(reader), since, start, true, null);
        }
        Lsn end = feed.endLsn().next();
        return repair(new Draft(table), List.of(reader), end, end, true, null);
    }

    /** Until the last range is at hand, the others are left to be archived beside the next scan. */
    private Optional<ArchivedTable> addRanges(ArchivedTable table) {
        Archive archive = context.archive();
        try (Stages stages = new Stages(archive.warehouse())) {
            if (Repair.isObstructed(stages, table, table, context.reporter())) {
                return Optional.of(table);
            }
        }
        boolean complete = snapshots.inRanges(reader, table, () -> {
            ArchiveDamage.requireWhole(archive.warehouse(), table);
            return InitialRows.reached(archive.warehouse(), table);
        });
        Runnable counter = (complete ? context.reporter() : Reporter.SILENT)
                .counter("Archiving the snapshot of " + table.name(), 0);
        snapshots.archiveRangesWith(range -> {
            Draft draft = new Draft(archive.find(table.id()).orElseThrow());
            noteSnapshot(draft, reader);
            counts.add(range.initialRows(draft.table(), reader)
                    .append(archive, range.end().orElse(null), counter));
        });
        if (!complete) {
            return Optional.empty();
        }
        snapshots.archiveRanges();
        return archive.find(table.id());
    }

    private Optional<ArchivedTable> repair(
            Draft draft, List<InstanceReader> readers, Lsn since, Lsn at, boolean initial) {
        Commit commit = commitAt(at);
        // A repair just past the feed's end has no transaction to precede, so it takes the last one's LSN.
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
        if (context.options().dryRun() && !isCountedInADryRun(draft.table())) {
            context.reporter()
                    .note(
                            draft.table().name()
                                    + ": a real load would also archive rows from a snapshot, which this dry run does not count.");
            return Optional.of(context.archive().save(draft.snapshotTaken()));
        }
        InstanceReader scanned = readers.get(readers.size() - 1);
        return snapshots.of(scanned).map(snapshot -> {
            noteSnapshot(draft, scanned);
            try (Stages stages = new Stages(context.archive().warehouse())) {
                SourceState source = snapshot.stateBefore(stages, draft.table(), readers, since, at);
                Repair.Result result =
                        new Repair(context.archive(), source, context.reporter()).append(draft, initial, stamp);
                counts.add(result);
                return result.table();
            }
        });
    }

    /** Only a repair is worth a dry run's scan. It cannot be counted on top of rows that the dry run has not stored. */
    private boolean isCountedInADryRun(ArchivedTable table) {
        return (context.options().repair() || recordedNow(table).isPresent())
                && context.archive().isStored(table);
    }

    private Optional<Gap> recordedNow(ArchivedTable draft) {
        int stored = context.archive()
                .find(draft.id())
                .map(table -> table.gaps().size())
                .orElse(0);
        return draft.gaps().stream().skip(stored).findFirst();
    }

    /** A snapshot that settles a disagreement is the second opinion, and is not checked against a third. */
    private void noteSnapshot(Draft draft, InstanceReader scanned) {
        ArchivedTable table = draft.table();
        Provenance provenance = table.provenance();
        if (provenance != null) {
            draft.readFrom(provenance.withSnapshotUnconfirmed(
                    !scanned.feed().coverage().isWhole(scanned.instance())
                            && recordedNow(table)
                                    .filter(gap -> gap.cause() == Gap.Cause.DISAGREED)
                                    .isEmpty()));
        }
    }

    private Commit commitAt(Lsn lsn) {
        return feed.commitFrom(lsn)
                .or(feed::end)
                .orElseThrow(() -> Failure.badInput(feed.wording().subject()
                        + " has no commit to time a repair by. Add lsn_time_mapping.csv to it."));
    }
}
