package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The archives of all tables in one warehouse. Every write to them goes through here, and is sealed. */
public final class Archive {
    private final Warehouse warehouse;
    private final boolean dryRun;
    private final NavigableMap<Integer, ArchivedTable> tables = new TreeMap<>();
    private final Map<Integer, Position> unsavedPositions = new HashMap<>();
    private final Set<Integer> onlyRemembered = new HashSet<>();
    private final Map<Integer, RowScreen> screens = new HashMap<>();

    private Archive(Warehouse warehouse, boolean dryRun, List<ArchivedTable> stored) {
        this.warehouse = warehouse;
        this.dryRun = dryRun;
        stored.forEach(table -> tables.put(table.id(), table));
    }

    /** Reads every table's records, and none of its rows. */
    public static Archive open(Warehouse warehouse) {
        return open(warehouse, false);
    }

    /** In a dry run, appends are counted and remembered but not stored. */
    public static Archive open(Warehouse warehouse, boolean dryRun) {
        return new Archive(warehouse, dryRun, ArchiveRecords.read(warehouse));
    }

    /** The archives as they stand, for a thread that reads them on another session and appends nothing. */
    public Archive readThrough(Warehouse session) {
        Archive same = new Archive(session, dryRun, allTables());
        same.screens.putAll(screens);
        return same;
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    /** The source tables. */
    public List<ArchivedTable> tables() {
        return tables.values().stream()
                .filter(table -> table.adoption() == null)
                .toList();
    }

    /** The source tables and the adopted ones: all that have a chain. */
    public List<ArchivedTable> allTables() {
        return List.copyOf(tables.values());
    }

    /** The old rows that dimensions of a source table have ever adopted, oldest first. */
    public List<ArchivedTable> adoptedFor(ArchivedTable source) {
        return tables.values().stream()
                .filter(table -> table.adoption() != null && table.adoption().sourceTableId() == source.id())
                .toList();
    }

    /** The old rows that a dimension adopted last. */
    public Optional<ArchivedTable> adopted(String dimension) {
        return everAdopted(dimension).findFirst();
    }

    /** All that dimensions of a name have adopted, the latest first. */
    public Stream<ArchivedTable> everAdopted(String dimension) {
        return tables.descendingMap().values().stream()
                .filter(table ->
                        table.adoption() != null && table.adoption().dimension().equalsIgnoreCase(dimension));
    }

    public Optional<ArchivedTable> find(int id) {
        return Optional.ofNullable(tables.get(id));
    }

    /** The table that its mappings call so, or else the one that has been renamed to this in the source. */
    public Optional<ArchivedTable> find(TableName name) {
        return registeredAs(name).or(() -> tables().stream()
                .filter(table -> table.provenance() != null
                        && table.provenance().sourceName().matches(name))
                .findFirst());
    }

    public Optional<ArchivedTable> registeredAs(TableName name) {
        for (ArchivedTable table : tables.values()) {
            if (table.adoption() == null && table.name().matches(name)) {
                return Optional.of(table);
            }
        }
        return Optional.empty();
    }

    /** The table that a person named. */
    public ArchivedTable table(TableName name) {
        List<String> known =
                tables().stream().map(table -> table.name().toString()).toList();
        return find(name)
                .orElseThrow(() -> Failure.badInput("The archive has no table " + name + "."
                        + (known.isEmpty() ? " Run load first." : Suggestions.didYouMean(name.toString(), known))));
    }

    /** A draft for a table whose archive is to begin at an LSN. It needs a shape, and is appended before the next begins. */
    public Draft begin(TableName name, Lsn start, @Nullable Instant startTime) {
        String archiveTable = WarehouseNames.unused(
                "archive " + name.schema() + " " + name.table(),
                taken -> tables().stream()
                                .anyMatch(table ->
                                        table.registration().archiveTable().equals(taken))
                        || warehouse.exists(taken));
        return begin(name, archiveTable, start, startTime);
    }

    /**
     * A draft for the old rows of a dimension. It needs its {@link Adoption}, and is appended before the next begins.
     *
     * @param columns the dimension's, of which the first {@code keyColumns} are its business key
     */
    public Draft beginAdoption(String dimension, List<Column> columns, int keyColumns) {
        TableName name = new TableName("adopted", dimension);
        List<String> key = Sql.names(columns.subList(0, keyColumns));
        List<SourceColumn> all = new ArrayList<>();
        Stream.concat(columns.stream(), Adoption.OWN.stream())
                .forEach(column -> all.add(new SourceColumn(column.name(), 0, all.size() + 1, column.type(), false)));
        return begin(name, "hindsight_adopted_" + nextId(), Lsn.ZERO, null)
                .register(name, key, false)
                .takeShape(
                        new CaptureInstance(name.schema(), name, null, null, null, null, key),
                        new TableShape(all, List.of()),
                        column -> false,
                        Lsn.ZERO,
                        Optional::empty)
                .snapshotTaken();
    }

    private int nextId() {
        return tables.isEmpty() ? 1 : tables.lastKey() + 1;
    }

    private Draft begin(TableName name, String archiveTable, Lsn start, @Nullable Instant startTime) {
        int id = nextId();
        Registration registration =
                new Registration(id, name.schema(), name.table(), archiveTable, List.of(), false, start, startTime);
        Lsn before = start.previousOrZero();
        Position position = new Position(id, before, null, null, null, before, 0, 0, 0, Seal.origin(), false, null);
        return new Draft(
                new ArchivedTable(registration, position, List.of(), List.of(), List.of(), List.of(), List.of()));
    }

    /**
     * Commits a draft's records and position together with the rows that {@code source} gives. A position that has
     * merely moved waits for {@link #savePositions}, since losing it loses nothing.
     */
    public ArchivedTable append(ArchivedTable draft, Consumer<RowSink> source) {
        boolean begins = draft.position().lastRow() == 0 || !screens.containsKey(draft.id());
        if (!dryRun && begins && !draft.shapes().isEmpty()) {
            screens.put(draft.id(), new RowScreen(draft, draft.position().lastRow()));
        }
        return commit(draft, (chain, next) -> {
            try (SealedWriter writer =
                    new SealedWriter(dryRun ? null : warehouse, draft, chain, screens.get(draft.id()))) {
                ErasedValues erased = new ErasedValues(draft);
                erased.follow(draft.position().lastRow(), source, writer);
                writer.finish().ifPresent(next::appended);
                next.addErasedKeys(erased.steps());
            }
        });
    }

    /** Takes the rows that a restore writes to a table, as they are stored. If it is given all in order, they count as {@link #screened}. */
    public Consumer<@Nullable Object[]> screenRestored(ArchivedTable table) {
        if (table.shapes().size() != 1) {
            return stored -> {};
        }
        RowScreen screen = new RowScreen(table, 0);
        screens.put(table.id(), screen);
        return new RestoredRows(table.layout(), screen);
    }

    /** What is known without a query of a table's rows after one: something only if just those were appended through this. */
    public RowScreen.Verdict screened(ArchivedTable table, long afterRow) {
        RowScreen screen = screens.get(table.id());
        return screen == null ? RowScreen.Verdict.IN_DOUBT : screen.on(table, afterRow);
    }

    /** Stages the rows that {@link #append} would store, and gives the table as it would then be. */
    public Staged stage(Stages stages, ArchivedTable draft, Consumer<RowSink> source) {
        ArchiveLayout layout = draft.layout();
        Draft next = new Draft(draft);
        Stage rows = stages.of(layout.definition().columns(), out -> new ErasedValues(draft)
                .follow(draft.position().lastRow(), source, row -> {
                    out.accept(layout.stored(row));
                    next.appended(row);
                }));
        return new Staged(next.table(), rows);
    }

    /** A table that is not stored, and its rows. */
    public record Staged(ArchivedTable table, Stage rows) {}

    /** Commits a draft's records, with no rows. */
    public ArchivedTable save(Draft draft) {
        return append(draft.table(), sink -> {});
    }

    /** Whether queries see all that has been appended to a table. In a dry run they do not. */
    public boolean isStored(ArchivedTable table) {
        return tables.containsKey(table.id()) && !onlyRemembered.contains(table.id());
    }

    /** Starts the one rewrite of archived rows that the seals allow. */
    public ErasureWriter beginErasure(ArchivedTable table) {
        return new ErasureWriter(this, table);
    }

    /** Commits a draft's records together with {@code rewrite}, which replaces archived rows. */
    ArchivedTable rewrite(ArchivedTable draft, Runnable rewrite) {
        screens.remove(draft.id());
        return commit(draft, (chain, next) -> rewrite.run());
    }

    /** Commits a write together with the seals that it adds to a table's chain. */
    void seal(int tableId, Consumer<Chain> write) {
        commit(find(tableId).orElseThrow(), (chain, next) -> write.accept(chain));
    }

    private ArchivedTable commit(ArchivedTable draft, BiConsumer<Chain, Draft> rows) {
        ArchiveRecords records = new ArchiveRecords(tables.get(draft.id()), draft);
        Supplier<ArchivedTable> work = () -> {
            if (!dryRun && records.changeTheLayout()) {
                warehouse.define(draft.layout().definition());
            }
            Chain chain = new Chain(draft.position());
            records.seal(chain);
            Draft next = new Draft(draft);
            rows.accept(chain, next);
            ArchiveRecords foundInRows = new ArchiveRecords(draft, next.table());
            foundInRows.seal(chain);
            List<Seal> seals = chain.finish();
            if (!seals.isEmpty()) {
                next.sealed(seals.get(seals.size() - 1));
            }
            ArchivedTable result = next.table();
            if (!dryRun && (!seals.isEmpty() || records.mustBeStored())) {
                records.put(warehouse);
                foundInRows.put(warehouse);
                Seal.TABLE.put(warehouse, seals);
                Position.TABLE.put(warehouse, List.of(result.position()));
            }
            return result;
        };
        ArchivedTable result = dryRun ? work.get() : warehouse.transaction(work);
        ArchivedTable before = tables.put(result.id(), result);
        if (dryRun
                && (before == null
                        || records.changeTheLayout()
                        || before.position().lastRow() != result.position().lastRow())) {
            onlyRemembered.add(result.id());
        }
        if (before == null
                || records.mustBeStored()
                || before.position().sealCount() != result.position().sealCount()) {
            unsavedPositions.remove(result.id());
        } else if (!Arrays.deepEquals(
                Position.TABLE.encode(before.position()).values(),
                Position.TABLE.encode(result.position()).values())) {
            unsavedPositions.put(result.id(), result.position());
        }
        return result;
    }

    /** Stores the positions of quiet tables, all in one commit, with whatever else {@code puts} stores. */
    public void savePositions(Runnable puts) {
        if (!dryRun) {
            warehouse.transaction(() -> {
                Position.TABLE.put(warehouse, List.copyOf(unsavedPositions.values()));
                puts.run();
                return true;
            });
        }
        unsavedPositions.clear();
    }

    /** The head over every chain as it stands; empty while nothing is sealed. */
    public Optional<Head> head() {
        List<Head.ChainLength> lengths = tables.values().stream()
                .map(table -> new Head.ChainLength(table.id(), table.position().sealCount()))
                .toList();
        String hex = Head.over(
                lengths,
                length -> find(length.tableId()).orElseThrow().position().chain());
        return lengths.isEmpty() ? Optional.empty() : Optional.of(new Head(hex, Instant.now(), lengths));
    }

    /** Stores the head, so that {@code verify} can check it later, and returns it. */
    public Optional<Head> recordHead() {
        Optional<Head> head = head();
        savePositions(() -> Head.TABLE.put(warehouse, head.stream().toList()));
        return head;
    }
}
