package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Coverage;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.ExpectedRead;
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

/** A live server, up to the commit that was its newest when the feed was made or capture was last awaited. */
final class LiveFeed implements Feed {
    /** What has been read and kept. The end is read first, so that the catalog has every instance and DDL up to it. */
    private final class ServerState {
        final Optional<Commit> end = readEnd();
        final Lsn endLsn = end.map(Commit::lsn).orElse(Lsn.ZERO);
        final DatabaseFacts database = probe.read();
        final Set<DatabaseProbe.ColumnId> masked = probe.maskedColumns();
        final List<CaptureInstance> instances = List.copyOf(catalog.instances());
        final Prefetched<SourceColumn> captured = new Prefetched<>(instances, catalog::capturedColumns);
        final Prefetched<TableColumn> present = new Prefetched<>(instances, catalog::tableColumns);
        final Prefetched<DdlStatement> ddl = new Prefetched<>(instances, catalog::ddl);
        final SentTypes sentTypes = new SentTypes(queries);
        final Map<Lsn, Optional<Commit>> commitsFrom = new ConcurrentHashMap<>();
        /** Where a read was expected, the catalog's entry from after it. It saves {@link #recheck} a trip. */
        final Map<String, CaptureInstance> checkedAfterRead = new ConcurrentHashMap<>();
    }

    private final Queries queries;
    private final TimeMapping mapping;
    private final Catalog catalog;
    private final DatabaseProbe probe;
    private final ChangeReader changes;
    private final Reporter reporter;
    private final Duration captureTimeout;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private volatile ServerState state;
    private volatile Optional<ExpectedReads> expected = Optional.empty();

    LiveFeed(Queries queries, DatabaseProbe probe, ChangeReader changes, Reporter reporter, Duration captureTimeout) {
        this.queries = queries;
        this.probe = probe;
        this.changes = changes;
        this.reporter = reporter;
        this.captureTimeout = captureTimeout;
        mapping = new TimeMapping(queries);
        catalog = new Catalog(queries);
        queries.inspect(Session.Inspection.NONE, Session.Inspection.NONE);
        state = new ServerState();
    }

    private Optional<Commit> readEnd() {
        Optional<Commit> end = mapping.newest();
        end.ifPresent(mapping::requireOfConnections);
        return end;
    }

    /** Reads now what a load will ask about its tables. */
    void readCatalog() {
        List.of(state.captured, state.present, state.ddl).forEach(Prefetched::fetchFirst);
    }

    /** Whether the server has captured nothing since this feed was made. */
    boolean isCurrent() {
        return mapping.newest().map(Commit::lsn).equals(state.end.map(Commit::lsn));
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
        return new LiveSnapshots(queries, probe, reporter, captureTimeout, () -> {
            forgetExpected();
            state = new ServerState();
        });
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
        return state.database;
    }

    @Override
    public Optional<Commit> end() {
        return state.end;
    }

    @Override
    public List<CaptureInstance> instances() {
        return state.instances;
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
        List<SourceColumn> captured = state.captured.of(instance);
        if (captured.isEmpty()) {
            throw Failure.tryAgain(queries + " lists no captured column for " + instance.name() + ". Run again.", null);
        }
        warnOfMasks(instance, captured.stream().filter(column -> !choice.excludes(column.name())));
        Map<Integer, TableColumn> present =
                state.present.of(instance).stream().collect(Collectors.toMap(TableColumn::id, column -> column));
        return new TableShape(
                captured.stream()
                        .filter(column -> !choice.excludes(column.name()))
                        .sorted(Comparator.comparing(SourceColumn::ordinal))
                        .map(column -> described(instance, column, present.get(column.columnId())))
                        .toList(),
                captured.stream()
                        .map(SourceColumn::name)
                        .filter(choice::excludes)
                        .toList());
    }

