package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Draft;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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
    private final ExportLedger ledger;
    private final SnapshotCache snapshots;
    private final TableCounts counts = new TableCounts();
    private final Set<String> warnedFaults = new HashSet<>();
    private final List<Failure> faults = new ArrayList<>();
    private final Map<Integer, Integer> ddlAtStart = new HashMap<>();
    private @Nullable Integer tableId;
    private boolean stopped;

    TableLoad(LoadContext context, MappedTable mapped, ExportLedger ledger) {
        this.context = context;
        this.mapped = mapped;
        this.ledger = ledger;
        snapshots = new SnapshotCache(context.reporter());
        tableId = context.archive().find(mapped.name()).map(ArchivedTable::id).orElse(null);
        context.archive()
                .tables()
                .forEach(table -> ddlAtStart.put(table.id(), table.ddl().size()));
    }

    MappedTable mapped() {
        return mapped;
    }

    Optional<ArchivedTable> archived() {
        return tableId == null
                ? context.archive().find(mapped.name())
                : context.archive().find(tableId);
    }

    List<Failure> faults() {
        return faults;
    }

    /** Archives what the first of these feeds has. False if the table must be scanned, and capture awaited, to go on. */
    boolean advance(List<Feed> feeds) {
        boolean done = attempt(() -> catchUp(feeds)).orElse(true);
        if (done) {
            snapshots.close();
        }
        return done;
    }

    /** Whether the scan worked. */
    boolean scan() {
        return attempt(() -> {
                    snapshots.scan();
                    return true;
                })
                .isPresent();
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

    private boolean catchUp(List<Feed> feeds) {
        Feed feed = feeds.get(0);
        TableIdentity identity = TableIdentity.of(mapped.name(), context.archive(), feeds);
        ArchivedTable archived = identity.archived();
        tableId = archived == null ? null : archived.id();
        if (identity.instances().isEmpty()) {
            if (TableIdentity.inLaterExports(mapped.name(), feeds).isEmpty()) {
                throw identity.missing(mapped, feed);
            }
            return true;
        }
        if (identity.wasNotExportedYet(mapped.name(), feeds)) {
            return true;
        }
        Optional<String> fingerprint = fingerprint(feed, identity);
        Optional<String> loaded = fingerprint.isEmpty() || archived == null
                ? Optional.empty()
                : ledger.fingerprint(archived, feed.name());
        boolean unchanged = loaded.isPresent() && loaded.equals(fingerprint);
        if (!unchanged
                || mayGainInitialRows(requireNonNull(archived), feed, identity.instances())
                || (feeds.size() == 1 && mappingsHaveChanged(requireNonNull(archived), feed, identity.instances()))) {
            if (!loadFeed(feeds, identity.instances(), loaded.isPresent() && !unchanged)) {
                return false;
            }
        }
        ArchivedTable table = archived().orElseThrow();
        fingerprint.ifPresent(digest -> ledger.loaded(table, feed.name(), digest));
        if (feeds.size() == 1) {
            CaptureAdvice advice = new CaptureAdvice(context.reporter());
            advice.give(mapped, table, feed, identity.instances());
            advice.onNewDdl(table, newDdl(table));
        }
        return true;
    }

    private static Optional<String> fingerprint(Feed feed, TableIdentity identity) {
        ArchivedTable archived = identity.archived();
        return archived == null || archived.erasures().isEmpty()
                ? feed.fingerprint(identity.instances())
                : feed.fingerprintWithoutValues(identity.instances());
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
    private boolean loadFeed(List<Feed> feeds, List<CaptureInstance> listed, boolean changed) {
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
                        .run(archived().orElse(null), changed);
            } catch (InstanceReader.RangeCleanedUp e) {
                instances = instances.stream()
                        .flatMap(instance -> feed.recheck(instance).stream())
                        .toList();
                if (instances.isEmpty()) {
                    throw new TableIdentity(archived().orElse(null), instances).missing(mapped, feed);
                }
            }
        }
        throw Failure.tryAgain(
                mapped.name() + ": CDC cleanup keeps taking changes while they are read. Have the retention raised with"
                        + " sys.sp_cdc_change_job, and load again.",
                null);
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
