package dev.hindsight.standin;

import static dev.hindsight.standin.Catalog.row;

import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.Name;
import dev.hindsight.standin.sql.ServerError;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The general catalog views and built-in functions, with the columns that are asked for. */
final class SystemObjects {
    private static final int DATABASE_ID = 5;

    private static final Map<String, String> SERVER =
            Map.of("EngineEdition", "3", "Edition", "Developer Edition (64-bit)", "ProductVersion", "16.0.1000.6");

    private SystemObjects() {}

    static void addTo(Catalog catalog) {
        catalog.view(
                "sys.databases",
                "name sysname, database_id int, is_cdc_enabled bit, snapshot_isolation_state tinyint",
                session -> Stream.of(row(
                        StandIn.DATABASE, DATABASE_ID, true, session.server().allowsSnapshotIsolation())));
        catalog.view(
                "sys.database_recovery_status",
                "database_id int, family_guid uniqueidentifier, recovery_fork_guid uniqueidentifier",
                session -> Stream.of(row(DATABASE_ID, session.database().family, session.database().recoveryFork)));
        catalog.view(
                "sys.columns",
                "object_id int, name sysname, column_id int, max_length smallint, precision tinyint,"
                        + " scale tinyint, is_computed bit",
                session -> session.database().tables.values().stream()
                        .filter(table -> session.login().mayUse(table.name))
                        .flatMap(table -> table.columns.stream().map(column -> column(table, column))));
        catalog.view(
                "sys.masked_columns",
                "object_id int, column_id int, is_masked bit",
                session -> session.database().tables.values().stream()
                        .flatMap(table -> table.masked.stream().map(id -> row(table.objectId, id, true))));
        catalog.function("HAS_PERMS_BY_NAME", "int", (session, arguments) -> "UNMASK".equals(arguments.get(2)) ? 0 : 1);
        catalog.function(
                "GETDATE", "datetime", (session, none) -> session.database().log.now());
        catalog.function("GETUTCDATE", "datetime", (session, none) -> session.database()
                .log
                .now());
        catalog.function(
                "USER_NAME", "sysname", (session, none) -> session.login().name());
        catalog.function("IS_MEMBER", "int", (session, role) -> 0);
        catalog.function("IS_SRVROLEMEMBER", "int", (session, role) -> 0);
        catalog.function("SERVERPROPERTY", "sysname", (session, name) -> SERVER.get(String.valueOf(name.get(0))));
        catalog.view(
                "sys.schemas", "schema_id int, name sysname", session -> session.database().tables.keySet().stream()
                        .map(Name::schema)
                        .distinct()
                        .map(name -> row(name.hashCode(), name)));
        catalog.view(
                "sys.tables",
                "schema_id int, name sysname, is_tracked_by_cdc bit",
                session -> session.database().tables.values().stream()
                        .filter(table -> session.login().mayUse(table.name))
                        .map(table -> row(
                                table.name.schema().hashCode(),
                                table.name.object(),
                                !session.database().instancesOf(table).isEmpty())));
        catalog.function("DB_ID", "int", (session, none) -> DATABASE_ID);
        catalog.function("DB_NAME", "sysname", (session, none) -> StandIn.DATABASE);
        catalog.function(
                "SUSER_SNAME", "sysname", (session, none) -> session.login().name());
        catalog.function("CURRENT_TIMEZONE_ID", "sysname", (session, none) -> timeZone(session));
        catalog.function("DATABASEPROPERTYEX", "sysname", (session, arguments) -> {
            String updateability = session.server().isSecondary() ? "READ_ONLY" : "READ_WRITE";
            return "Updateability".equals(arguments.get(1)) ? updateability : null;
        });
    }

    private static List<@Nullable Object> column(SourceTable table, SourceColumn column) {
        DataType type = column.type();
        boolean wide = type.length() > 0 && type.name().matches("n(var)?char");
        return row(
                table.objectId,
                column.name(),
                column.id(),
                wide ? 2 * type.length() : type.length(),
                CdcObjects.precision(type),
                type.scale(),
                column.isComputed());
    }

    private static String timeZone(Session session) {
        String zone = session.server().timeZone();
        if (zone == null) {
            throw new ServerError(195, "'CURRENT_TIMEZONE_ID' is not a recognized built-in function name.");
        }
        return zone;
    }
}
