package dev.hindsight.warehouse.sqlserver;

import com.microsoft.sqlserver.jdbc.ISQLServerConnection;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.NameLimit.Part;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.JdbcWarehouse;
import dev.hindsight.warehouse.jdbc.TableRows;
import dev.hindsight.warehouse.jdbc.UsersObjects;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import liquibase.database.Database;
import liquibase.database.core.MSSQLDatabase;
import org.jooq.Field;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/** A warehouse in one schema, on SQL Server 2016 or later. */
final class SqlServerWarehouse extends JdbcWarehouse {
    /** What counts, exact values and cancelled queries rest on, whatever the server's "user options" say. */
    private static final String OPTIONS =
            "set ansi_nulls on; set ansi_padding on; set ansi_warnings on; set ansi_null_dflt_on on;"
                    + " set arithabort on; set concat_null_yields_null on; set numeric_roundabort off; set nocount off; set xact_abort off";

    private static final List<NameLimit> NAME_LIMITS = List.of(
            NameLimit.of("(?i)^(sys|information_schema)$", "SQL Server keeps that name for itself", Part.SCHEMA),
            NameLimit.of("^#", "SQL Server would take it for a temporary one", Part.SCHEMA, Part.TABLE),
            NameLimit.of(" $", "SQL Server ignores a space at the end", Part.values()));

    /** Keeps a table from having no column while all the others are replaced. */
    private static final Column PLACEHOLDER = new Column("__replacing", SqlType.BIT);

    private final SqlServerSession session;
    private final SqlServerDialect sql;
    private final Reporter reporter;
    private final DefaultSchema schema;
    private final ApplicationLocks locks;
    private final SqlServerTables tables;
    private final SqlServerViews views;
    private final TableRows tableRows;

    private SqlServerWarehouse(
            SqlServerSession session,
            SqlServerDialect sql,
            boolean writable,
            Reporter reporter,
            DefaultSchema schema,
            ApplicationLocks locks) {
        super(session, sql, writable);
        this.session = session;
        this.sql = sql;
        this.reporter = reporter;
        this.schema = schema;
        this.locks = locks;
        tables = new SqlServerTables(session, sql, schema);
        views = new SqlServerViews(session, sql, tables);
        tableRows = new TableRows(session, sql);
    }

