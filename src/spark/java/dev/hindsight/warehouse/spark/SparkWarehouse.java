package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.spark.SparkDialect.SQL;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.ForeignTable;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/** A warehouse of Iceberg tables. */
final class SparkWarehouse implements Warehouse, Distributed {
    private final ErrorTranslator errors;
    private final @Nullable WriterLock lock;
    private final Lake lake;
    private final Bookkeeping bookkeeping;
    private final Queries queries;
    private final TableChanges tables;
    private final Views views;
    private final Transactions transactions;
    private List<TableDefinition> lacking = List.of();

    private SparkWarehouse(
            SparkSettings settings, Formats formats, ErrorTranslator errors, @Nullable WriterLock lock, Lake lake) {
        this.errors = errors;
        this.lock = lock;
        this.lake = lake;
        Journal journal = new Journal(lake, Bookkeeping.tablesOf(formats));
        bookkeeping = new Bookkeeping(lake, journal, formats);
        queries = new Queries(settings, lake, bookkeeping);
        tables = new TableChanges(lake, bookkeeping, queries);
        views = new Views(lake, bookkeeping, queries);
        transactions = new Transactions(lake, journal, bookkeeping, queries, views, errors);
    }

    static SparkWarehouse open(SparkSettings settings, boolean writable, Formats formats) {
        ErrorTranslator errors = new ErrorTranslator(settings);
        WriterLock lock = writable ? WriterLock.take(settings.lockFile()) : null;
        Lake lake = null;
        try {
            lake = new Lake(settings, writable, errors);
            Lake opened = lake;
            SparkWarehouse warehouse = errors.call(() -> new SparkWarehouse(settings, formats, errors, lock, opened));
            errors.run(() -> warehouse.prepare(settings.place(), formats));
            return warehouse;
        } catch (RuntimeException e) {
            try (lock) {
                if (lake != null) {
                    lake.close();
                }
            }
            throw errors.explain(e);
        }
    }

    private void prepare(String place, Formats formats) {
        Upgrade upgrade = new Upgrade(lake, bookkeeping, transactions);
        int stored = upgrade.storedFormat();
        lacking = formats.checkAndUpgrade(place, stored, lock != null, () -> upgrade.run(formats, stored));
        if (lock != null) {
            transactions.recover();
        }
    }

    @Override
    public Dialect dialect() {
        return SQL;
    }

    @Override
    public <T> T transaction(Supplier<T> steps) {
        requireWritable();
        return transactions.run(steps);
    }

    /** Iceberg commits one table at a time. */
    @Override
    public void atomically(Runnable work) {
        requireWritable();
        work.run();
    }

    private void requireWritable() {
        if (lock == null) {
            throw new IllegalStateException("The warehouse is open for reading");
        }
    }

    @Override
    public boolean has(TableDefinition fixed) {
        return !lacking.contains(fixed);
    }

    @Override
    public List<@Nullable Object[]> read(TableDefinition fixed) {
        return has(fixed) ? transactions.call(() -> bookkeeping.read(fixed)) : List.of();
    }

    @Override
    public void put(TableDefinition fixed, List<@Nullable Object[]> rows) {
        transactions.work();
        errors.run(() -> bookkeeping.put(fixed, rows));
    }

    @Override
    public void delete(TableDefinition fixed, String key) {
        transactions.work();
        errors.run(() -> bookkeeping.delete(fixed, key));
    }

    @Override
    public boolean findsOldRowsCheaply() {
        return false;
    }

    @Override
    public boolean exists(String name) {
        return transactions.call(() -> tables.exists(name) || views.exists(name));
    }

    @Override
    public Alterations alterations(TableDefinition table) {
        return transactions.call(() -> tables.alterations(table));
    }

    @Override
    public String removalMark(String table, long rows) {
        return Warehouse.countMark(transactions.call(() -> lake.get(table).liveRows()), rows);
    }

