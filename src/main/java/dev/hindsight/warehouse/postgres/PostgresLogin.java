package dev.hindsight.warehouse.postgres;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.sql.Connection;
import java.sql.SQLException;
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
            set extra_float_digits = 3""";

    /** Our settings give way to a value set for the connection, the user or the database. */
    private static final String NOT_CHOSEN = "source not in ('client', 'user', 'database', 'database user')";

    private static final String PREFERRED =
            """
            select set_config(name, wanted, false)
            from pg_settings join (values
                ('work_mem', '128MB'), ('maintenance_work_mem', '256MB'),
                ('jit', 'off'), ('enable_hashagg', 'off'), ('random_page_cost', '1.1'), ('cursor_tuple_fraction', '1'),
                ('default_statistics_target', '10'), ('lock_timeout', '60s'),
                ('tcp_keepalives_idle', '60'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '6')
            ) as preferred (name, wanted) using (name)
            where\s"""
                    + NOT_CHOSEN;

    private static final String SCHEMA = "currentSchema";

    private PostgresLogin() {}

    static PostgresSession connect(WarehouseSettings settings, boolean writable) {
        DRIVER_LOG.setLevel(Level.OFF);
        Properties properties = properties(settings, writable);
        String place = settings.place(place(settings.url(), properties));
        // The driver would send the schema as a parameter of the login, which a pool refuses or drops.
        String schemas =
                requireNonNull(Driver.parseURL(settings.url(), properties)).getProperty(SCHEMA);
        properties.remove(SCHEMA);
        PostgresSchema.check(settings.schema(), schemas);
        String url = settings.url().replaceAll("(?<=[?&])" + SCHEMA + "(=[^&]*)?(&|$)", "");
        PostgresSession session;
        try {
            session = new PostgresSession(requireNonNull(new Driver().connect(url, properties)), place);
        } catch (SQLException e) {
            throw PostgresSession.explain(place, e);
        }
        try {
            // Before any setting is made, which in a shared session would reach others.
            session.expectToken(SharedSessions.refuse(session, () -> connectBriefly(url, properties)));
            String path = settings.schema() == null ? schemas : new PostgresDialect().quote(settings.schema());
            if (path != null) {
                session.execute("set standard_conforming_strings = on");
                session.execute("select set_config('search_path', " + StandardDialect.text(path) + ", false)");
            }
            if (settings.schema() == null) {
                keepToFirstSchema(session);
            }
            prepare(session);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** A pool with no session to spare keeps a client waiting. */
    private static Connection connectBriefly(String url, Properties properties) throws SQLException {
        String limits = "loginTimeout=2&socketTimeout=2";
        return requireNonNull(new Driver().connect(url + (url.contains("?") ? "&" : "?") + limits, properties));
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

    private static void keepToFirstSchema(PostgresSession session) {
        if (session.column("select current_schema()").get(0).isEmpty()) {
            throw Failure.badInput(
                    session.place() + " has no schema that this user may use. Create one and grant USAGE on"
                            + " it; warehouse.schema, or ?currentSchema=NAME in warehouse.url, picks it.");
        }
        session.execute("select set_config('search_path', quote_ident(current_schema()), false)");
    }

    private static void prepare(PostgresSession session) {
        String encoding = session.column("show server_encoding").get(0);
        if (!encoding.equals("UTF8")) {
            throw Failure.badInput(session.place() + " has the encoding " + encoding + ", which cannot hold all text."
                    + " Use a database made with ENCODING 'UTF8'.");
        }
        session.execute(REQUIRED);
        session.execute(PREFERRED);
        // A pool's session may have had temporary tables, after which this is fixed.
        ifPossible(
                session,
                "select set_config(name, '128MB', false) from pg_settings where name = 'temp_buffers' and "
                        + NOT_CHOSEN);
        // So that a killed load's statement ends, and frees the lock, at once. Not before version 14, nor on Windows.
        ifPossible(session, "set client_connection_check_interval = '500ms'");
    }

    private static void ifPossible(PostgresSession session, String setting) {
        try {
            session.execute(setting);
        } catch (Failure refused) {
            // Only speed depends on it.
        }
    }
}
