package dev.hindsight.warehouse.duckdb;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.duckdb.DuckDBConnection;

/** Begins transactions in SQL. The driver would wait for the next statement, and leave an Appender outside them. */
final class DuckDbSession extends Session {
    private final Connection connection;

    /** A transaction begins when it is first used, since a quiet table's never is. */
    private boolean owesBegin;

    DuckDbSession(Connection connection, String place) {
        super(connection, place);
        this.connection = connection;
    }

    /** Another connection to the same open file. */
    DuckDbSession another() {
        return new DuckDbSession(
                call(open -> open.unwrap(DuckDBConnection.class).duplicate()), place());
    }

    @Override
    protected void begin() {
        owesBegin = true;
    }

    @Override
    protected void beforeUse() {
        try {
            if (owesBegin) {
                run("begin transaction");
                owesBegin = false;
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    protected void commit() throws SQLException {
        end("commit");
    }

    @Override
    protected void rollback() throws SQLException {
        end("rollback");
    }

    private void end(String how) throws SQLException {
        if (!owesBegin) {
            run(how);
        }
        owesBegin = false;
    }

    private void run(String sql) throws SQLException {
        try (Statement statement = statement()) {
            statement.execute(sql);
        }
    }

    @Override
    public Statement statement() throws SQLException {
        return connection.createStatement();
    }

    @Override
    protected Failure explain(SQLException error) {
        return explain(place(), error);
    }

    /** DuckDB has no error numbers. Its messages are in English everywhere, and start with the kind of error. */
    static Failure explain(String place, SQLException error) {
        String cause = cause(error);
        if (cause.contains("No space left")
                || cause.contains("quota exceeded")
                || cause.contains("File too large")
                || cause.contains("max_temp_directory_size")) {
            return Failure.tryAgain(
                    place + " has run out of disk space: " + cause + ". Make room and run again.", error);
        }
        if (cause.contains("Out of Memory Error")
                || cause.contains("failed to pin block")
                || cause.contains("could not allocate block")) {
            return Failure.tryAgain(
                    place + " ran out of memory: " + cause + ". Raise warehouse.memory_limit and run again.", error);
        }
        if (cause.contains("Permission denied") || cause.contains("Read-only file system")) {
            return badInput(
                    place + " cannot be used: " + cause + ". Check the rights on the file and its folder.", error);
        }
        if (cause.contains("replaying WAL")) {
            return badInput(
                    place
                            + " does not fit the .wal file beside it, as when only one of the two was restored. Nothing was"
                            + " changed. If the warehouse is a restored copy, move that .wal away, put the backup's own in"
                            + " its place if it has one, and run verify. Otherwise restore both from a backup.",
                    error);
        }
        if (cause.contains("not a valid DuckDB database")
                || cause.contains("Corrupt database")
                || cause.contains("Could not read enough bytes")) {
            return badInput(
                    place + " is damaged, or is no DuckDB file: " + cause
                            + ". Check warehouse.url, or restore the file from a backup.",
                    error);
        }
        if (cause.contains("Dependency Error")
                || cause.contains("Constraint Error")
                || cause.contains("an index depends")) {
            return badInput(
                    place + " refused a change: " + cause
                            + ". Drop the index or constraint that was added to the table, and run again.",
                    error);
        }
        return Failure.tryAgain(place + " reported an error: " + cause + ".", error);
    }

    private static Failure badInput(String message, SQLException error) {
        return new Failure(ExitStatus.BAD_INPUT, message, error);
    }

    /** Only the error's own line: later ones repeat the statement, with its values. */
    static String cause(SQLException error) {
        return String.valueOf(error.getMessage())
                .lines()
                .filter(line -> !line.contains("unsuccessful or closed pending query"))
                .findFirst()
                .orElse("")
                .replaceFirst("^(Error: |java.sql.SQLException: )+", "")
                .replaceFirst("[.! ]+$", "");
    }
}
