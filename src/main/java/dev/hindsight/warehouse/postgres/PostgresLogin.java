package dev.hindsight.warehouse.postgres;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.postgresql.Driver;

/** Connects, and sets the session up. */
final class PostgresLogin {
    /** The driver logs a URL that it cannot parse, password and all. Held, so that the level is kept. */
    private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

    /** What exact values and literals rest on. */
    private static final String REQUIRED =
            """
            set TimeZone = 'UTC';
            set standard_conforming_strings = on;
            set extra_float_digits = 3;
            select set_config('search_path', quote_ident(current_schema()), false)""";

    /** Each gives way to a value set for the connection, the user or the database. */
    private static final String PREFERRED =
            """
            select set_config(name, wanted, false)
            from pg_settings join (values
                ('work_mem', '128MB'), ('maintenance_work_mem', '256MB'), ('temp_buffers', '128MB'),
                ('jit', 'off'), ('enable_hashagg', 'off'), ('random_page_cost', '1.1'), ('cursor_tuple_fraction', '1'),
                ('default_statistics_target', '10'), ('lock_timeout', '60s'),
                ('tcp_keepalives_idle', '60'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '6')
            ) as preferred (name, wanted) using (name)
            where source not in ('client', 'user', 'database', 'database user')""";

    private PostgresLogin() {}

    static PostgresSession connect(WarehouseSettings settings, boolean writable) {
        DRIVER_LOG.setLevel(Level.OFF);
        Properties properties = properties(settings, writable);
        String place = place(settings.url(), properties);
        PostgresSession session;
        try {
            session = new PostgresSession(requireNonNull(new Driver().connect(settings.url(), properties)), place);
        } catch (SQLException e) {
            throw PostgresSession.explain(place, e);
        }
        try {
            prepare(session);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private static Properties properties(WarehouseSettings settings, boolean writable) {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "Hindsight");
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("loginTimeout", "30");
        properties.putAll(settings.properties());
        if (settings.user() != null) {
            properties.setProperty("user", settings.user());
        }
        if (settings.password() != null) {
            properties.setProperty("password", settings.password());
        }
        if (!writable) {
            // A reader's one transaction, and with it the snapshot, outlives a query that fails.
            properties.setProperty("autosave", "always");
            properties.setProperty("cleanupSavepoints", "true");
        }
        return properties;
    }

    private static String place(String url, Properties properties) {
        Properties parts = Driver.parseURL(url, properties);
        String name = parts == null
                ? ""
                : parts.getProperty("PGHOST") + ":" + parts.getProperty("PGPORT") + "/" + parts.getProperty("PGDBNAME");
        // With one of these signs, a password has been put where the driver would take it for a name, and repeat it.
        if (parts == null || name.matches(".*[@;=&].*")) {
            throw Failure.badInput(
                    "warehouse.url is no PostgreSQL URL. Write it as jdbc:postgresql://host:5432/database,"
                            + " and put the login in warehouse.user and warehouse.password.");
        }
        return "The warehouse at " + name;
    }

    private static void prepare(PostgresSession session) {
        List<String> facts = session.rows("select current_schema(), current_setting('server_encoding')")
                .get(0);
        if (facts.get(0).isEmpty()) {
            throw Failure.badInput(
                    session.place() + " has no schema that this user may use. Create one and grant USAGE on"
                            + " it; ?currentSchema=NAME in warehouse.url picks it.");
        }
        if (!facts.get(1).equals("UTF8")) {
            throw Failure.badInput(session.place() + " has the encoding " + facts.get(1)
                    + ", which cannot hold all text." + " Use a database made with ENCODING 'UTF8'.");
        }
        session.execute(REQUIRED);
        session.execute(PREFERRED);
        try {
            // So that a killed load's statement ends, and frees the lock, at once.
            session.execute("set client_connection_check_interval = '500ms'");
        } catch (Failure unsupported) {
            // Before version 14, and on Windows, the lock is freed when the statement has run.
        }
    }
}
