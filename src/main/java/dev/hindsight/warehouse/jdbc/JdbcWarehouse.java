package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.ForeignTable;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import liquibase.database.Database;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * A warehouse behind a JDBC driver. It holds callers to the rules of {@link Warehouse}, and leaves to each engine its
 * catalog, its bulk write and its changes of tables.
 */
public abstract class JdbcWarehouse implements Warehouse {
    private final Session session;
    private final SqlDialect sql;
    private final boolean writable;
    private List<TableDefinition> lacking = List.of();
    private @Nullable GuardedWriter writer;
    private int stages;

    /** Whether the work of a {@link #transaction} is running. The session's own may be that of {@link #atomically}. */
    private boolean writing;

    private Parts parts = new Parts();

    protected JdbcWarehouse(Session session, SqlDialect sql, boolean writable) {
        this.session = session;
        this.sql = sql;
        this.writable = writable;
    }

    /** A table's columns in their order, or nothing if there is no such table. A type that we never make is empty. */
    protected abstract Map<String, Optional<SqlType>> storedColumns(String table);

    /** Liquibase's class for the engine. It names a table as {@link SqlDialect#quoteTable(String)} does. */
    protected abstract Database liquibaseDatabase();

    /** @param columns those to write, with the types that they are stored as */
    protected abstract BulkWrite bulkWrite(TableDefinition table, List<Column> columns) throws SQLException;

    protected abstract Rows stream(String query, List<SqlType> types);

    /** Changes a column to a type that holds all of its values, and keeps the views on it. */
    protected abstract void widen(String table, Column from, Column to);

    /** As {@link #upsert}, for a stage or a bracketed query that has at most so many rows. */
    protected abstract void merge(TableDefinition table, String stage, long rows);

    /** Deletes the rows whose keys a bracketed query has. */
    protected void remove(TableDefinition table, String keys) {
        new TableRows(session, sql).deleteMatching(table, keys);
    }

    protected abstract UsersObjects usersObjects();

    /** As {@link #replace}. */
    protected abstract void refill(TableDefinition table, String query);

    /** As {@link #view}. */
    protected abstract void defineView(String name, String query);

    protected abstract List<NameLimit> nameLimits();

    /** The schema that a bare name means. */
    protected abstract String defaultSchema();

    protected abstract boolean hasSchema(String schema);

    protected void createSchema(String schema) {
        session.execute("create schema " + sql.quote(schema));
    }

    /** Runs the changelog. The lock is held, and no transaction is open. */
    protected void upgrade(Formats formats, int storedFormat) {
        Changelog.apply(session, sql, formats, storedFormat, exists(Changelog.TABLE), this::liquibaseDatabase);
    }

    /** Runs statements that must wait for a table's readers, perhaps several times. */
    protected void takingLocks(Runnable statements) {
        statements.run();
    }

    protected void beforeTransaction() {}

    /** The last step of each transaction's work, also of one that joins {@link #atomically}. */
    protected void beforeCommit() {}

    /** Called once the session's transaction has ended. */
    protected void afterTransaction(boolean committed) {}

    protected String stageName(int number) {
        return "hindsight_stage_" + number;
    }

    protected void createStage(String name, List<Column> columns) {
        session.execute("create temporary table " + sql.quote(name) + " " + sql.declarations(columns));
    }

    /** Gives the number of rows. */
    protected long createStage(String name, String query) {
        return session.execute("create temporary table " + sql.quote(name) + " as " + query);
    }

    protected void stageFilled(String name) {}

    protected void createTable(TableDefinition table) {
        session.execute("create table " + sql.quoteTable(table.name()) + " " + sql.declarations(table.columns()));
    }

    protected void addColumn(String table, Column column) {
        session.execute("alter table " + sql.quoteTable(table) + " add " + sql.declaration(column));
    }

