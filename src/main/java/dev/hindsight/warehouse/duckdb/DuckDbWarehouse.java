package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.DirectParquet;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.ManySessions;
import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.JdbcWarehouse;
import dev.hindsight.warehouse.jdbc.OwnSchema;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import dev.hindsight.warehouse.jdbc.TableRows;
import dev.hindsight.warehouse.jdbc.UsersObjects;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import liquibase.database.Database;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBPreparedStatement;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A warehouse in one DuckDB file. It has no index: the engine skips blocks by their ranges, and joins by hash. */
final class DuckDbWarehouse extends JdbcWarehouse implements ManySessions {
    private final DuckDbDialect sql;
    private final DuckDbFile file;
    private final DuckDbSession session;
    private final DuckDbViews views;
    private final TableRows tableRows;
    private final DuckDbCatalog catalog;
    private final DuckDbThreads threads;
    private final SoundTables sound;
    private final boolean writable;

    /** The warehouse that holds the file, if this is {@link #anotherSession} of it. */
    private final @Nullable DuckDbWarehouse origin;

    /** The tables from which the open transaction has deleted rows. */
    private final Set<String> deletedFrom = new HashSet<>();

    private boolean purged;

    private DuckDbWarehouse(
            DuckDbFile file,
            DuckDbSession session,
            DuckDbDialect sql,
            boolean writable,
            @Nullable DuckDbWarehouse origin) {
        super(session, sql, writable);
        this.sql = sql;
        this.file = file;
        this.session = session;
        this.origin = origin;
        this.writable = writable;
        views = new DuckDbViews(session, sql);
        catalog = new DuckDbCatalog(session, sql);
        threads = new DuckDbThreads(session);
        tableRows = new TableRows(session, sql);
        sound = origin == null ? new SoundTables(file) : origin.sound;
    }

    static void loadDriver() {
        NativeLibraries.loadEngine();
        // Each starts many classes, which the first query would otherwise wait for.
        new DuckDBDriver().getMajorVersion();
        new DuckDbDialect().render(DSL.select(Sql.ONE));
    }

