package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Coverage;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.Feed;
import dev.hindsight.source.SnapshotSource;
import dev.hindsight.source.Wording;
import dev.hindsight.source.sqlserver.Catalog.TableColumn;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One look at a live server. */
final class LiveFeed implements Feed {
    /** The end is read before the catalog, so the catalog knows of everything up to it. */
    private final class Look {
        final Optional<Commit> end = fixEnd();
        final Lsn endLsn = end.map(Commit::lsn).orElse(Lsn.ZERO);
        final DatabaseFacts database = facts.read();
        final Set<Facts.ColumnId> masked = facts.maskedColumns();
        final List<CaptureInstance> instances = List.copyOf(catalog.instances());
        final Prefetched<SourceColumn> captured = new Prefetched<>(instances, catalog::capturedColumns);
        final Prefetched<TableColumn> present = new Prefetched<>(instances, catalog::tableColumns);
        final Prefetched<DdlStatement> ddl = new Prefetched<>(instances, catalog::ddl);
        final QuietInstances quiet = new QuietInstances(changes, catalog, instances, endLsn);
        final Map<Lsn, Optional<Commit>> commitsFrom = new ConcurrentHashMap<>();
        /** For an instance whose last read was known to be empty, the catalog's entry from after that was found. */
        final Map<String, CaptureInstance> checkedAfterRead = new ConcurrentHashMap<>();
    }

    private final Queries queries;
    private final TimeMapping mapping;
    private final Catalog catalog;
    private final Facts facts;
    private final ChangeReader changes;
    private final Reporter reporter;
    private final Duration captureTimeout;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private volatile Look look;

    LiveFeed(Queries queries, Facts facts, ChangeReader changes, Reporter reporter, Duration captureTimeout) {
        this.queries = queries;
        this.facts = facts;
        this.changes = changes;
        this.reporter = reporter;
        this.captureTimeout = captureTimeout;
        mapping = new TimeMapping(queries);
        catalog = new Catalog(queries);
        queries.inspectNewConnections(connection -> {});
        look = new Look();
    }

    private Optional<Commit> fixEnd() {
        Optional<Commit> end = mapping.newest();
        end.ifPresent(
                commit -> queries.inspectNewConnections(connection -> mapping.requireReached(connection, commit)));
        return end;
    }

    @Override
    public String name() {
        return queries.toString();
    }

    @Override
    public Coverage coverage() {
        return new LiveCoverage(this);
    }

    @Override
    public SnapshotSource snapshots() {
        return new LiveSnapshots();
    }

    @Override
    public Wording wording() {
        return new LiveWording();
    }

    @Override
    public Optional<String> fingerprint(List<CaptureInstance> instances) {
        return Optional.empty();
    }

    @Override
    public Optional<String> fingerprintWithoutValues(List<CaptureInstance> instances) {
        return Optional.empty();
    }

    @Override
    public DatabaseFacts database() {
        return look.database;
    }

    @Override
    public Optional<Commit> end() {
        return look.end;
    }

    @Override
    public List<CaptureInstance> instances() {
        return look.instances;
    }

    /** Under a case-sensitive collation two tables may match, and then only the exact spelling tells them apart. */
    @Override
    public List<CaptureInstance> instancesOf(TableName table) {
        List<CaptureInstance> matching = Feed.super.instancesOf(table);
        List<CaptureInstance> exact = matching.stream()
                .filter(instance -> instance.table().equals(table))
                .toList();
        List<TableName> tables =
                matching.stream().map(CaptureInstance::table).distinct().toList();
        if (exact.isEmpty() && tables.size() > 1) {
            throw Failure.badInput(
                    table + " could be any of " + tables + ". Spell it as the server does in the mapping.");
        }
        return exact.isEmpty() ? matching : exact;
    }

    @Override
    public TableShape shape(CaptureInstance instance, ColumnChoice choice) {
        List<SourceColumn> captured = look.captured.of(instance);
        if (captured.isEmpty()) {
            throw Failure.tryAgain(queries + " lists no captured column for " + instance.name() + ". Run again.", null);
        }
        warnOfMasks(instance, captured.stream().filter(column -> !choice.excludes(column.name())));
        Set<Integer> computed = look.present.of(instance).stream()
                .filter(TableColumn::computed)
                .map(TableColumn::id)
                .collect(Collectors.toSet());
        return new TableShape(
                captured.stream()
                        .filter(column -> !choice.excludes(column.name()))
                        .sorted(Comparator.comparing(SourceColumn::ordinal))
                        .map(column -> new SourceColumn(
                                column.name(),
                                column.columnId(),
                                column.ordinal(),
                                column.type(),
                                computed.contains(column.columnId())))
                        .toList(),
                captured.stream()
                        .map(SourceColumn::name)
                        .filter(choice::excludes)
                        .toList());
    }

