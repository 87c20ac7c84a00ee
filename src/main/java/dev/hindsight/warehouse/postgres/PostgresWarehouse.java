package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.NameLimit.Part;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.JdbcRows;
import dev.hindsight.warehouse.jdbc.JdbcWarehouse;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.TableRows;
import dev.hindsight.warehouse.jdbc.UsersObjects;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import liquibase.database.Database;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** A warehouse in one schema, the only one on the session's search path. A reader is one transaction, and so sees one snapshot. */
final class PostgresWarehouse extends JdbcWarehouse {
    private static final PostgresDialect SQL = new PostgresDialect();
    /** About how much of a result is held at once. */
    private static final int FETCH_BYTES = 64 << 20;

    private static final int LARGE_VALUE_BYTES = 1 << 20;
    private static final int FEWEST_FETCHED = 32;
    private static final int MOST_FETCHED = 10_000;

    private static final List<NameLimit> NAME_LIMITS = List.of(
            PostgresSchema.RESERVED,
            NameLimit.of(
                    "^(xmin|xmax|cmin|cmax|ctid|tableoid)$",
                    "PostgreSQL gives every table one of that name",
                    Part.COLUMN));

    private final Session session;
    private final Reporter reporter;
    private final PostgresIndexes indexes;
    private final PostgresViews views;
    private final PostgresColumns columns;
    private final Upsert upsert;
    private final Refill refill;

    /** COPY can freeze the rows of a table that this transaction made, so that their first reader need not write them all again. */
    private @Nullable String justMade;
    /** Once {@link #define} has widened a column, the foreign keys that were dropped for it. */
    private @Nullable List<ForeignKey> widenedUnder;

    private PostgresWarehouse(WarehouseSettings settings, Session session, boolean writable, Reporter reporter) {
        super(session, SQL, writable);
        this.session = session;
        this.reporter = reporter;
        indexes = new PostgresIndexes(session, SQL);
        views = new PostgresViews(session, SQL);
        columns = new PostgresColumns(session, SQL, views);
        upsert = new Upsert(session, SQL, indexes);
        refill = new Refill(session, SQL, indexes, columns, upsert, () -> PostgresLogin.connect(settings, true));
    }

    static Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        Session session = PostgresLogin.connect(settings, writable);
        try {
            if (settings.schema() != null) {
                PostgresSchema.enter(session, settings.schema(), writable);
            }
            if (writable) {
                AdvisoryLocks.enterAsWriter(session);
            } else {
                AdvisoryLocks.enterAsReader(session);
            }
            session.call(connection -> {
                connection.setTransactionIsolation(
                        writable ? Connection.TRANSACTION_READ_COMMITTED : Connection.TRANSACTION_REPEATABLE_READ);
                connection.setAutoCommit(writable);
                return true;
            });
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
        return new PostgresWarehouse(settings, session, writable, reporter).checkAndUpgrade(formats);
    }

    @Override
    protected Database liquibaseDatabase() {
        return new PostgresChangelogDatabase();
    }

    @Override
    public boolean exists(String name) {
        return !session.rows("select 1 from pg_class where oid = " + SQL.oid(name))
                .isEmpty();
    }

    @Override
    protected List<NameLimit> nameLimits() {
        return NAME_LIMITS;
    }

    @Override
    protected String defaultSchema() {
        return session.column("select current_schema()").get(0);
    }

    @Override
    protected boolean hasSchema(String schema) {
        return PostgresSchema.exists(session, schema);
    }

    @Override
    protected void createSchema(String schema) {
        if (session.column("select current_user").contains(schema)) {
            throw Failure.badInput(
                    "A schema with the user's name leads the usual search_path, so later commands would look"
                            + " for the warehouse there. First name " + defaultSchema()
                            + " as warehouse.schema, or as currentSchema in warehouse.url.");
        }
        super.createSchema(schema);
    }

    /**
     * A truncation gives the table another file, and the statistics count deleted rows. They may be lost at a restart or
     * reset, and with {@code track_counts} off there are none, so then the mark always moves. Our own deletes are
     * taken off, with those that this session has yet to report.
     */
    @Override
    public String removalMark(String table, long rows) {
        return session.column("select concat_ws(' ', pg_relation_filenode(t), pg_stat_get_tuples_deleted(t)"
                        + " + pg_stat_get_xact_tuples_deleted(t) - " + indexes.removed(table) + ","
                        + " pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time(),"
                        + " (select stats_reset from pg_stat_database where datname = current_database()),"
                        + " case current_setting('track_counts') when 'off' then clock_timestamp() end)"
                        + " from " + SQL.oid(table) + " as t")
                .get(0);
    }

    @Override
    protected Map<String, Optional<SqlType>> storedColumns(String table) {
        return columns.stored(table);
    }

    @Override
    protected void createTable(TableDefinition table) {
        super.createTable(table);
        justMade = table.name();
    }

    @Override
    protected BulkWrite bulkWrite(TableDefinition table, List<Column> columns) throws SQLException {
        CopyIn copy = session.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("copy " + SQL.quoteTable(table.name()) + " (" + SQL.columnList(columns)
                        + ") from stdin (format binary, freeze " + table.name().equals(justMade) + ")");
        return new CopyWrite(copy, columns, rows -> {
            if (table.role() != TableDefinition.Role.STAGE && table.role() != TableDefinition.Role.FIXED) {
                indexes.wrote(table, rows);
            }
        });
    }