    /** The last step of opening; see {@link Formats#checkAndUpgrade}. It closes the warehouse if it fails. */
    public final Warehouse checkAndUpgrade(Formats formats) {
        try {
            int stored = storedFormat();
            lacking = formats.checkAndUpgrade(session.place(), stored, writable, () -> upgrade(formats, stored));
            return this;
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private int storedFormat() {
        String table = FixedTables.FORMAT.name();
        return exists(table)
                ? Integer.parseInt(session.column("select coalesce(max(version), 0) from " + sql.quoteTable(table))
                        .get(0))
                : 0;
    }

    @Override
    public final Dialect dialect() {
        return sql;
    }

    @Override
    public final <T> T transaction(Supplier<T> work) {
        return joined(() -> {
            T result;
            writing = true;
            try {
                result = work.get();
            } finally {
                writing = false;
                // Rows that a driver still holds would be committed on their own after a rollback.
                closeWriter();
            }
            beforeCommit();
            return result;
        });
    }

    @Override
    public void atomically(Runnable work) {
        joined(() -> {
            work.run();
            return true;
        });
    }

    /** Runs work in the session's open transaction, or else in one of its own. */
    private <T> T joined(Supplier<T> work) {
        requireWritable();
        if (writing) {
            throw new IllegalStateException("Transactions do not nest");
        }
        if (session.inTransaction()) {
            return parts.run(work);
        }
        beforeTransaction();
        boolean committed = false;
        try {
            T result = session.transaction(() -> parts.run(work));
            committed = true;
            return result;
        } finally {
            parts = new Parts();
            afterTransaction(committed);
        }
    }

    private void closeWriter() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
    }

    protected final void requireWritable() {
        if (!writable) {
            throw new IllegalStateException("The warehouse is open for reading");
        }
    }

    private void requireTransaction() {
        if (!writing) {
            throw new IllegalStateException("A write needs a transaction");
        }
        requireNoWriter();
    }

    private void requireNoWriter() {
        if (writer != null && !writer.isClosed()) {
            throw new IllegalStateException("A bulk write is still open");
        }
    }

    @Override
    public final boolean has(TableDefinition fixed) {
        return !lacking.contains(fixed);
    }

    @Override
    public final List<@Nullable Object[]> read(TableDefinition fixed) {
        requireNoWriter();
        if (!has(fixed)) {
            return List.of();
        }
        List<@Nullable Object[]> all = new ArrayList<>();
        String query = "select " + sql.columnList(fixed.columns()) + " from " + sql.quoteTable(fixed.name());
        try (Rows rows = stream(query, fixed.types())) {
            for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                all.add(row);
            }
        }
        return all;
    }

    @Override
    public final void put(TableDefinition fixed, List<@Nullable Object[]> rows) {
        requireTransaction();
        FixedRows.put(session, sql, fixed, rows);
    }

    @Override
    public final void delete(TableDefinition fixed, String key) {
        requireTransaction();
        FixedRows.delete(session, sql, fixed, key);
    }

    @Override
    public void drop(List<String> relations) {
        transaction(() -> {
            List<String> statements = new ArrayList<>();
            relations.stream()
                    .filter(this::exists)
                    .forEach(name ->
                            statements.add(0, (isView(name) ? "drop view " : "drop table ") + sql.quoteTable(name)));
            takingLocks(() -> statements.forEach(session::execute));
            return true;
        });
    }

    @Override
    public final Alterations alterations(TableDefinition table) {
        return fitOf(table).alterations();
    }

    private ColumnFit fitOf(TableDefinition table) {
        return new ColumnFit(session, sql, table, storedColumns(table.name()));
    }

    /** For an engine that answers a bare count from the sizes of its blocks. */
    @Override
    public String removalMark(String table, long rows) {
        return Warehouse.countMark(
                Long.parseLong(session.column("select count(*) from " + sql.quoteTable(table))
                        .get(0)),
                rows);
    }

    @Override
    public void define(TableDefinition table) {
        requireTransaction();
        makeRoomFor(table.name(), Sql.names(table.columns()));
        ColumnFit fit = fitOf(table);
        if (fit.stored().isEmpty()) {
            createTable(table);
        } else {
            fit.complete(column -> addColumn(table.name(), column), (from, to) -> widen(table.name(), from, to));
        }
    }