    static Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        NameLimit.checkOwnSchema(NAME_LIMITS, settings.schema());
        return enter(SqlServerSession.connect(settings), settings.schema(), writable, reporter)
                .checkAndUpgrade(formats);
    }

    /** Fails if this login lacks a permission that a load needs. It takes no lock and writes nothing. */
    static void checkRights(WarehouseSettings settings) {
        try (SqlServerSession session = SqlServerSession.connect(settings)) {
            DefaultSchema.checkRights(session, settings.schema());
        }
    }

    /** Sets the session up and takes its lock. With no schema named, the warehouse is in the user's default one. */
    static SqlServerWarehouse enter(
            SqlServerSession session, @Nullable String named, boolean writable, Reporter reporter) {
        try {
            session.execute(OPTIONS);
            DefaultSchema schema = DefaultSchema.enter(session, named, writable);
            if (writable && schema.isBabelfish()) {
                reporter.warn(session.place() + " is Babelfish, which changes some values and refuses some changes of"
                        + " columns. Use it only for trials: see docs/sql-server-warehouse.md.");
            }
            ApplicationLocks locks = new ApplicationLocks(session, schema.id());
            if (writable) {
                locks.enterAsWriter();
            } else if (schema.hasSnapshots()) {
                takeSnapshot(session);
            } else {
                locks.holdOffCommits();
            }
            SqlServerDialect sql = new SqlServerDialect(named == null ? null : schema.name());
            return new SqlServerWarehouse(session, sql, writable, reporter, schema, locks);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** The reader is one transaction, which ends with its connection. */
    private static void takeSnapshot(SqlServerSession session) {
        session.call(connection -> {
            connection.setTransactionIsolation(ISQLServerConnection.TRANSACTION_SNAPSHOT);
            connection.setAutoCommit(false);
            return true;
        });
    }

    @Override
    protected Database liquibaseDatabase() {
        return new MSSQLDatabase() {
            @Override
            public String escapeTableName(String catalog, String schemaName, String table) {
                return sql.quoteTable(table);
            }
        };
    }

    @Override
    public boolean exists(String name) {
        return tables.exists(name);
    }

    @Override
    protected List<NameLimit> nameLimits() {
        return NAME_LIMITS;
    }

    @Override
    protected String defaultSchema() {
        return schema.name();
    }

    @Override
    protected boolean hasSchema(String name) {
        return tables.hasSchema(name);
    }

    /** Babelfish's catalog has only an estimate. */
    @Override
    public String removalMark(String table, long rows) {
        return schema.isBabelfish() ? super.removalMark(table, rows) : Warehouse.countMark(tables.rows(table), rows);
    }

    @Override
    protected Map<String, Optional<SqlType>> storedColumns(String table) {
        return tables.columns(table);
    }

    @Override
    protected BulkWrite bulkWrite(TableDefinition table, List<Column> columns) {
        return new BulkCopyWrite(session, sql, table, columns, !schema.isBabelfish());
    }

    @Override
    public Rows query(Select<?> query, List<SqlType> types) {
        return super.query(SqlServerRows.withOffsetTimesAsText(query, types), types);
    }

    @Override
    protected Rows stream(String query, List<SqlType> types) {
        return new SqlServerRows(session, query, types);
    }

    @Override
    protected String stageName(int number) {
        return "#" + super.stageName(number);
    }

    /** Text would otherwise take the collation of tempdb, and could not be compared with the warehouse's. */
    @Override
    protected void createStage(String name, List<Column> columns) {
        session.execute("create table " + sql.quote(name)
                + columns.stream()
                        .map(column -> sql.declaration(column)
                                + (column.type().family() == SqlType.Family.TEXT ? " collate database_default" : "")
                                + " null")
                        .collect(Collectors.joining(", ", " (", ")")));
    }

    @Override
    protected long createStage(String name, String query) {
        session.execute("select * into " + sql.quote(name) + " from (" + query + ") as s");
        // Not every server reports this statement's count, and a stage that seemed empty would be skipped.
        return Long.parseLong(
                session.column("select count_big(*) from " + sql.quote(name)).get(0));
    }

    @Override
    protected void createTable(TableDefinition table) {
        super.createTable(table);
        tables.cluster(table);
    }

    @Override
    public void define(TableDefinition table) {
        super.define(table);
        tables.indexLookup(table);
    }

    @Override
    protected void widen(String table, Column from, Column to) {
        tables.widen(table, from, to);
        views.widened(table);
    }

    /** Two plain statements, which spare us the faults of MERGE. The writers' lock keeps others from between them. */
    @Override
    protected void merge(TableDefinition table, String stage, long rows) {
        String name = sql.quoteTable(table.name());
        String sameKey = sql.matching("t", "s", table.key());
        String assignments = Sql.names(table.columns()).stream()
                .filter(column -> !table.key().contains(column))
                .map(column -> sql.quote(column) + " = s." + sql.quote(column))
                .collect(Collectors.joining(", "));
        if (!assignments.isEmpty()) {
            session.execute(
                    "update t set " + assignments + " from " + name + " as t join " + stage + " as s on " + sameKey);
        }
        session.execute(tableRows.insertion(table, stage) + " where not exists (select 1 from " + name + " as t where "
                + sameKey + ")");
    }

    @Override
    protected void remove(TableDefinition table, String keys) {
        session.execute("delete t from " + sql.quoteTable(table.name()) + " as t join " + keys + " as s on "
                + sql.matching("t", "s", table.key()));
    }

    /** An index finds a plain column, and no expression. */
    @Override
    public void expectSearches(TableDefinition table, List<Field<?>> values) {
        requireWritable();
        List<String> searched = values.stream().map(sql::render).toList();
        tables.indexSearch(
                table,
                Sql.names(table.columns()).stream()
                        .filter(column -> searched.contains(sql.quote(column)))
                        .toList());
    }

    @Override
    protected UsersObjects usersObjects() {
        return new SqlServerUsersObjects(session, sql, tables, schema);
    }

    /** In place, so that whatever is tied to the table stays tied to it. */
    @Override
    protected void refill(TableDefinition table, String query) {
        Map<String, Optional<SqlType>> stored = storedColumns(table.name());
        List<List<String>> references = tables.references(table.name());
        if (references.isEmpty()) {
            if (stored.isEmpty()) {
                createTable(table);
            } else {
                session.execute("truncate table " + sql.quoteTable(table.name()));
                if (stored.keySet().containsAll(table.key())) {
                    reshape(table, stored);
                } else {
                    reshapeWithNewKey(table, stored);
                }
            }
            session.execute(tableRows.insertion(table, "(" + query + ")"));
        } else {
            reshape(table, stored);
            refillUnder(references, table, query);
        }
        tables.indexLookup(table);
    }

    /** A table that foreign keys point at cannot be emptied, so only the rows that are to go are deleted. */
    private void refillUnder(List<List<String>> references, TableDefinition table, String query) {
        String stage = "#hindsight_refill";
        long rows = createStage(stage, query);
        List<List<String>> acting =
                references.stream().filter(key -> !key.get(2).equals("0")).toList();
        session.execute("delete t" + tableRows.fromRowsNotIn(table, stage, acting, going -> "select top 1 1" + going));
        merge(table, stage, rows);
        session.execute("drop table " + stage);
    }

    private void reshapeWithNewKey(TableDefinition table, Map<String, Optional<SqlType>> stored) {
        tables.uncluster(table.name());
        addColumn(table.name(), PLACEHOLDER);
        reshape(table, stored);
        tables.drop(table.name(), PLACEHOLDER.name());
        tables.cluster(table);
    }

    /** The values of a column that changes are not kept. */
    private void reshape(TableDefinition table, Map<String, Optional<SqlType>> stored) {
        tables.dropFinders(table.name());
        Map<String, Column> missing = new LinkedHashMap<>();
        table.columns().forEach(column -> missing.put(column.name(), column));
        stored.forEach((name, type) -> {
            Column wanted = missing.get(name);
            if (wanted == null
                    || type.isEmpty()
                    || type.get().family() != wanted.type().family()) {
                tables.drop(table.name(), name);
                views.changed(table.name());
                return;
            }
            missing.remove(name);
            if (!sql.typeName(type.get()).equals(sql.typeName(wanted.type()))) {
                session.execute("update " + sql.quoteTable(table.name()) + " set " + sql.quote(name) + " = null");
                tables.alter(table.name(), wanted);
                views.changed(table.name());
            }
        });
        missing.values().forEach(column -> addColumn(table.name(), column));
    }

    @Override
    protected void defineView(String name, String query) {
        views.define(name, query);
    }

    @Override
    protected void beforeTransaction() {
        locks.beforeTransaction();
    }

    @Override
    protected void beforeCommit() {
        views.beforeCommit();
    }

    @Override
    protected void afterTransaction(boolean committed) {
        views.afterTransaction(reporter);
        locks.afterTransaction();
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

    /** Pages keep the bytes of old rows in their free space, and statistics hold samples of values. */
    @Override
    public void purge(TableDefinition table) {
        requireWritable();
        String name = sql.quoteTable(table.name());
        for (String statement : List.of("alter index all on " + name + " rebuild", "update statistics " + name)) {
            try {
                session.execute(statement);
            } catch (Failure failure) {
                reporter.warn("No query shows the old values, but the server's files may hold them until this has run: "
                        + statement + ". " + failure.getMessage());
            }
        }
    }
}