    /** {@code now} is null if the column is dropped, or the login cannot see it. */
    private SourceColumn described(CaptureInstance instance, SourceColumn column, @Nullable TableColumn now) {
        return new SourceColumn(
                column.name(),
                column.columnId(),
                column.ordinal(),
                column.type().equals(SqlType.UNTYPED) ? state.sentTypes.of(instance, column.name()) : column.type(),
                now != null && now.computed(),
                now == null || now.computed() || now.nullable());
    }

    /** Only a warning: the login may hold UNMASK on the table alone, and while a load stands still cleanup goes on. */
    private void warnOfMasks(CaptureInstance instance, Stream<SourceColumn> read) {
        String masked = read.filter(column ->
                        state.masked.contains(new DatabaseProbe.ColumnId(Catalog.tableId(instance), column.columnId())))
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
        List<TableColumn> present = state.present.of(instance);
        Set<Integer> captured =
                state.captured.of(instance).stream().map(SourceColumn::columnId).collect(Collectors.toSet());
        return present.isEmpty()
                ? Optional.empty()
                : Optional.of(present.stream()
                        .filter(column -> !column.computed() && !captured.contains(column.id()))
                        .map(TableColumn::name)
                        .toList());
    }

    @Override
    public List<DdlStatement> ddl(CaptureInstance instance) {
        return state.ddl.of(instance).stream()
                .filter(statement -> !statement.lsn().isAfter(state.endLsn))
                .sorted(Comparator.comparing(DdlStatement::lsn))
                .toList();
    }

    @Override
    public Optional<CaptureInstance> recheck(CaptureInstance instance) {
        return Optional.ofNullable(state.checkedAfterRead.remove(instance.name()))
                .or(() -> catalog.instanceNamedAs(instance));
    }

    @Override
    public Optional<Commit> commitFrom(Lsn lsn) {
        if (!lsn.isBefore(state.endLsn)) {
            return state.end.filter(end -> end.lsn().equals(lsn));
        }
        return state.commitsFrom.computeIfAbsent(lsn, mapping::firstFrom).filter(commit -> !commit.lsn()
                .isAfter(state.endLsn));
    }

    @Override
    public void commitsTimed(LocalDateTime from, LocalDateTime to, Consumer<Commit> commits) {
        mapping.timed(from, to, commits);
    }

    @Override
    public void expect(Stream<ExpectedRead> reads) {
        forgetExpected();
        try {
            List<ExpectedRead> retained = reads.filter(read -> read.after().isBefore(state.endLsn)
                            && read.instance().startLsn() != null
                            && !read.instance()
                                    .lowWatermark()
                                    .isAfter(read.after().next()))
                    .toList();
            if (retained.size() > 1) {
                expected = Optional.of(new ExpectedReads(retained, state.endLsn, queries, catalog, changes, reporter));
            }
        } catch (Failure reportedByTheReadThatItConcerns) {
            forgetExpected();
        }
    }

    /** Stops reading ahead. */
    void forgetExpected() {
        expected.ifPresent(ExpectedReads::close);
        expected = Optional.empty();
    }

    @Override
    public Lsn windowEnd(CaptureInstance instance, Lsn after, Lsn limit) {
        return !limit.isAfter(after)
                        || expected.filter(reads -> reads.fitOneWindow(instance, after, limit))
                                .isPresent()
                ? limit
                : changes.windowEnd(instance, after, limit);
    }

    @Override
    public void read(CaptureInstance instance, TableShape shape, Lsn after, Lsn upTo, Consumer<Change> consumer) {
        state.checkedAfterRead.remove(instance.name());
        if (upTo.isAfter(after)) {
            expected.flatMap(reads -> reads.take(instance, shape, after, upTo))
                    .ifPresentOrElse(
                            fetched -> {
                                fetched.changes().forEach(consumer);
                                state.checkedAfterRead.put(instance.name(), fetched.afterwards());
                            },
                            () -> changes.read(instance, shape, after, upTo, consumer));
        }
    }

    @Override
    public <T> T retrying(Supplier<T> work) {
        return queries.retrying(work);
    }
}
