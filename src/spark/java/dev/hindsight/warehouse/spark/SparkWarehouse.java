package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.spark.SparkDialect.SQL;
import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.jdbc.JdbcWarehouse;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.spark.sql.Row;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/** A warehouse of Iceberg tables. A transaction changes {@link Draft}s, which the {@link Journal} then commits as one. */
final class SparkWarehouse implements Warehouse, Distributed {
    private final Troubles troubles;
    private final @Nullable WriterLock lock;
    private final Lake lake;
    private final Journal journal;
    private final Bookkeeping bookkeeping;
    private final Queries queries;
    private final TableChanges tables;
    private final Views views;
    private @Nullable Work work;
    private @Nullable Failure broken;

    /** What the open transaction has done besides changing drafts. */
    private static final class Work {
        final Map<String, String> views = new LinkedHashMap<>();

        @Nullable
        String writtenTable;

        @Nullable
        ParquetRows writer;

        boolean mustFence;
    }

    private SparkWarehouse(SparkSettings settings, Troubles troubles, @Nullable WriterLock lock, Lake lake) {
        this.troubles = troubles;
        this.lock = lock;
        this.lake = lake;
        journal = new Journal(lake, Bookkeeping.TABLES);
        bookkeeping = new Bookkeeping(lake, journal);
        queries = new Queries(settings, lake, bookkeeping);
        tables = new TableChanges(lake, bookkeeping, queries);
        views = new Views(lake, bookkeeping, queries);
    }

    static SparkWarehouse open(SparkSettings settings, boolean writable) {
        Troubles troubles = new Troubles(settings);
        WriterLock lock = writable ? WriterLock.take(settings.lockFile()) : null;
        Lake lake = null;
        try {
            lake = new Lake(settings, troubles);
            Lake opened = lake;
            SparkWarehouse warehouse = troubles.call(() -> new SparkWarehouse(settings, troubles, lock, opened));
            troubles.run(warehouse::prepare);
            return warehouse;
        } catch (RuntimeException e) {
            try (lock) {
                if (lake != null) {
                    lake.close();
                }
            }
            throw troubles.explain(e);
        }
    }

    private void prepare() {
        String place = "The Iceberg namespace " + lake.namespace();
        long format = read(FixedTables.FORMAT).stream()
                .mapToLong(row -> (Long) requireNonNull(row[0]))
                .max()
                .orElse(0);
        if (format > FORMAT_VERSION) {
            throw Failure.badInput(place + " has format " + format + ", from a newer Hindsight; this one knows format "
                    + FORMAT_VERSION + ". Upgrade Hindsight.");
        }
        if (lock == null) {
            if (format == 0) {
                throw JdbcWarehouse.nothingLoaded(place);
            }
            return;
        }
        if (format == 0) {
            lake.createNamespace();
            Bookkeeping.TABLES.forEach(lake::create);
        }
        journal.recover();
        complete();
        if (format == 0) {
            transaction(() -> {
                put(FixedTables.FORMAT, List.<@Nullable Object[]>of(new Object[] {(long) FORMAT_VERSION}));
                return true;
            });
        }
    }

    @Override
    public Dialect dialect() {
        return SQL;
    }

    @Override
    public <T> T transaction(Supplier<T> steps) {
        return transaction(new Work(), steps);
    }

    private <T> T transaction(Work begun, Supplier<T> steps) {
        if (lock == null || work != null) {
            throw new IllegalStateException(
                    lock == null ? "The warehouse is open for reading" : "Transactions do not nest");
        }
        requireSound();
        work = begun;
        T result;
        Map<String, List<Journal.StagedFile>> contents;
        boolean staged = false;
        try {
            result = steps.get();
            if (begun.writer != null && !begun.writer.isFinished()) {
                throw new IllegalStateException("A write was not finished");
            }
            contents = call(() -> {
                begun.views.forEach(views::define);
                return bookkeeping.stage();
            });
            staged = true;
        } finally {
            work = null;
            if (begun.writer != null) {
                begun.writer.close();
            }
            if (!staged) {
                discard();
            }
        }
        if (begun.mustFence || !contents.isEmpty() || !lake.changed().isEmpty()) {
            commit(begun.writtenTable, contents);
        }
        return result;
    }

    private void commit(@Nullable String writtenTable, Map<String, List<Journal.StagedFile>> contents) {
        List<Draft> changed = lake.changed();
        Draft deciding = changed.stream()
                .max(Comparator.comparing(table -> table.name().equals(writtenTable)))
                .orElse(null);
        try {
            journal.announce(deciding, contents);
            // These only gain columns or widen them, which does no harm should the transaction go no further.
            changed.stream().filter(table -> table != deciding).forEach(Draft::publish);
            if (deciding != null) {
                journal.decide(deciding);
            }
        } catch (CommitFailedException refused) {
            broken = troubles.explain(refused);
            // With a cause, it is the storage that failed, and the commit may yet have happened.
            if (refused.getCause() == null) {
                discard();
            }
            throw broken;
        } catch (RuntimeException unknown) {
            broken = Failure.tryAgain(
                    "The warehouse did not say whether it committed: " + troubles.describe(unknown)
                            + ". Run again; the next run finds out, and goes on from there.",
                    unknown);
            throw broken;
        }
        bookkeeping.commit();
        try {
            complete();
            lake.tidy();
            if (writtenTable != null) {
                Compaction compaction = new Compaction(lake.get(writtenTable), queries);
                if (compaction.isDue()) {
                    maintain(compaction::run);
                }
            }
        } catch (RuntimeException e) {
            broken = Failure.tryAgain(
                    "The warehouse committed, and then failed: " + troubles.describe(e)
                            + ". Nothing is lost. Run again, which finishes the bookkeeping.",
                    e);
            throw broken;
        }
    }