    /** Other queries sort to group, since a hash table that outgrows its memory can take a hundred times as long. This one stays small. */
    @Override
    public Stage summary(Select<?> query) {
        Object hashes = first(DSL.select(DSL.field("current_setting('enable_hashagg')")), List.of(SqlType.TEXT))
                .orElseThrow()[0];
        session.execute("set enable_hashagg = on");
        try {
            return stage(query);
        } finally {
            session.execute("set enable_hashagg = " + hashes);
        }
    }

    /** The driver streams only inside a transaction. */
    @Override
    protected Rows stream(String query, List<SqlType> types) {
        // The server refuses to freeze beside a cursor.
        justMade = null;
        boolean ownTransaction = session.call(Connection::getAutoCommit);
        if (ownTransaction) {
            setAutoCommit(false);
        }
        return JdbcRows.open(
                session,
                query,
                fetchSize(types),
                types.stream().map(JdbcRows::reader).toList(),
                () -> {
                    if (ownTransaction) {
                        setAutoCommit(true);
                    }
                });
    }

    @Override
    public Cursor scan(Select<?> query, List<SqlType> types) {
        return CopyRead.open(session, SQL, SQL.render(query), types);
    }

    private void setAutoCommit(boolean on) {
        session.call(connection -> {
            // On a connection that was cut, the first error is the one to report.
            if (!on || !connection.isClosed()) {
                connection.setAutoCommit(on);
            }
            return on;
        });
    }

    private static int fetchSize(List<SqlType> types) {
        long rowBytes = types.stream()
                .mapToLong(type -> type.isLargeObject() || type.kind() == SqlType.Kind.UNTYPED
                        ? LARGE_VALUE_BYTES
                        : 64 + 3L * type.size())
                .sum();
        return (int) Math.max(FEWEST_FETCHED, Math.min(MOST_FETCHED, FETCH_BYTES / Math.max(1, rowBytes)));
    }

    /** Nothing else gathers a temporary table's statistics. */
    @Override
    protected void stageFilled(String name) {
        session.execute("analyze " + SQL.quote(name));
    }

    /** A change of type rewrites the table, so its rows are then written once more, frozen. */
    @Override
    public void define(TableDefinition table) {
        super.define(table);
        if (widenedUnder != null) {
            try (FrozenCopy rows = new FrozenCopy(session)) {
                rows.read(SQL.quoteTable(table.name()));
                refill.frozen(table, rows, "", widenedUnder);
            }
            widenedUnder = null;
        }
    }

    @Override
    protected void widen(String table, Column from, Column to) {
        List<ForeignKey> references = ForeignKey.to(session, SQL.oid(table));
        columns.lock(table, List.of(to.name()), references);
        widenedUnder = widenedUnder == null ? references : widenedUnder;
        columns.retype(table, to, SQL.render(SQL.convert(DSL.field(DSL.name(to.name())), from.type(), to.type())));
    }

    @Override
    protected void addColumn(String table, Column column) {
        columns.addBesideReaders(table, column);
    }

    @Override
    protected void merge(TableDefinition table, String stage, long rows) {
        upsert.run(table, stage, rows);
    }

    @Override
    protected void remove(TableDefinition table, String keys) {
        indexes.countRemoved(table, new TableRows(session, SQL).deleteMatching(table, keys));
    }

    @Override
    protected void refill(TableDefinition table, String query) {
        refill.run(table, query);
    }

    @Override
    protected void defineView(String name, String query) {
        views.define(name, query);
    }

    @Override
    protected UsersObjects usersObjects() {
        return new PostgresUsersObjects(session, SQL, columns);
    }

    /** The server neither alters nor indexes a table whose deferred checks are still to come. */
    @Override
    public void atomically(Runnable work) {
        super.atomically(() -> {
            session.execute("set constraints all immediate");
            work.run();
        });
    }

    @Override
    protected void beforeCommit() {
        views.restore();
        views.forget();
    }

    @Override
    protected void afterTransaction(boolean committed) {
        indexes.afterTransaction(committed);
        justMade = null;
        widenedUnder = null;
        views.forget();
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
    protected void takingLocks(Runnable statements) {
        PatientLocks.take(session, statements);
    }

    @Override
    public List<String> viewsNeeding(String table, List<String> ourViews, Set<String> columns) {
        return views.needing(table, ourViews, columns);
    }

    @Override
    public void expectSearches(TableDefinition table, List<Field<?>> values) {
        requireWritable();
        indexes.addSearch(table, values.stream().map(SQL::render).toList());
    }

    @Override
    public void expectReadsByKey() {
        indexes.catchUp();
    }

    @Override
    public void purge(TableDefinition table) {
        requireWritable();
        AdvisoryLocks.excludeReaders(session);
        Purge.run(session, reporter, SQL.quoteTable(table.name()));
    }

    @Override
    public void close() {
        try {
            indexes.catchUp();
        } catch (Failure failure) {
            reporter.warn("An index was left for a later load to build. " + failure.getMessage());
        } finally {
            super.close();
        }
    }
}
