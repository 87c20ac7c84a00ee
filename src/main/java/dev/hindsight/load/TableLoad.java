package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Draft;
import dev.hindsight.archive.LateExclusions;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.Editors;
import dev.hindsight.erase.TrailMessages;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import dev.hindsight.source.PartialExport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads one table from each feed in turn, skips exports that it has loaded before, and collects its failures. */
final class TableLoad implements AutoCloseable {
    private static final int MOST_RESTARTS = 5;

    private final LoadContext context;
    private final MappedTable mapped;
    private final SnapshotCache snapshots;
    private final TableCounts counts = new TableCounts();
    private final Set<String> warnedFaults = new HashSet<>();
    private final List<Failure> faults = new ArrayList<>();
    private final Map<Integer, Integer> ddlAtStart = new HashMap<>();
    /** Exports that are not taken as loaded while a gap that they showed is open. */
    private final Map<Feed, List<CaptureInstance>> unrecorded = new LinkedHashMap<>();

    private @Nullable Integer tableId;
    private boolean stopped;

    TableLoad(LoadContext context, MappedTable mapped) {
        this.context = context;
        this.mapped = mapped;
        snapshots = new SnapshotCache(context.reporter());
        tableId = context.archive()
                .registeredAs(mapped.name())
                .map(ArchivedTable::id)
                .orElse(null);
        context.archive()
                .tables()
                .forEach(table -> ddlAtStart.put(table.id(), table.ddl().size()));
    }

    MappedTable mapped() {
        return mapped;
    }

    Optional<ArchivedTable> archived() {
        return tableId == null
                ? context.archive().registeredAs(mapped.name())
                : context.archive().find(tableId);
    }

    boolean isStopped() {
        return stopped;
    }

    List<Failure> faults() {
        return faults;
    }

    /** Archives what the first of these feeds has. False if the table must be scanned, and capture awaited, to go on. */
    boolean advance(TableNames names, List<Feed> feeds) {
        List<ArchivedTable> before = context.archive().tables();
        boolean done = attempt(() -> catchUpIfWhole(names, feeds)).orElse(true);
        archived().ifPresent(after -> TrailMessages.report(before, after, context.reporter()));
        if (done) {
            snapshots.close();
        }
        return done;
    }

    SnapshotCache snapshots() {
        return snapshots;
    }

    /** Whether a table that has reached the feed's end could go on to a later one without repeating a scan. */
    boolean canBeReadAgain() {
        return !context.repairsNamedTables()
                && archived()
                        .filter(table -> table.position().snapshotTaken()
                                || table.registration().key().isEmpty())
                        .isPresent();
    }

    void spend(Duration time) {
        counts.spend(time);
    }

    /** Stops the table for the rest of the load: reading a later feed would skip this one's changes. */
    void stop(Failure failure) {
        stopped = true;
        faults.add(failure);
    }

    private Optional<Boolean> attempt(Supplier<Boolean> work) {
        long start = System.nanoTime();
        try {
            return stopped ? Optional.empty() : Optional.of(work.get());
        } catch (RuntimeException | OutOfMemoryError trouble) {
            stop(Failure.of(trouble));
            return Optional.empty();
        } finally {
            counts.spend(Duration.ofNanos(System.nanoTime() - start));
        }
    }

    /** An export that was whole when it was loaded may since have been thinned out, and has nothing more to give. */
    private boolean catchUpIfWhole(TableNames names, List<Feed> feeds) {
        try {
            return catchUp(names, feeds);
        } catch (PartialExport e) {
            Feed feed = feeds.get(0);
            if (feeds.size() == 1
                    || archived()
                            .filter(table -> context.ledger().has(table, feed))
                            .isEmpty()) {
                throw e;
            }
            return true;
        }
    }

