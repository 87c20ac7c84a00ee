package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.file.PathUtils;

/** New warehouses for tests. */
public enum TestEngine {
    DUCKDB,
    POSTGRESQL;

    private static final AtomicInteger MADE = new AtomicInteger();

    /** A new file in the folder, or a new database on a server that the whole JVM shares. */
    public WarehouseSettings fresh(Path folder) {
        return WarehouseSettings.of(freshUrl(folder), folder);
    }

    /** As {@link #fresh}, for {@code warehouse.url}. It needs no user or password. */
    public String freshUrl(Path folder) {
        String name = "warehouse_" + MADE.incrementAndGet();
        if (this == DUCKDB) {
            return "jdbc:duckdb:" + folder.toAbsolutePath().resolve(name + ".duckdb");
        }
        return createDatabase(name, "");
    }

    /** As {@link #freshUrl}, with the fixed tables in place. Copying them is much quicker than running the changelog. */
    public String urlFromTemplate(Path folder) {
        String name = "warehouse_" + MADE.incrementAndGet();
        if (this == POSTGRESQL) {
            return createDatabase(name, " template " + PostgresTemplate.NAME);
        }
        try {
            Path file = Files.createDirectories(folder).toAbsolutePath().resolve(name + ".duckdb");
            return "jdbc:duckdb:" + Files.write(file, DuckDbTemplate.BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs SQL as a user would. A DuckDB warehouse must be closed meanwhile. */
    public static void execute(String url, String... statements) {
        execute(WarehouseSettings.of(url, Path.of("")), statements);
    }

    public static void execute(WarehouseSettings settings, String... statements) {
        try (Connection connection = connect(settings);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** A query's first column as text, as a user would see it. A DuckDB warehouse must be closed meanwhile. */
    public static List<String> column(String url, String query) {
        return column(WarehouseSettings.of(url, Path.of("")), query);
    }

    public static List<String> column(WarehouseSettings settings, String query) {
        try (Connection connection = connect(settings);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (result.next()) {
                values.add(result.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static Connection connect(WarehouseSettings settings) throws SQLException {
        return DriverManager.getConnection(settings.url(), settings.user(), settings.password());
    }

    /** Returns its URL. */
    private static String createDatabase(String name, String options) {
        execute(Server.INSTANCE.getJdbcUrl("postgres", "postgres"), "create database " + name + options);
        return Server.INSTANCE.getJdbcUrl("postgres", name);
    }

    private static void makeFixedTables(String url) {
        Warehouses.openForWriting(WarehouseSettings.of(url, Path.of("")), Bench.SILENT)
                .close();
    }

    private static final class DuckDbTemplate {
        static final byte[] BYTES = make();

        private static byte[] make() {
            try {
                Path folder = Files.createTempDirectory("template");
                Path file = folder.resolve("template.duckdb");
                makeFixedTables("jdbc:duckdb:" + file);
                byte[] bytes = Files.readAllBytes(file);
                PathUtils.deleteDirectory(folder);
                return bytes;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static final class PostgresTemplate {
        static final String NAME = make("fixed_tables");

        private static String make(String name) {
            makeFixedTables(createDatabase(name, ""));
            return name;
        }
    }

    /** Started when first needed, and stopped as the JVM ends. */
    private static final class Server {
        static final EmbeddedPostgres INSTANCE = start();

        private static EmbeddedPostgres start() {
            try {
                return EmbeddedPostgres.builder()
                        // Otherwise a worker visits each of the hundreds of spent databases every minute.
                        .setServerConfig("autovacuum_naptime", "1d")
                        .setPGStartupWait(Duration.ofMinutes(1))
                        .start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