    @Override
    public void define(TableDefinition table) {
        transactions.work();
        errors.run(() -> tables.define(table));
    }

    @Override
    public RowWriter append(TableDefinition table) {
        boolean fixed = table.role() == TableDefinition.Role.FIXED;
        Transactions.Work open = fixed ? transactions.work() : transactions.workWritingTo(table);
        ParquetRows writer = transactions.call(() -> fixed ? bookkeeping.append(table) : tables.append(table));
        open.writer = writer;
        return errors.guard(writer);
    }

    @Override
    public void upsert(TableDefinition table, Stage rows) {
        merge(table, rows, false);
    }

    @Override
    public void upsertAndRemove(TableDefinition table, Stage rows) {
        merge(table, rows, true);
    }

    private void merge(TableDefinition table, Stage rows, boolean removes) {
        transactions.workWritingTo(table);
        if (rows.size() > 0) {
            errors.run(() -> tables.merge(table, rows, removes));
        }
    }

    /** Iceberg has no foreign keys. */
    @Override
    public List<Reference> referencesTo(String table) {
        return List.of();
    }

    @Override
    public List<String> obstaclesToReplacing(TableDefinition table) {
        return List.of();
    }

    @Override
    public Optional<ForeignTable> columnsOf(String name) {
        return transactions.call(() -> new UsersTables(lake).find(name));
    }

    @Override
    public void replace(TableDefinition table, Select<?> rows) {
        transactions.workWritingTo(table);
        errors.run(() -> {
            views.requireKept(table);
            tables.replace(table, rows);
        });
    }

    @Override
    public void view(String name, Select<?> query) {
        lake.checkNames(name, List.of());
        transactions.work().views.put(name, SQL.render(query));
    }

    @Override
    public boolean isView(String name) {
        return transactions.call(() -> views.exists(name));
    }

    @Override
    public List<String> viewsOn(List<String> relations) {
        return transactions.call(() -> views.on(relations));
    }

    /** The catalog drops nothing in a transaction, so one first empties the tables and fences other writers off. */
    @Override
    public void drop(List<String> relations) {
        requireWritable();
        transactions.maintain(() -> relations.forEach(name -> {
            tables.deleteRows(name);
            bookkeeping.delete(ManagedObject.TABLE, name);
        }));
        errors.run(() -> {
            relations.forEach(views::drop);
            relations.forEach(lake::drop);
        });
    }

    @Override
    public List<String> viewsNeeding(String table, List<String> ourViews, Set<String> columns) {
        return transactions.call(() -> views.needing(table, ourViews, columns));
    }

    @Override
    public void purge(TableDefinition table) {
        requireWritable();
        transactions.call(() -> lake.find(table.name())).ifPresent(buffered -> {
            Purge purge = transactions.call(() -> new Purge(buffered));
            transactions.maintain(new Compaction(buffered, queries)::dropDeadRows);
            errors.run(purge::deleteOldFiles);
        });
    }

    @Override
    public Stage stage(Select<?> query) {
        return stage(stage -> errors.run(() -> stage.fill(queries.sql(SQL.render(query)))));
    }

    @Override
    public Stage stage(List<Column> columns, Consumer<Consumer<@Nullable Object[]>> filler) {
        return stage(stage -> stage.fill(columns, filler, errors));
    }

    private Stage stage(Consumer<SparkStage> filling) {
        transactions.requireUsable();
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
        Iterator<Row> rows =
                transactions.call(() -> queries.sql(SQL.render(query)).toLocalIterator());
        return SparkRows.of(() -> transactions.call(rows::hasNext) ? rows.next() : null, types);
    }

    @Override
    public <R extends Serializable> List<R> mapPartitions(Select<?> query, List<SqlType> types, Task<R> task) {
        return transactions.call(() -> SparkRows.mapPartitions(queries.sql(SQL.render(query)), types, task));
    }

    @Override
    public void close() {
        try (lock;
                lake) {
            queries.close();
        }
    }
}