    static Warehouse open(
            WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter, Duration writerTimeout) {
        DuckDbFile file = DuckDbFile.claim(settings, writable);
        try {
            if (writable && Files.exists(file.purgeMark())) {
                reporter.warn(
                        file.place()
                                + " was not written anew after an erasure, so its unused blocks may hold the values until an erase has finished.");
            }
            DuckDbSession session = file.connect(writerTimeout, reporter);
            DuckDbDialect sql = new DuckDbDialect(enterSchema(session, settings.schema(), writable));
            DuckDbWarehouse warehouse = new DuckDbWarehouse(file, session, sql, writable, null);
            if (writable) {
                warehouse.sound.read();
            }
            return warehouse.checkAndUpgrade(formats);
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    /** Gives the schema's stored name, and closes the session if it fails. */
    private static @Nullable String enterSchema(Session session, @Nullable String schema, boolean writable) {
        if (schema == null) {
            return null;
        }
        try {
            NameLimit.checkOwnSchema(DuckDbNames.limits(session.call(Connection::getCatalog)), schema);
            return OwnSchema.findOrCreate(
                    session,
                    new DuckDbDialect().quote(schema),
                    writable,
                    "the right to write the file",
                    () -> DuckDbNames.storedSchema(session, schema));
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public int usefulSessions() {
        return threads.all();
    }

    @Override
    public Warehouse anotherSession() {

        DuckDbWarehouse another = new DuckDbWarehouse(file, session.another(), sql, writable, this);
        another.catalog.copy(catalog);
        threads.sessionOpens();
        return another;
    }

    @Override
    protected Database liquibaseDatabase() {
        return new DuckDbDatabase(sql);
    }

    @Override
    protected void upgrade(Formats formats, int storedFormat) {
        super.upgrade(formats, storedFormat);
        catalog.forget();
    }

    @Override
    public boolean exists(String name) {
        return catalog.has(name);
    }

    @Override
    public boolean isSound(String table, BooleanSupplier check) {
        return sound.isSound(sql.fullName(table).toString(), check);
    }

    @Override
    protected List<NameLimit> nameLimits() {
        return DuckDbNames.limits(session.call(Connection::getCatalog));
    }

    @Override
    protected String defaultSchema() {
        return sql.ownSchema();
    }

    @Override
    protected boolean hasSchema(String schema) {
        return DuckDbNames.storedSchema(session, schema).isPresent();
    }

    @Override
    protected Map<String, Optional<SqlType>> storedColumns(String table) {
        return catalog.columnsOf(table);
    }

    @Override
    protected void createTable(TableDefinition table) {
        session.execute("create table " + sql.quoteTable(table.name())
                + table.columns().stream()
                        .map(column -> sql.declaration(column) + compression(column.type()))
                        .collect(Collectors.joining(", ", " (", ")")));
        catalog.changed(table.name());
    }

    /** Fixed bytes longer than an LSN are a salt or a hash, and trying to compress them only takes time. */
    private static String compression(SqlType type) {
        return type.kind() == SqlType.Kind.BINARY && type.size() > SqlType.LSN.size()
                ? " using compression uncompressed"
                : "";
    }

    @Override
    protected BulkWrite bulkWrite(TableDefinition table, List<Column> columns) throws SQLException {
        DuckDBConnection connection = session.connection().unwrap(DuckDBConnection.class);
        boolean isStage = table.role() == TableDefinition.Role.STAGE;
        return new AppenderWrite(
                connection,
                isStage ? "temp" : connection.getCatalog(),
                isStage ? QualifiedName.of(table.name()) : sql.fullName(table.name()),
                isStage
                        ? Sql.names(columns)
                        : List.copyOf(catalog.columnsOf(table.name()).keySet()),
                columns);
    }

    @Override
    protected Rows stream(String query, List<SqlType> types) {
        return ChunkRows.open(session, sql, query, types);
    }

    @Override
    public Optional<DirectParquet> directParquet() {
        return DuckDbDirectParquet.of(session, sql);
    }

    /** The engine answers with the number of rows, which the driver passes on only as a result in chunks. */
    @Override
    protected long createStage(String name, String query) {
        return session.call(connection -> {
            try (DuckDBPreparedStatement create = connection
                            .unwrap(DuckDBConnection.class)
                            .prepare("create temporary table " + sql.quote(name) + " as " + query);
                    DuckDBChunkedResult count = create.query()) {
                count.nextChunk();
                return count.chunk().vector(0).getLong(0);
            }
        });
    }

    @Override
    protected void widen(String table, Column from, Column to) {
        allowAltering(table);
        session.execute("alter table " + sql.quoteTable(table) + " alter " + sql.quote(to.name()) + " type "
                + sql.typeName(to.type()) + " using "
                + sql.render(sql.convert(DSL.field(DSL.name(to.name())), from.type(), to.type())));
        catalog.changed(table);
    }

    @Override
    protected void addColumn(String table, Column column) {
        allowAltering(table);
        super.addColumn(table, column);
        catalog.changed(table);
    }

    /** DuckDB refuses the commit if a table was altered after rows were deleted from it, so such a table is made again. */
    private void allowAltering(String table) {
        if (!deletedFrom.remove(table)) {
            return;
        }
        QualifiedName name = QualifiedName.of(table);
        String ofTable = " where database_name = current_database() and lower(schema_name) = lower("
                + StandardDialect.text(name.schemaOr(defaultSchema())) + ") and lower(table_name) = lower("
                + StandardDialect.text(name.table()) + ")";
        List<String> statements = new ArrayList<>(session.column("select sql from duckdb_tables()" + ofTable));
        statements.addAll(session.column("select sql from duckdb_indexes()" + ofTable));
        session.execute("create temporary table hindsight_remade as from " + sql.quoteTable(table));
        session.execute("drop table " + sql.quoteTable(table));
        statements.forEach(session::execute);
        session.execute("insert into " + sql.quoteTable(table) + " from hindsight_remade");
        session.execute("drop table hindsight_remade");
    }

    /** An update would have the checkpoint rewrite every block that it touched; a delete only marks rows. */
    @Override
    protected void merge(TableDefinition table, String stage, long rows) {
        deletedFrom.add(table.name());
        remove(table, stage);
        session.execute(tableRows.insertion(table, stage));
    }

    @Override
    protected void refill(TableDefinition table, String query) {
        views.watch(table.name());
        session.execute("drop table if exists " + sql.quoteTable(table.name()));
        createTable(table);
        session.execute(tableRows.insertion(table, "(" + query + ")"));
    }

    @Override
    protected void defineView(String name, String query) {
        views.define(name, query);
        catalog.changed(name);
    }

    @Override
    public void drop(List<String> relations) {
        sound.forget();
        super.drop(relations);
        catalog.forget();
    }

    @Override
    public boolean isView(String name) {
        return views.exists(name);
    }

    @Override
    public List<String> viewsOn(List<String> relations) {
        return views.on(relations);
    }

    @Override
    public List<String> viewsNeeding(String table, List<String> ourViews, Set<String> columns) {
        return views.needing(table, ourViews, columns);
    }

    @Override
    protected UsersObjects usersObjects() {
        return new DuckDbUsersObjects(session, sql);
    }

    @Override
    protected void beforeCommit() {
        views.requireWorking();
    }

    @Override
    protected void afterTransaction(boolean committed) {
        if (!committed) {
            catalog.forget();
        }
        deletedFrom.clear();
        views.forget();
    }

    /** DuckDB overwrites nothing that it frees, so the whole file is written anew, once, as it is closed. */
    @Override
    public void purge(TableDefinition table) {
        requireWritable();
        try {
            Files.write(file.purgeMark(), new byte[0]);
        } catch (IOException e) {
            throw Failure.of(new UncheckedIOException(e));
        }
        purged = true;
    }

    private void closeIntoCopy() {
        try (FileCopy copy = new FileCopy(file)) {
            copy.writeFrom(session, sql);
            super.close();
            copy.moveIn();
            Files.delete(file.purgeMark());
        } catch (IOException | Failure e) {
            throw Failure.tryAgain(
                    session.place() + " could not be written anew, so its unused blocks may still hold erased"
                            + " values. No query shows them. Erase again once this is fixed: " + e.getMessage(),
                    e);
        }
    }

    @Override
    public void close() {
        try {
            if (purged) {
                purged = false;
                closeIntoCopy();
            } else if (writable && origin == null) {
                sound.write(session);
            }
        } finally {
            super.close();
            if (origin == null) {
                file.close();
            } else {
                origin.catalog.follow(catalog);
                origin.threads.sessionClosed();
            }
        }
    }
}