    /** No refusal: the login may hold UNMASK on the table alone, and stopping would let cleanup win. */
    private void warnOfMasks(CaptureInstance instance, Stream<SourceColumn> read) {
        String masked = read.filter(column ->
                        look.masked.contains(new Facts.ColumnId(Catalog.tableId(instance), column.columnId())))
                .map(SourceColumn::name)
                .collect(Collectors.joining(", "));
        if (!masked.isEmpty() && warned.add(instance.table() + masked)) {
            reporter.warn(
                    instance.table() + ": dynamic data masking covers " + masked + ", and the login lacks UNMASK on the"
                            + " database, so masks may be archived in place of values. Have UNMASK granted to the login's user,"
                            + " or list the columns under exclude in the mapping.");
        }
    }

    /** Computed columns are left out: capturing one would record only NULLs. */
    @Override
    public Optional<List<String>> uncapturedColumns(CaptureInstance instance) {
        List<TableColumn> present = look.present.of(instance);
        Set<Integer> captured =
                look.captured.of(instance).stream().map(SourceColumn::columnId).collect(Collectors.toSet());
        return present.isEmpty()
                ? Optional.empty()
                : Optional.of(present.stream()
                        .filter(column -> !column.computed() && !captured.contains(column.id()))
                        .map(TableColumn::name)
                        .toList());
    }

    @Override
    public List<DdlStatement> ddl(CaptureInstance instance) {
        return look.ddl.of(instance).stream()
                .filter(statement -> !statement.lsn().isAfter(look.endLsn))
                .sorted(Comparator.comparing(DdlStatement::lsn))
                .toList();
    }

    @Override
    public Optional<CaptureInstance> recheck(CaptureInstance instance) {
        return Optional.ofNullable(look.checkedAfterRead.remove(instance.name()))
                .or(() -> catalog.instanceNamedAs(instance));
    }

    @Override
    public Optional<Commit> commitFrom(Lsn lsn) {
        if (!lsn.isBefore(look.endLsn)) {
            return look.end.filter(end -> end.lsn().equals(lsn));
        }
        return look.commitsFrom.computeIfAbsent(lsn, mapping::firstFrom).filter(commit -> !commit.lsn()
                .isAfter(look.endLsn));
    }

    @Override
    public void commitsTimed(LocalDateTime from, LocalDateTime to, Consumer<Commit> commits) {
        mapping.timed(from, to, commits);
    }

    @Override
    public Lsn windowEnd(CaptureInstance instance, Lsn after, Lsn limit) {
        return !limit.isAfter(after)
                        || look.quiet.ifQuiet(instance, after, limit).isPresent()
                ? limit
                : changes.windowEnd(instance, after, limit);
    }

    @Override
    public void read(CaptureInstance instance, TableShape shape, Lsn after, Lsn upTo, Consumer<Change> consumer) {
        look.checkedAfterRead.remove(instance.name());
        if (upTo.isAfter(after)) {
            look.quiet
                    .ifQuiet(instance, after, upTo)
                    .ifPresentOrElse(
                            afterwards -> look.checkedAfterRead.put(instance.name(), afterwards),
                            () -> changes.read(instance, shape, after, upTo, consumer));
        }
    }

    @Override
    public <T> T retrying(Supplier<T> work) {
        return queries.retrying(work);
    }

    private final class LiveSnapshots implements SnapshotSource {
        @Override
        public boolean has(CaptureInstance instance) {
            return true;
        }

        @Override
        public boolean scansAheadOfCapture() {
            return true;
        }

        @Override
        public Lsn mayMissChangesFrom(CaptureInstance instance, Lsn at) {
            return at;
        }

        @Override
        public void scan(
                CaptureInstance instance, TableShape shape, Set<String> dropped, Consumer<@Nullable Object[]> rows) {
            List<TableColumn> present =
                    catalog.tableColumns(List.of(instance)).getOrDefault(instance.name(), List.of());
            new TableScan(instance.table(), shape, present, dropped)
                    .run(queries, facts.allowsSnapshotIsolation(), rows);
        }

        @Override
        public void awaitCapture() {
            CaptureWait.await(queries, mapping, reporter, captureTimeout);
            look = new Look();
        }
    }
}
