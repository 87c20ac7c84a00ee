package dev.hindsight.warehouse.jdbc;

import dev.hindsight.report.Failure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection. Whatever goes wrong on it leaves as a {@link Failure}, and keeps the open transaction from committing. */
public abstract class Session implements AutoCloseable {
    private final Connection connection;
    private final String place;
    private boolean inTransaction;
    private volatile @Nullable Failure rollbackCause;
    private @Nullable Failure unknownCommit;

    /** Work on the driver. */
    public interface Call<T extends @Nullable Object> {
        T on(Connection connection) throws SQLException;
    }

    /** @param place starts a sentence and holds no secret, as in "The warehouse at db:5432/dw" */
    protected Session(Connection connection, String place) {
        this.connection = connection;
        this.place = place;
    }

    /** The cause and remedy of a driver's error, with no secret and no value from a row. */
    protected abstract Failure explain(SQLException error);

    protected void begin() throws SQLException {
        connection.setAutoCommit(false);
    }

    protected void commit() throws SQLException {
        connection.commit();
        connection.setAutoCommit(true);
    }

    protected void rollback() throws SQLException {
        connection.rollback();
        connection.setAutoCommit(true);
    }

    /** A statement that leaves braces in its text alone. */
    public Statement statement() throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }

    /** Waits for a statement's outcome, and gives the number of rows that it wrote. */
    protected long finish(Statement statement) throws SQLException {
        return statement.getLargeUpdateCount();
    }

    public final String place() {
        return place;
    }

    public final Connection connection() {
        if (unknownCommit != null) {
            // A new one each time, since an exception cannot suppress itself.
            throw Failure.tryAgain(unknownCommit.getMessage(), unknownCommit);
        }
        beforeUse();
        return connection;
    }

    protected void beforeUse() {}

    public final boolean inTransaction() {
        return inTransaction;
    }

    public final Failure failure(SQLException error) {
        Failure first = rollbackCause;
        // After an error, an engine may only say that the transaction is lost.
        return inTransaction && first != null
                ? new Failure(first.status(), String.valueOf(first.getMessage()), first)
                : markRollbackOnly(explain(error));
    }

    /** Keeps the open transaction from committing, even if its work catches the failure. */
    public final Failure markRollbackOnly(Failure failure) {
        if (rollbackCause == null) {
            rollbackCause = failure;
        }
        return failure;
    }

    /** Undoes what followed a savepoint, and with it a failure, so that the transaction may still commit. */
    public final void rollBackTo(Savepoint savepoint) {
        rollbackCause = null;
        call(unused -> {
            connection.rollback(savepoint);
            connection.releaseSavepoint(savepoint);
            return true;
        });
    }

    public final <T extends @Nullable Object> T call(Call<T> call) {
        try {
            return call.on(connection());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs a statement and gives the number of rows that it wrote, where the driver says. */
    public final long execute(String sql) {
        return call(unused -> {
            try (Statement statement = statement()) {
                statement.execute(sql);
                return finish(statement);
            }
        });
    }

    /** A small result as text, with NULL as the empty string. */
    public final List<List<String>> rows(String sql) {
        return call(unused -> {
            try (Statement statement = statement();
                    ResultSet result = statement.executeQuery(sql)) {
                int width = result.getMetaData().getColumnCount();
                List<List<String>> rows = new ArrayList<>();
                while (result.next()) {
                    List<String> row = new ArrayList<>();
                    for (int column = 1; column <= width; column++) {
                        row.add(Objects.toString(result.getString(column), ""));
                    }
                    rows.add(row);
                }
                return rows;
            }
        });
    }

    /** The first column of {@link #rows}. */
    public final List<String> column(String sql) {
        return rows(sql).stream().map(row -> row.get(0)).toList();
    }

    public final <T> T transaction(Supplier<T> work) {
        if (inTransaction) {
            throw new IllegalStateException("Transactions do not nest");
        }
        call(unused -> {
            begin();
            return true;
        });
        rollbackCause = null;
        inTransaction = true;
        try {
            T result = work.get();
            Failure caught = rollbackCause;
            if (caught != null) {
                // Engines take a commit after an error for a rollback, and report success.
                throw caught;
            }
            commitOrGiveUp();
            return result;
        } catch (RuntimeException | Error e) {
            rollBackAfter(e);
            throw e;
        } finally {
            inTransaction = false;
        }
    }

    private void commitOrGiveUp() {
        try {
            commit();
        } catch (SQLException e) {
            String state = Objects.toString(e.getSQLState(), "");
            // By the SQL standard, a broken constraint (23) and a lost conflict (40) were rolled back.
            if (state.startsWith("23") || state.startsWith("40")) {
                throw explain(e);
            }
            unknownCommit = Failure.tryAgain(
                    explain(e).getMessage() + " The last commit was not confirmed. It took effect whole or not at all,"
                            + " and the next run goes on from what is stored.",
                    e);
            throw unknownCommit;
        }
    }

    private void rollBackAfter(Throwable trouble) {
        try {
            rollback();
        } catch (SQLException e) {
            // With the transaction's state unknown, nothing more may run here. Ending the connection ends it.
            trouble.addSuppressed(e);
            close();
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException alreadyBroken) {
            // What was committed is safe, and the rest is to be dropped.
        }
    }
}