    /** Asks before creating a schema: even with IF NOT EXISTS that takes a right which the user may lack. */
    private void makeRoomFor(String name, List<String> columns) {
        NameLimit.check(session.place(), nameLimits(), name, columns);
        String schema = QualifiedName.of(name).schema();
        if (schema == null || hasSchema(schema)) {
            return;
        }
        try {
            createSchema(schema);
        } catch (Failure refused) {
            if (refused.status() != ExitStatus.BAD_INPUT) {
                throw refused;
            }
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    "The schema " + schema + " is missing, and could not be created for " + name
                            + ". Have it created, and let this user make tables and views in it. "
                            + refused.getMessage(),
                    refused);
        }
    }

    @Override
    public final RowWriter append(TableDefinition table) {
        requireTransaction();
        return openWriter(table, fitOf(table).asStored());
    }

    private GuardedWriter openWriter(TableDefinition table, List<Column> columns) {
        BulkWrite bulk = session.call(unused -> bulkWrite(table, columns));
        writer = new GuardedWriter(session, bulk, columns.size());
        return writer;
    }

    @Override
    public final void upsert(TableDefinition table, Stage rows) {
        requireTransaction();
        if (rows.size() > 0) {
            merge(table, sql.quote(rows.table().getName()), rows.size());
        }
    }

    @Override
    public final void upsertAndRemove(TableDefinition table, Stage rows) {
        requireTransaction();
        if (rows.size() > 0) {
            String flagged = "(select * from " + sql.quote(rows.table().getName()) + " where " + sql.quote(GONE);
            remove(table, flagged + " = 1)");
            merge(table, flagged + " = 0)", rows.size());
        }
    }

    @Override
    public final List<Reference> referencesTo(String table) {
        return usersObjects().referencesTo(table);
    }

    @Override
    public final List<String> obstaclesToReplacing(TableDefinition table) {
        return usersObjects().obstaclesToReplacing(table);
    }

    @Override
    public final Optional<ForeignTable> columnsOf(String name) {
        List<QualifiedName> all = usersObjects().tables().stream()
                .map(table -> new QualifiedName(table.get(0), table.get(1)))
                .toList();
        return ForeignTable.meant(name, defaultSchema(), all)
                .map(QualifiedName::toString)
                .map(stored -> new ForeignTable(stored, usersObjects().readings(stored)));
    }

    @Override
    public final void replace(TableDefinition table, Select<?> rows) {
        requireTransaction();
        makeRoomFor(table.name(), Sql.names(table.columns()));
        refill(table, sql.render(rows));
    }

    @Override
    public final void view(String name, Select<?> query) {
        requireTransaction();
        makeRoomFor(name, List.of());
        // DuckDB and SQL Server would look for a bare name in the view's own schema first.
        defineView(
                name, QualifiedName.of(name).schema() == null ? sql.render(query) : sql.render(query, defaultSchema()));
    }

    @Override
    public final Stage stage(Select<?> query) {
        requireNoWriter();
        String name = stageName(++stages);
        long size = createStage(name, sql.render(query));
        stageFilled(name);
        return new TemporaryTable(session, sql, name, size);
    }

    @Override
    public final Stage stage(List<Column> columns, Consumer<Consumer<@Nullable Object[]>> filler) {
        requireNoWriter();
        String name = stageName(++stages);
        createStage(name, columns);
        TableDefinition table = new TableDefinition(name, TableDefinition.Role.STAGE, columns, List.of(), List.of());
        long size;
        try (GuardedWriter rows = openWriter(table, columns)) {
            filler.accept(rows::write);
            rows.finish();
            size = rows.count();
        } catch (RuntimeException e) {
            new TemporaryTable(session, sql, name, 0).close();
            throw e;
        }
        stageFilled(name);
        return new TemporaryTable(session, sql, name, size);
    }

    @Override
    public Rows query(Select<?> query, List<SqlType> types) {
        requireNoWriter();
        return stream(sql.render(query), types);
    }

    @Override
    public void close() {
        closeWriter();
        session.close();
    }
}
