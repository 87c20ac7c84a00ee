package dev.hindsight.warehouse.postgres;

import static dev.hindsight.warehouse.jdbc.StandardDialect.text;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.NameLimit.Part;
import dev.hindsight.warehouse.jdbc.OwnSchema;
import dev.hindsight.warehouse.jdbc.Session;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The schema that {@code warehouse.schema} names. It is the session's whole search path, even while it is missing. */
final class PostgresSchema {
    static final NameLimit RESERVED =
            NameLimit.of("^pg_|^information_schema$", "PostgreSQL keeps that name for itself", Part.SCHEMA);

    private static final NameLimit PLACEHOLDER =
            NameLimit.of("^\\$user$", "in a search path that stands for the user's name", Part.SCHEMA);
    private static final PostgresDialect SQL = new PostgresDialect();

    private PostgresSchema() {}

    /** @param inUrl {@code currentSchema}, in which a name without quotes is in lower case */
    static void check(@Nullable String schema, @Nullable String inUrl) {
        NameLimit.checkOwnSchema(List.of(RESERVED, PLACEHOLDER), schema);
        if (schema != null
                && inUrl != null
                && !inUrl.equals(SQL.quote(schema))
                && !inUrl.toLowerCase(Locale.ROOT).equals(schema)) {
            throw Failure.badInput("warehouse.schema is " + schema + ", and currentSchema in warehouse.url or"
                    + " warehouse.properties names another. Keep only the one that has this source's history.");
        }
    }

    static void enter(Session session, String schema, boolean writable) {
        if (writable && !exists(session, schema)) {
            refuseToHideAnother(session, schema);
        }
        OwnSchema.findOrCreate(session, SQL.quote(schema), writable, "CREATE on the database", () -> Optional.of(schema)
                .filter(name -> exists(session, name)));
        if (session.column("select current_schema()").get(0).isEmpty()) {
            throw Failure.badInput(session.place() + " is closed to this user. Have its owner run: "
                    + session.column("select format('GRANT USAGE ON SCHEMA %I TO %I;', " + text(schema)
                                    + ", current_user)")
                            .get(0));
        }
    }

    static boolean exists(Session session, String schema) {
        return !session.rows("select 1 from pg_namespace where nspname = " + text(schema))
                .isEmpty();
    }

    private static void refuseToHideAnother(Session session, String schema) {
        if (!session.rows("select 1 from pg_tables where schemaname = 'public' and tablename = "
                        + text(FixedTables.FORMAT.name()) + " and current_user = " + text(schema))
                .isEmpty()) {
            throw Failure.badInput("warehouse.schema: a schema with the user's name leads the usual search_path, so it"
                    + " would be taken for the warehouse that is in public. Choose another name. Or give that"
                    + " warehouse's configuration schema: public, and then create " + schema + " yourself.");
        }
    }
}
