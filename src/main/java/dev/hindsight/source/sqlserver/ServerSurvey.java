package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.TableName;
import dev.hindsight.source.DatabaseFacts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code init} and {@code doctor} ask a server beyond its changes. An empty answer means that the server would not say. */
public final class ServerSurvey {
    private static final String DOING = "check the prerequisites";
    private static final int SERVICE_RUNNING = 4;

    /** In Turkish and Azeri, i and I are different letters even where case is ignored. */
    private static final Pattern IGNORES_CASE = Pattern.compile("(?i)(?!Turkish|Azeri).*_CI(_.*)?");

    private final Queries queries;

    /** Who is connected, and to what. {@code broadRole} names a role that the login is in and that may write. */
    public record Login(String database, String login, String user, @Nullable String broadRole) {}

    /** @param serviceObjective an Azure SQL Database's tier */
    public record Edition(int engine, String name, String version, @Nullable String serviceObjective) {}

    /** The server's local time and UTC, read together. */
    public record Clock(LocalDateTime local, LocalDateTime utc) {}

    /** A column of a source table, and its collation. */
    public record Collated(String column, String collation) {}

    public record Job(String type, boolean continuous) {}

    public record CaptureError(LocalDateTime time, int number, String message) {}

    ServerSurvey(Queries queries) {
        this.queries = queries;
    }

    /** Fails if there is no connection. */
    public Login login() {
        return queries.list(
                        DOING,
                        "SELECT DB_NAME(), SUSER_SNAME(), USER_NAME(), CASE WHEN IS_SRVROLEMEMBER('sysadmin') = 1 THEN 'sysadmin'"
                                + " WHEN IS_MEMBER('db_owner') = 1 THEN 'db_owner' WHEN IS_MEMBER('db_datawriter') = 1 THEN 'db_datawriter' END",
                        row -> new Login(row.getString(1), row.getString(2), row.getString(3), row.getString(4)))
                .get(0);
    }

    public Optional<Edition> edition() {
        return first(
                "SELECT CAST(SERVERPROPERTY('EngineEdition') AS int), CAST(SERVERPROPERTY('Edition') AS nvarchar(128)),"
                        + " CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128)), CAST(DATABASEPROPERTYEX(DB_NAME(), 'ServiceObjective') AS nvarchar(128))",
                row -> new Edition(row.getInt(1), row.getString(2), row.getString(3), row.getString(4)));
    }

    /** RDS keeps a database of its own on every instance. */
    public boolean isAmazonRds() {
        return first("SELECT DB_ID('rdsadmin')", row -> row.getInt(1) != 0).orElse(false);
    }

    public boolean captureMayBeHeldBack() {
        return LogCopies.mayHoldCaptureBack(queries);
    }

    public Clock clock() {
        return queries.list(DOING, "SELECT GETDATE(), GETUTCDATE()", row -> new Clock(time(row, 1), time(row, 2)))
                .get(0);
    }

    /** The zone and the retention can be known before CDC is on. */
    public DatabaseFacts facts() {
        return new DatabaseProbe(queries).read();
    }

    public Optional<Boolean> isCdcEnabled() {
        return first("SELECT is_cdc_enabled FROM sys.databases WHERE name = DB_NAME()", row -> row.getBoolean(1));
    }

    /** Empty also if there is no such table, which looks the same as one that the login has no right to. */
    public Optional<Boolean> isTracked(TableName table) {
        return first(
                "SELECT t.is_tracked_by_cdc FROM sys.tables t JOIN sys.schemas s ON s.schema_id = t.schema_id WHERE s.name = ? AND t.name = ?",
                row -> row.getBoolean(1),
                table.schema(),
                table.table());
    }

    /** The service's name is translated, and its program's is not. */
    public Optional<Boolean> isAgentRunning() {
        return first(
                "SELECT status FROM sys.dm_server_services WHERE status IS NOT NULL AND (UPPER(filename) LIKE '%SQLAGENT%' OR servicename LIKE 'SQL Server Agent%')",
                row -> row.getInt(1) == SERVICE_RUNNING);
    }

    public Optional<List<Job>> jobs() {
        return Stream.of(
                        "EXEC sys.sp_cdc_help_jobs",
                        "SELECT job_type, continuous FROM cdc.cdc_jobs",
                        "SELECT job_type, continuous FROM msdb.dbo.cdc_jobs WHERE database_id = DB_ID()")
                .flatMap(sql -> queries
                        .ifAnswered(DOING, sql, row -> new Job(row.getString("job_type"), row.getBoolean("continuous")))
                        .stream())
                .findFirst();
    }

    /** When the capture job last finished a scan of the log, in the server's time. */
    public Optional<LocalDateTime> lastScan() {
        return first(
                "SELECT TOP 1 end_time FROM sys.dm_cdc_log_scan_sessions WHERE session_id > 0 AND end_time IS NOT NULL AND error_count = 0"
                        + " ORDER BY end_time DESC",
                row -> time(row, 1));
    }

    /** The newest first. */
    public Optional<List<CaptureError>> captureErrors() {
        return queries.ifAnswered(
                DOING,
                "SELECT TOP 20 entry_time, error_number, error_message FROM sys.dm_cdc_errors ORDER BY entry_time DESC",
                row -> new CaptureError(time(row, 1), row.getInt(2), String.valueOf(row.getString(3))));
    }