    private boolean catchUp(TableNames names, List<Feed> feeds) {
        Feed feed = feeds.get(0);
        tableId = names.archiveOf(mapped.name()).map(ArchivedTable::id).orElse(null);
        TableIdentity identity = names.identity(mapped.name(), feed);
        ArchivedTable archived = identity.archived();
        context.damage().check(archived, this::report);
        List<CaptureInstance> instances = identity.instances();
        if (instances.isEmpty()) {
            if (!names.isInLaterExport(mapped.name(), feed)) {
                throw missing(identity, feed);
            }
            return true;
        }
        if (identity.wasNotExportedYet(feed, names.isInLaterExport(mapped.name(), feed))) {
            return true;
        }
        if (archived == null) {
            refuseToBeginFromAnotherDatabase(names, feed);
        }
        ExportLedger.Familiarity familiarity = context.ledger().familiarity(archived, feed, instances);
        if ((familiarity != ExportLedger.Familiarity.UNCHANGED
                        || isNeededAgain(requireNonNull(archived), feeds, instances))
                && !loadFeed(feeds, instances, familiarity)) {
            return false;
        }
        ArchivedTable table = archived().orElseThrow();
        unrecorded.put(feed, instances);
        if (!FeedLoad.awaitsRepair(table, feeds)) {
            unrecorded.forEach((loaded, itsInstances) -> context.ledger().loaded(table, loaded, itsInstances));
            unrecorded.clear();
        }
        context.openGaps().closeIfCrossed(table);
        if (feeds.size() == 1) {
            context.openGaps().closeIfOfAnotherDatabase(archived().orElseThrow());
            CaptureAdvice advice = new CaptureAdvice(context.reporter());
            advice.give(mapped, table, feed, instances);
            advice.onNewDdl(table, newDdl(table));
            LateExclusions.among(mapped.choice(null).excluded(), table)
                    .ifPresent(kept -> context.reporter().warn(table.name() + ": " + kept));
        }
        return true;
    }

    private boolean isNeededAgain(ArchivedTable table, List<Feed> feeds, List<CaptureInstance> instances) {
        Feed feed = feeds.get(0);
        return FeedLoad.awaitsRepair(table, feeds)
                || mayGainInitialRows(table, feed, instances)
                || (feeds.size() == 1 && (context.repairsNamedTables() || mappingsHaveChanged(table, feed, instances)));
    }

    private Failure missing(TableIdentity identity, Feed feed) {
        ArchivedTable table = identity.archived();
        if (table != null && identity.isNoLongerCaptured(feed)) {
            DetectedGap other = context.anotherDatabase(feed, table)
                    .filter(evidence -> !context.options().newDatabase())
                    .map(DetectedGap::anotherDatabase)
                    .orElse(null);
            if (other != null) {
                return other.failure(context.openGaps().open(table, other, feed, null), feed);
            }
            if (!feed.coverage().predates(table.position().lsn())) {
                context.openGaps().open(table, TableIdentity.lostInstance(table, feed), feed, null);
            }
        }
        return identity.missing(mapped, feed);
    }

    private void refuseToBeginFromAnotherDatabase(TableNames names, Feed feed) {
        for (TableName name : context.options().newDatabase() ? List.<TableName>of() : names.mapped()) {
            context.archive()
                    .registeredAs(name)
                    .flatMap(other -> context.anotherDatabase(feed, other))
                    .ifPresent(evidence -> {
                        throw Failure.historyAtRisk(
                                mapped.name() + " is not begun, since the source is another database than " + name
                                        + " was archived from: " + evidence
                                        + ". Only load --repair --new-database goes on with it.");
                    });
        }
    }

    /** Whether the archive that this load found may not be of the database that its mappings mean. */
    boolean mayBeOfAnotherDatabase() {
        return archived()
                .filter(table -> ddlAtStart.containsKey(table.id()))
                .map(ArchivedTable::openGap)
                .filter(gap -> gap.cause() != Gap.Cause.CLEANUP && gap.cause() != Gap.Cause.DISAGREED)
                .isPresent();
    }

