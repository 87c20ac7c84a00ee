package dev.hindsight.standin;

import static dev.hindsight.standin.Catalog.row;

import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.Name;
import dev.hindsight.standin.sql.ServerError;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The general catalog views and built-in functions, with the columns that are asked for. */
final class SystemObjects {
    private static final int DATABASE_ID = 5;

    private static final Map<String, String> SERVER =
            Map.of("EngineEdition", "3", "Edition", "Developer Edition (64-bit)", "ProductVersion", "16.0.1000.6");

    private static final Map<String, String> AZURE =
            Map.of("EngineEdition", "5", "Edition", "SQL Azure", "ProductVersion", "12.0.2000.8");
    private static final Map<String, Integer> TEXT_TYPE_IDS =
            Map.of("varchar", 167, "char", 175, "nvarchar", 231, "nchar", 239);

    private SystemObjects() {}

    static void addTo(Catalog catalog) {
        catalog.view(
                "sys.databases",
                "name sysname, database_id int, is_cdc_enabled bit, snapshot_isolation_state tinyint,"
                        + " group_database_id uniqueidentifier, is_sync_with_backup bit",
                session -> Stream.of(row(
                        StandIn.DATABASE,
                        DATABASE_ID,
                        hosting(session).isCdcEnabled(),
                        session.server().allowsSnapshotIsolation(),
                        hosting(session).copy() == Hosting.Copy.AVAILABILITY_GROUP ? session.database().family : null,
                        hosting(session).copy() == Hosting.Copy.LOG_BACKUP)));
        catalog.view(
                "sys.database_mirroring",
                "database_id int, mirroring_guid uniqueidentifier",
                session -> Stream.of(row(
                        DATABASE_ID,
                        hosting(session).copy() == Hosting.Copy.MIRROR ? session.database().family : null)));
        catalog.view(
                "sys.indexes",
                "object_id int, index_id int, name sysname, is_unique bit, is_disabled bit, has_filter bit",
                session -> session.database().tables.values().stream()
                        .map(table -> row(
                                table.objectId,
                                table.indexId(),
                                table.clusteredIndex(),
                                !table.key.isEmpty(),
                                false,
                                false)));
        catalog.view(
                "sys.index_columns",
                "object_id int, index_id int, column_id int, key_ordinal tinyint, is_descending_key bit, partition_ordinal tinyint",
                session -> session.database().tables.values().stream().flatMap(table -> table.key.stream()
                        .map(part -> row(
                                table.objectId,
                                table.indexId(),
                                part.id(),
                                table.key.indexOf(part) + 1,
                                table.descending.contains(part.id()),
                                0))));
        catalog.view(
                "sys.database_recovery_status",
                "database_id int, family_guid uniqueidentifier, recovery_fork_guid uniqueidentifier",
                session -> Stream.of(row(DATABASE_ID, session.database().family, session.database().recoveryFork)));
        catalog.view(
                "sys.columns",
                "object_id int, name sysname, column_id int, max_length smallint, precision tinyint,"
                        + " scale tinyint, is_computed bit, is_nullable bit, default_object_id int, system_type_id tinyint,"
                        + " collation_name sysname",
                session -> session.database().tables.values().stream()
                        .filter(table -> session.login().mayUse(table.name))
                        .flatMap(table -> table.columns.stream().map(column -> column(table, column))));
        catalog.view(
                "sys.masked_columns",
                "object_id int, column_id int, is_masked bit",
                session -> session.database().tables.values().stream()
                        .flatMap(table -> table.masked.stream().map(id -> row(table.objectId, id, true))));
        catalog.view(
                "sys.schemas", "schema_id int, name sysname", session -> session.database().tables.keySet().stream()
                        .map(Name::schema)
                        .distinct()
                        .map(name -> row(name.hashCode(), name)));
        catalog.view(
                "sys.tables",
                "object_id int, schema_id int, name sysname, is_tracked_by_cdc bit",
                session -> session.database().tables.values().stream()
                        .filter(table -> session.login().mayUse(table.name))
                        .map(table -> row(
                                table.objectId,
                                table.name.schema().hashCode(),
                                table.name.object(),
                                !session.database().instancesOf(table).isEmpty())));
        addForeignKeys(catalog);
        addFunctions(catalog);
    }

