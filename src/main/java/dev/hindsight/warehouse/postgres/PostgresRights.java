package dev.hindsight.warehouse.postgres;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.Session;
import java.util.List;

/** Whether a login has what a load needs. Since PostgreSQL 15 a new user may not create tables in {@code public}. */
final class PostgresRights {
    private static final String MISSING_GRANTS =
            """
            select format('GRANT CREATE ON SCHEMA %I TO %I;', current_schema(), current_user)
            where not has_schema_privilege(current_schema(), 'CREATE')
            union all
            select format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
            where current_schema() is null and not has_database_privilege(current_database(), 'CREATE')
            union all
            select format('GRANT TEMPORARY ON DATABASE %I TO %I;', current_database(), current_user)
            where not has_database_privilege(current_database(), 'TEMPORARY')""";

    private PostgresRights() {}

    static void check(WarehouseSettings settings) {
        try (Session session = PostgresLogin.connect(settings, false)) {
            if (session.column("show transaction_read_only").contains("on")) {
                throw Failure.badInput(session.place() + " is read-only. Name the primary server in warehouse.url.");
            }
            if (settings.schema() != null && PostgresSchema.exists(session, settings.schema())) {
                PostgresSchema.enter(session, settings.schema(), false);
            }
            List<String> grants = session.column(MISSING_GRANTS);
            if (!grants.isEmpty()) {
                throw Failure.badInput(session.place() + " does not let this user make tables. Have its owner run: "
                        + String.join(" ", grants));
            }
        }
    }
}