    public boolean mayReadChangeTable(CaptureInstance instance) {
        return queries.ifAnswered(DOING, "SELECT TOP 1 1 FROM cdc." + Tsql.quote(instance.name() + "_CT"), row -> true)
                .isPresent();
    }

    /** The table's columns that have a dynamic mask; none if the login may unmask the whole database, or the server is too old to mask. */
    public List<String> maskedColumns(CaptureInstance instance) {
        return queries.ifAnswered(
                        DOING,
                        "SELECT c.name FROM sys.masked_columns m JOIN sys.columns c ON c.object_id = m.object_id AND c.column_id = m.column_id WHERE m.object_id = ? AND m.is_masked = 1"
                                + " AND HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'UNMASK') = 0",
                        row -> row.getString(1),
                        Catalog.tableId(instance))
                .orElse(List.of());
    }

    /** The table's {@code char} and {@code varchar} columns, alias types too, whose code page is not the database's. */
    public List<Collated> inOtherCodePages(CaptureInstance instance) {
        return queries.ifAnswered(
                        DOING,
                        "SELECT name, collation_name FROM sys.columns WHERE object_id = ? AND system_type_id IN (167, 175)"
                                + " AND CAST(COLLATIONPROPERTY(collation_name, 'CodePage') AS int) <> CAST(COLLATIONPROPERTY("
                                + "CAST(DATABASEPROPERTYEX(DB_NAME(), 'Collation') AS nvarchar(128)), 'CodePage') AS int) ORDER BY column_id",
                        row -> new Collated(row.getString(1), row.getString(2)),
                        Catalog.tableId(instance))
                .orElse(List.of());
    }

    /** The table's columns that have a default, or must have had one if they were added to a table with rows. */
    public List<String> filledByDefault(CaptureInstance instance) {
        return queries.ifAnswered(
                        DOING,
                        "SELECT name FROM sys.columns WHERE object_id = ? AND (default_object_id <> 0 OR is_nullable = 0)",
                        row -> row.getString(1),
                        Catalog.tableId(instance))
                .orElse(List.of());
    }

    /** Empty for a heap. */
    public Optional<String> clusteredIndex(CaptureInstance instance) {
        return first(
                "SELECT name FROM sys.indexes WHERE object_id = ? AND index_id = 1",
                row -> row.getString(1),
                Catalog.tableId(instance));
    }

    /** The table's foreign keys, by their first columns. One that refers to a table that the login cannot see is left out. */
    public List<ForeignKey> foreignKeys(TableName table) {
        record Part(long constraint, TableName referenced, ForeignKey.Pair pair) {}
        List<Part> parts = queries.ifAnswered(
                        "read the foreign keys of " + table,
                        "SELECT f.object_id, rs.name, rt.name, c.name, rc.name FROM sys.tables t"
                                + " JOIN sys.schemas s ON s.schema_id = t.schema_id"
                                + " JOIN sys.foreign_keys f ON f.parent_object_id = t.object_id"
                                + " JOIN sys.tables rt ON rt.object_id = f.referenced_object_id"
                                + " JOIN sys.schemas rs ON rs.schema_id = rt.schema_id"
                                + " JOIN sys.foreign_key_columns k ON k.constraint_object_id = f.object_id"
                                + " JOIN sys.columns c ON c.object_id = t.object_id AND c.column_id = k.parent_column_id"
                                + " JOIN sys.columns rc ON rc.object_id = rt.object_id AND rc.column_id = k.referenced_column_id"
                                + " WHERE s.name = ? AND t.name = ? ORDER BY k.constraint_column_id, c.column_id, f.object_id",
                        row -> new Part(
                                row.getLong(1),
                                new TableName(row.getString(2), row.getString(3)),
                                new ForeignKey.Pair(row.getString(4), row.getString(5))),
                        table.schema(),
                        table.table())
                .orElse(List.of());
        return parts.stream()
                .collect(Collectors.groupingBy(Part::constraint, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(ofOne -> new ForeignKey(
                        ofOne.get(0).referenced(),
                        ofOne.stream().map(Part::pair).toList()))
                .toList();
    }

    /** The table's text columns in which two values may differ only in letter case. */
    public List<String> caseSensitiveColumns(TableName table) {
        return queries
                .ifAnswered(
                        "read the collations of " + table,
                        "SELECT c.name, c.collation_name FROM sys.tables t JOIN sys.schemas s ON s.schema_id = t.schema_id"
                                + " JOIN sys.columns c ON c.object_id = t.object_id"
                                + " WHERE s.name = ? AND t.name = ? AND c.collation_name IS NOT NULL",
                        row -> new Collated(row.getString(1), row.getString(2)),
                        table.schema(),
                        table.table())
                .orElse(List.of())
                .stream()
                .filter(text -> !IGNORES_CASE.matcher(text.collation()).matches())
                .map(Collated::column)
                .toList();
    }

    private <T> Optional<T> first(String sql, Queries.RowMapper<T> mapper, Object... parameters) {
        return queries.ifAnswered(DOING, sql, mapper, parameters)
                .flatMap(rows -> rows.stream().findFirst());
    }

    private static LocalDateTime time(ResultSet row, int column) throws SQLException {
        return row.getObject(column, LocalDateTime.class);
    }

    @Override
    public String toString() {
        return queries.toString();
    }
}