    private static void addFunctions(Catalog catalog) {
        catalog.function("HAS_PERMS_BY_NAME", "int", (session, arguments) -> "UNMASK".equals(arguments.get(2)) ? 0 : 1);
        catalog.function(
                "GETDATE", "datetime", (session, none) -> session.database().log.now());
        catalog.function("GETUTCDATE", "datetime", (session, none) -> session.database()
                .log
                .now());
        catalog.function(
                "USER_NAME", "sysname", (session, none) -> session.login().name());
        // As if all text were Unicode.
        catalog.function(
                "DATALENGTH",
                "bigint",
                (session, value) -> value.get(0) == null
                        ? null
                        : value.get(0) instanceof byte[] bytes
                                ? bytes.length
                                : 2 * String.valueOf(value.get(0)).length());
        catalog.function("IS_MEMBER", "int", (session, role) -> 0);
        catalog.function("IS_SRVROLEMEMBER", "int", (session, role) -> 0);
        catalog.function(
                "SERVERPROPERTY",
                "sysname",
                (session, name) -> (hosting(session).platform() == Hosting.Platform.AZURE_SQL_DATABASE ? AZURE : SERVER)
                        .get(String.valueOf(name.get(0))));
        catalog.function(
                "COLLATIONPROPERTY",
                "int",
                (session, arguments) ->
                        arguments.get(0) instanceof String name ? (Object) Collations.codePage(name) : null);
        catalog.function("DB_ID", "int", (session, name) -> databaseId(session, name.get(0)));
        catalog.function(
                "SUSER_ID",
                "int",
                (session, name) -> session.server().hasLogin(String.valueOf(name.get(0))) ? (Object) 267 : null);
        catalog.function("DB_NAME", "sysname", (session, none) -> StandIn.DATABASE);
        catalog.function(
                "SUSER_SNAME", "sysname", (session, none) -> session.login().name());
        catalog.function("CURRENT_TIMEZONE_ID", "sysname", (session, none) -> timeZone(session));
        catalog.function("DATABASEPROPERTYEX", "sysname", (session, arguments) -> {
            String updateability = session.server().isSecondary() ? "READ_ONLY" : "READ_WRITE";
            return Map.of("Updateability", updateability, "Collation", Collations.OF_DATABASE)
                    .get(String.valueOf(arguments.get(1)));
        });
    }

    private static void addForeignKeys(Catalog catalog) {
        catalog.view(
                "sys.foreign_keys",
                "object_id int, parent_object_id int, referenced_object_id int",
                session -> session.database().tables.values().stream()
                        .filter(table -> session.login().mayUse(table.name))
                        .flatMap(table -> table.foreignKeys.stream()
                                .map(key -> row(key.objectId(), table.objectId, key.referenced()))));
        catalog.view(
                "sys.foreign_key_columns",
                "constraint_object_id int, constraint_column_id int, parent_column_id int, referenced_column_id int",
                session -> session.database().tables.values().stream()
                        .filter(table -> session.login().mayUse(table.name))
                        .flatMap(table -> table.foreignKeys.stream())
                        .flatMap(key -> IntStream.range(0, key.columns().size())
                                .mapToObj(i -> row(
                                        key.objectId(),
                                        i + 1,
                                        key.columns().get(i),
                                        key.referencedColumns().get(i)))));
    }

    private static Hosting hosting(Session session) {
        return session.server().hosting();
    }

    private static @Nullable Object databaseId(Session session, @Nullable Object name) {
        if (name == null || name.equals(StandIn.DATABASE)) {
            return DATABASE_ID;
        }
        return name.equals("rdsadmin") && hosting(session).platform() == Hosting.Platform.AMAZON_RDS
                ? (Object) (DATABASE_ID + 1)
                : null;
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
                column.isComputed(),
                table.isNullable(column),
                table.withDefault.contains(column.id()) ? table.objectId + column.id() : 0,
                TEXT_TYPE_IDS.getOrDefault(type.name(), 0),
                TEXT_TYPE_IDS.containsKey(type.name())
                        ? table.collations.getOrDefault(column.id(), Collations.OF_DATABASE)
                        : null);
    }

    private static String timeZone(Session session) {
        String zone = session.server().timeZone();
        if (zone == null) {
            throw new ServerError(195, "'CURRENT_TIMEZONE_ID' is not a recognized built-in function name.");
        }
        return zone;
    }
}