    private void complete() {
        if (journal.unpublished(OurObject.TABLE.name()).isPresent()) {
            views.publish();
        }
        journal.complete();
    }

    private void discard() {
        try {
            bookkeeping.discard();
            lake.changed().forEach(Draft::discard);
        } catch (RuntimeException e) {
            // The reason for undoing the work is the one to report first.
            broken = Objects.requireNonNullElseGet(broken, () -> troubles.explain(e));
        }
    }

    private void requireSound() {
        if (broken != null) {
            throw broken;
        }
    }

    private <T extends @Nullable Object> T call(Supplier<T> step) {
        requireSound();
        return troubles.call(step);
    }

    private Work work() {
        requireSound();
        if (work == null) {
            throw new IllegalStateException("A write needs a transaction");
        }
        return work;
    }

    private Work workWritingTo(TableDefinition table) {
        Work open = work();
        if (open.writtenTable != null && !open.writtenTable.equals(table.name())) {
            throw new IllegalStateException("A transaction writes rows to one table");
        }
        open.writtenTable = table.name();
        return open;
    }

    @Override
    public List<@Nullable Object[]> read(TableDefinition fixed) {
        return call(() -> bookkeeping.read(fixed));
    }

    @Override
    public void put(TableDefinition fixed, List<@Nullable Object[]> rows) {
        work();
        troubles.run(() -> bookkeeping.put(fixed, rows));
    }

    @Override
    public boolean exists(String name) {
        return call(() -> tables.exists(name) || views.exists(name));
    }

    @Override
    public void define(TableDefinition table) {
        work();
        troubles.run(() -> tables.define(table));
    }

    @Override
    public RowWriter append(TableDefinition table) {
        Work open = workWritingTo(table);
        ParquetRows writer = call(() -> tables.append(table));
        open.writer = writer;
        return troubles.guard(writer);
    }

    @Override
    public void upsert(TableDefinition table, Stage rows) {
        workWritingTo(table);
        if (rows.size() > 0) {
            troubles.run(() -> tables.upsert(table, rows));
        }
    }

    @Override
    public void replace(TableDefinition table, Select<?> rows) {
        workWritingTo(table);
        troubles.run(() -> {
            views.requireKept(table);
            tables.replace(table, rows);
        });
    }

    @Override
    public void view(String name, Select<?> query) {
        work().views.put(name, SQL.render(query));
    }

    @Override
    public List<String> viewsNeeding(String table, List<String> ourViews, Set<String> columns) {
        return call(() -> views.needing(table, ourViews, columns));
    }

    @Override
    public void purge(TableDefinition table) {
        call(() -> lake.find(table.name())).ifPresent(draft -> {
            Purge purge = call(() -> new Purge(draft));
            maintain(new Compaction(draft, queries)::dropDeadRows);
            troubles.run(purge::deleteOldFiles);
        });
    }

    /** Commits work that changes no row. It takes a journal entry in any case, which stops every other writer. */
    private void maintain(Runnable step) {
        Work fencing = new Work();
        fencing.mustFence = true;
        transaction(fencing, () -> {
            troubles.run(step);
            return true;
        });
    }

    @Override
    public Stage stage(Select<?> query) {
        return stage(stage -> troubles.run(() -> stage.fill(queries.sql(SQL.render(query)))));
    }

    @Override
    public Stage stage(List<Column> columns, Consumer<Consumer<@Nullable Object[]>> filler) {
        return stage(stage -> stage.fill(columns, filler, troubles));
    }

    private Stage stage(Consumer<SparkStage> filling) {
        requireSound();
        SparkStage stage = queries.newStage();
        try {
            filling.accept(stage);
            return stage;
        } catch (RuntimeException e) {
            stage.close();
            throw e;
        }
    }

    /** Fetches one partition at a time. */
    @Override
    public Rows query(Select<?> query, List<SqlType> types) {
        Iterator<Row> rows = call(() -> queries.sql(SQL.render(query)).toLocalIterator());
        return Shares.asOurs(() -> call(rows::hasNext) ? rows.next() : null, types);
    }

    @Override
    public <R extends Serializable> List<R> onShares(Select<?> query, List<SqlType> types, Task<R> task) {
        return call(() -> Shares.run(queries.sql(SQL.render(query)), types, task));
    }

    @Override
    public void close() {
        try (lock;
                lake) {
            queries.close();
        }
    }
}
