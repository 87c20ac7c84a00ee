package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.SourceSettings;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database and two logins of the suite's own, on a server whose Agent runs. They are dropped afterwards. */
final class RealDatabase implements TestDatabase {
    private static final int DEADLOCK = 1205;
    private static final int AGENT_STARTING = 14258;
    private static final int CDC_METADATA_BUSY = 22832;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final String name = "hindsight_test_" + Long.toHexString(new SecureRandom().nextLong());
    private final String password = "Aa1-" + UUID.randomUUID();
    private final String adminUrl;
    private final Runnable stopServer;
    private final Connection admin;
    private int beats;

    RealDatabase(String adminUrl, Runnable stopServer) {
        this.adminUrl = adminUrl;
        this.stopServer = stopServer;
        try {
            admin = DriverManager.getConnection(adminUrl);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        run("CREATE DATABASE " + name + " COLLATE SQL_Latin1_General_CP1_CS_AS");
        run("ALTER DATABASE " + name + " SET ALLOW_SNAPSHOT_ISOLATION ON");
        run("USE " + name);
        run("EXEC sys.sp_cdc_enable_db");
        for (String login : List.of(name + "_tables", name + "_functions")) {
            run("CREATE LOGIN " + login + " WITH PASSWORD = " + literal(password));
            run("CREATE USER " + login + " FOR LOGIN " + login);
            run("GRANT SELECT ON SCHEMA::dbo TO " + login);
            run("GRANT VIEW DATABASE STATE TO " + login);
        }
        run("GRANT SELECT ON SCHEMA::cdc TO " + name + "_tables");
        createTable("dbo.beat", "id int primary key");
        enable("dbo.beat", "beat");
    }

    @Override
    public SourceSettings.Server reader() {
        return TestDatabase.settings(adminUrl + ";databaseName=" + name, name + "_tables", password);
    }

    @Override
    public SourceSettings.Server readerOfFunctions() {
        return TestDatabase.settings(adminUrl + ";databaseName=" + name, name + "_functions", password);
    }

    @Override
    public void createTable(String table, String columns) {
        run("CREATE TABLE " + table + " (" + columns + ")");
    }

    @Override
    public void enable(String table, String instance) {
        change("EXEC sys.sp_cdc_enable_table " + arguments(table, instance) + ", @role_name = NULL");
    }

    @Override
    public void disable(String table, String instance) {
        change("EXEC sys.sp_cdc_disable_table " + arguments(table, instance));
    }

    private static String arguments(String table, String instance) {
        TableName parts = TableName.parse(table);
        return "@source_schema = %s, @source_name = %s, @capture_instance = %s"
                .formatted(literal(parts.schema()), literal(parts.table()), literal(instance));
    }

    @Override
    public void commit(Write... writes) {
        change(Stream.of(writes)
                .map(RealDatabase::statement)
                .collect(Collectors.joining(
                        "; ", "SET XACT_ABORT ON; BEGIN TRANSACTION; ", "; COMMIT; SET XACT_ABORT OFF")));
    }

    private static String statement(Write write) {
        if (write instanceof Insert insert) {
            return insert.values().stream()
                    .map(RealDatabase::literal)
                    .collect(Collectors.joining(", ", "INSERT " + insert.table() + " VALUES (", ")"));
        }
        if (write instanceof Update update) {
            return "UPDATE %s SET %s = %s WHERE id = %s"
                    .formatted(update.table(), Tsql.quote(update.column()), literal(update.value()), update.id());
        }
        Delete delete = (Delete) write;
        return "DELETE " + delete.table() + " WHERE id = " + delete.id();
    }

    private static String literal(@Nullable Object value) {
        if (value instanceof Variant variant) {
            return "CAST(" + literal(variant.text()) + " AS " + variant.type() + ")";
        }
        if (value instanceof String text && !text.startsWith("0x")) {
            return "N'" + text.replace("'", "''") + "'";
        }
        return value == null ? "NULL" : value.toString();
    }

    @Override
    public void addColumn(String table, String definition) {
        change("ALTER TABLE " + table + " ADD " + definition);
    }

    @Override
    public void dropColumn(String table, String column) {
        change("ALTER TABLE " + table + " DROP COLUMN " + Tsql.quote(column));
    }

    @Override
    public void alterColumn(String table, String definition) {
        change("ALTER TABLE " + table + " ALTER COLUMN " + definition);
    }

    @Override
    public void mask(String table, String column) {
        alterColumn(table, Tsql.quote(column) + " ADD MASKED WITH (FUNCTION = 'default()')");
    }

    @Override
    public void cleanup(String instance, Lsn lowWatermark) {
        run("EXEC sys.sp_cdc_cleanup_change_table @capture_instance = " + literal(instance) + ", @low_water_mark = "
                + lowWatermark + ", @threshold = 5000");
    }

    /** Capture reads the log in order, so once it shows a later commit it has passed this one. */
    private void change(String sql) {
        run(sql);
        run("INSERT dbo.beat VALUES (" + ++beats + ")");
        run(
                """
            DECLARE @until datetime = DATEADD(second, %s, GETDATE());
            WHILE NOT EXISTS (SELECT 1 FROM cdc.beat_CT WHERE id = %s AND [__$start_lsn] <= sys.fn_cdc_get_max_lsn())
            BEGIN
              IF GETDATE() > @until THROW 50000, 'Nothing is captured. Is SQL Server Agent running?', 1;
              WAITFOR DELAY '00:00:00.200';
            END"""
                        .formatted(PATIENCE.toSeconds(), beats));
    }

    /** CDC's procedures collide with its jobs now and then. */
    private void run(String sql) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try (Statement statement = admin.createStatement()) {
                // An error in a later statement of the batch shows only when its result is reached.
                boolean more = statement.execute(sql);
                while (more || statement.getUpdateCount() != -1) {
                    more = statement.getMoreResults();
                }
                return;
            } catch (SQLException e) {
                boolean busy =
                        Set.of(DEADLOCK, AGENT_STARTING, CDC_METADATA_BUSY).contains(e.getErrorCode())
                                || String.valueOf(e.getMessage()).contains(String.valueOf(AGENT_STARTING));
                if (!busy || System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException(sql, e);
                }
                run("WAITFOR DELAY '00:00:01'");
            }
        }
    }

    @Override
    public void close() {
        try (admin) {
            run("EXEC sys.sp_cdc_disable_db");
            run("USE master");
            run("ALTER DATABASE " + name + " SET SINGLE_USER WITH ROLLBACK IMMEDIATE");
            run("DROP DATABASE " + name);
            run("DROP LOGIN " + name + "_tables");
            run("DROP LOGIN " + name + "_functions");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        } finally {
            stopServer.run();
        }
    }
}
