package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.OwnSchema;
import dev.hindsight.warehouse.jdbc.Session;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The schema that a bare name means, which is {@code warehouse.schema} or else the user's default, and what its database and server can do.
 *
 * @param hasSnapshots whether the database allows snapshot isolation
 */
record DefaultSchema(String database, String name, String id, boolean hasSnapshots, boolean isBabelfish) {
    private static final Set<String> SYSTEM_DATABASES = Set.of("master", "model", "msdb", "tempdb");

    static DefaultSchema enter(Session session, @Nullable String named, boolean writable) {
        DefaultSchema users = ofUser(session, named == null);
        return named == null
                ? users
                : OwnSchema.findOrCreate(
                        session, TsqlText.name(named), writable, "CREATE SCHEMA", () -> users.beside(session, named));
    }

    private Optional<DefaultSchema> beside(Session session, String other) {
        return session.rows("select name, schema_id from sys.schemas where name = " + TsqlText.text(other)).stream()
                .findFirst()
                .map(found -> new DefaultSchema(database, found.get(0), found.get(1), hasSnapshots, isBabelfish));
    }

    private static DefaultSchema ofUser(Session session, boolean required) {
        List<String> facts = session.rows("select db_name(), schema_name(), schema_id(),"
                        + " (select snapshot_isolation_state from sys.databases where name = db_name()), @@version")
                .get(0);
        if (SYSTEM_DATABASES.contains(facts.get(0))) {
            throw Failure.badInput(session.place() + " would be in the system database " + facts.get(0)
                    + ". Add ;databaseName=NAME to warehouse.url.");
        }
        if (required && facts.get(1).isEmpty()) {
            throw Failure.badInput(
                    session.place() + " has no default schema for this user. Set warehouse.schema, or create"
                            + " a schema and name it with ALTER USER ... WITH DEFAULT_SCHEMA.");
        }
        return new DefaultSchema(
                facts.get(0),
                facts.get(1),
                facts.get(2),
                facts.get(3).equals("1"),
                facts.get(4).startsWith("Babelfish"));
    }

    /** Names every grant that a load needs and this user lacks. */
    static void checkRights(Session session, @Nullable String named) {
        DefaultSchema users = ofUser(session, named == null);
        String database = users.database();
        Map<String, String> tests = new LinkedHashMap<>();
        for (String permission : List.of("CREATE TABLE", "CREATE VIEW", "VIEW DEFINITION")) {
            tests.put(permission, has(permission, "DATABASE", TsqlText.name(database)));
        }
        if (named != null && users.beside(session, named).isEmpty()) {
            tests.put("CREATE SCHEMA", has("CREATE SCHEMA", "DATABASE", TsqlText.name(database)));
        } else {
            String schema = TsqlText.name(named == null ? users.name() : named);
            tests.put("CONTROL ON SCHEMA::" + schema, has("CONTROL", "SCHEMA", schema));
        }
        tests.put(
                "SELECT ON sys.sql_expression_dependencies",
                has("SELECT", "OBJECT", "sys.sql_expression_dependencies"));
        Iterator<String> answers = session.rows("select " + String.join(", ", tests.values()))
                .get(0)
                .iterator();
        // NULL is a server that cannot tell.
        List<String> missing = tests.keySet().stream()
                .filter(grant -> answers.next().equals("0"))
                .toList();
        if (!missing.isEmpty()) {
            throw Failure.badInput(session.place() + " lets this user do too little for a load. In " + database
                    + ", grant it " + String.join(", ", missing) + ": see docs/sql-server-warehouse.md.");
        }
    }

    private static String has(String permission, String kind, String securable) {
        return "has_perms_by_name(" + TsqlText.text(securable) + ", N'" + kind + "', N'" + permission + "')";
    }
}
