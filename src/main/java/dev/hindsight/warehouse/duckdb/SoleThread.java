package dev.hindsight.warehouse.duckdb;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.duckdb.DuckDBConnection;

/**
 * Keeps DuckDB to the thread that calls it, for work that cannot be shared out. If one of its own threads took that work, the
 * caller would spin on a second core until it ended.
 */
final class SoleThread implements AutoCloseable {
    /** The setting is the whole engine's, and a session whose transaction has failed could not put it back. */
    private final Connection aside;

    private final long threads;

    SoleThread(DuckDBConnection connection) throws SQLException {
        aside = connection.duplicate();
        try (Statement statement = aside.createStatement();
                ResultSet setting = statement.executeQuery("select current_setting('threads')")) {
            setting.next();
            threads = setting.getLong(1);
            statement.execute("set threads = 1");
        } catch (SQLException e) {
            aside.close();
            throw e;
        }
    }

    @Override
    public void close() throws SQLException {
        try (aside;
                Statement statement = aside.createStatement()) {
            statement.execute("set threads = " + threads);
        }
    }
}