    private boolean mayGainInitialRows(ArchivedTable table, Feed feed, List<CaptureInstance> instances) {
        return !table.position().snapshotTaken()
                && !context.options().noSnapshot()
                && feed.snapshots().has(instances.get(0))
                && (!table.registration().key().isEmpty()
                        || mapped.mappings().stream()
                                .anyMatch(mapping -> !mapping.key().isEmpty()));
    }

    /** Whether the mappings now give another key or other exclusions than the archive has, or name no column of it. */
    private boolean mappingsHaveChanged(ArchivedTable table, Feed feed, List<CaptureInstance> instances) {
        return instances.stream()
                .filter(table.shape()::isOf)
                .filter(feed::holdsChangesOf)
                .anyMatch(instance -> {
                    TableShape captured = feed.shape(instance, mapped.choice(table));
                    Draft draft = new Draft(table);
                    mapped.register(draft, instance, table.name());
                    return !draft.table().registration().equals(table.registration())
                            || !captured.columns().stream()
                                    .map(SourceColumn::name)
                                    .toList()
                                    .equals(table.shape().columns().stream()
                                            .map(Shape.Slot::name)
                                            .toList())
                            || new MappedColumnCheck(mapped, List.of(feed), instances)
                                    .firstUnknown(table, captured)
                                    .isPresent();
                });
    }

    /** If cleanup takes changes while they are read, this starts again from the committed position with fresh low watermarks. */
    private boolean loadFeed(List<Feed> feeds, List<CaptureInstance> listed, ExportLedger.Familiarity familiarity) {
        Feed feed = feeds.get(0);
        List<CaptureInstance> instances = listed;
        for (int restart = 0; restart < MOST_RESTARTS; restart++) {
            try {
                return new FeedLoad(
                                context,
                                mapped,
                                feeds,
                                new ReadPlanner(feed, instances),
                                snapshots,
                                counts,
                                this::report)
                        .run(archived().orElse(null), familiarity);
            } catch (InstanceReader.RangeCleanedUp e) {
                instances = instances.stream()
                        .flatMap(instance -> feed.recheck(instance).stream())
                        .toList();
                if (instances.isEmpty()) {
                    throw missing(new TableIdentity(archived().orElse(null), instances), feed);
                }
            }
        }
        throw Failure.tryAgain(
                mapped.name() + ": CDC cleanup keeps taking changes while they are read. Have the retention raised with"
                        + " sys.sp_cdc_change_job, and load again.",
                null);
    }

    /** A table that has stopped is left out, as the column may be in a feed that it has not reached. */
    void checkEditor(Editors editors) {
        ArchivedTable table = archived().orElse(null);
        if (stopped || table == null) {
            return;
        }
        ColumnChoice choice = mapped.choice(null);
        // The archive still has the name of a column that was excluded late.
        List<String> columns = table.columnNames().stream()
                .filter(name -> table.shape().column(name).isPresent() || !choice.excludes(name))
                .toList();
        editors.faultOf(mapped.name(), columns, choice.excluded()).ifPresent(this::report);
    }

    /** Records, once, a failure that does not stop archiving. */
    private void report(Failure failure) {
        if (warnedFaults.add(failure.getMessage())) {
            faults.add(failure);
        }
    }

    private List<Ddl> newDdl(ArchivedTable table) {
        return table.ddl()
                .subList(ddlAtStart.getOrDefault(table.id(), 0), table.ddl().size());
    }

    LoadSummary.TableOutcome outcome() {
        ExitStatus status = faults.stream().map(Failure::status).reduce(ExitStatus.DONE, ExitStatus::orWorse);
        Optional<ArchivedTable> table = archived();
        return counts.outcome(
                table.map(ArchivedTable::name).orElse(mapped.name()),
                status,
                table.map(found -> newDdl(found).size()).orElse(0),
                table.map(ArchivedTable::position).orElse(null));
    }

    @Override
    public void close() {
        snapshots.close();
    }
}
