package dev.hindsight.source.sqlserver;

import com.microsoft.sqlserver.jdbc.ISQLServerConnection;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Asks one server questions, all on one {@link Session}, so that behind a listener one replica answers them. Threads take turns. The rest of
 * {@code source.connections} are its {@link #spares}.
 *
 * <p>{@code doing} completes "Could not ..." in a message. Parameters are strings, numbers and {@link Lsn}s.
 */
final class Queries implements AutoCloseable {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final int PAUSE_FACTOR = 4;
    private static final int RETRIES = 5;
    /** The column of a result that ends every batch. The driver can take a result that a kill cut short for a whole one. */
    private static final String END_MARK = "__$end_of_batch";

    /** Makes a value of the current row. */
    interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** Reads one result to its end. */
    interface ResultReader {
        void read(ResultSet rows) throws SQLException;
    }

    private interface Work {
        void run(Connection connection) throws SQLException;
    }

    private final Connector connector;
    private final RetryPolicy<Object> retries;
    private final Session session;
    private final List<Queries> spares;

    /** Connects at the first question. */
    Queries(SourceSettings.Server settings, Reporter reporter) {
        this(settings, reporter, FIRST_PAUSE);
    }

    Queries(SourceSettings.Server settings, Reporter reporter, Duration firstPause) {
        this(new Connector(settings), retries(reporter, firstPause), settings.connections() - 1);
    }

    private Queries(Connector connector, RetryPolicy<Object> retries, int spareCount) {
        this.connector = connector;
        this.retries = retries;
        session = new Session(connector);
        spares = Stream.generate(() -> new Queries(connector, retries, 0))
                .limit(spareCount)
                .toList();
    }

    private static RetryPolicy<Object> retries(Reporter reporter, Duration firstPause) {
        return RetryPolicy.builder()
                .handleIf(trouble -> trouble instanceof ServerFailure failure && failure.isTransient())
                .withBackoff(firstPause, Duration.ofMinutes(1), PAUSE_FACTOR)
                .withMaxRetries(RETRIES)
                .onRetryScheduled(
                        retry -> reporter.note(retry.getLastException().getMessage() + " Trying again."))
                .build();
    }

    /** The rows of every result of a batch, tried again after a transient error. */
    <T> List<T> list(String doing, String sql, RowMapper<T> mapper, Object... parameters) {
        return retrying(() -> {
            List<T> found = new ArrayList<>();
            stream(
                    doing,
                    sql,
                    rows -> {
                        while (rows.next()) {
                            found.add(mapper.map(rows));
                        }
                    },
                    parameters);
            return found;
        });
    }

    /** As {@link #list}, but empty if the server refuses: the login may not ask, or this version does not know. */
    <T> Optional<List<T>> ifAnswered(String doing, String sql, RowMapper<T> mapper, Object... parameters) {
        try {
            return Optional.of(list(doing, sql, mapper, parameters));
        } catch (ServerFailure failure) {
            if (failure.isRefusal()) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** Hands over each result as it arrives, in one attempt. */
    void stream(String doing, String sql, ResultReader reader, Object... parameters) {
        withConnection(doing, connection -> execute(connection, sql, reader, parameters));
    }

    /** As {@link #stream}, seeing the database as it was when the statement began. */
    void streamSnapshot(String doing, String sql, ResultReader reader, Object... parameters) {
        withConnection(doing, connection -> {
            connection.setTransactionIsolation(ISQLServerConnection.TRANSACTION_SNAPSHOT);
            execute(connection, sql, reader, parameters);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        });
    }

    /** Runs the work again from its start after a transient error, with growing pauses. */
    <T> T retrying(Supplier<T> work) {
        try {
            return Failsafe.with(retries).get(work::get);
        } catch (ServerFailure failure) {
            // The attempts are used up. This failure is not transient, so an outer call does not start over.
            throw failure.isTransient()
                    ? Failure.tryAgain(
                            failure.getMessage() + " Gave up after " + (RETRIES + 1) + " attempts; run again later.",
                            null)
                    : failure;
        }
    }

    /** Each may reach another replica, so its answer counts only up to the commit that it was inspected for. */
    List<Queries> spares() {
        return spares;
    }

    /** Replaces the inspections: of a connection that takes the place of this one, and of the spares' connections. */
    void inspect(Session.Inspection ofReplacement, Session.Inspection ofSpares) {
        session.inspectNew(ofReplacement);
        spares.forEach(spare -> spare.session.inspectAll(ofSpares));
    }

    /** Connects now, in one attempt, unless it is connected. */
    void connect() {
        session.giveBack(session.borrow(), true);
    }

    /** Hangs up until the next question. */
    void rest() {
        session.rest();
    }

    /** Leaves the statement open if the reader throws: closing it would first fetch every remaining row. */
    static void execute(Connection connection, String sql, ResultReader reader, Object... parameters)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql + ";\nSELECT 1 AS " + Tsql.quote(END_MARK));
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i] instanceof Lsn lsn ? lsn.bytes() : parameters[i]);
        }
        boolean whole = false;
        for (boolean hasRows = statement.execute();
                hasRows || statement.getUpdateCount() != -1;
                hasRows = statement.getMoreResults()) {
            if (hasRows) {
                ResultSet rows = statement.getResultSet();
                whole = END_MARK.equals(rows.getMetaData().getColumnLabel(1));
                if (!whole) {
                    reader.read(rows);
                }
            }
        }
        statement.close();
        if (!whole) {
            throw new SQLException("The server ended the session before it had sent the whole answer.", "08S01");
        }
    }

    private void withConnection(String doing, Work work) {
        Session free = freeSession();
        Connection connection = free.borrow();
        boolean reusable = false;
        try {
            work.run(connection);
            reusable = true;
        } catch (SQLException error) {
            if (free.hasInterrupted(connection)) {
                throw ServerFailure.ofInterruption(connector, doing);
            }
            ServerFailure failure = ServerFailure.ofStatement(error, connector, doing);
            reusable = failure.isRefusal() && recover(connection);
            throw failure;
        } finally {
            free.giveBack(connection, reusable);
        }
    }

    /**
     * A question from inside a read goes to a spare. With none, the read gives way and is tried again, by when its caller
     * has the answer.
     */
    private Session freeSession() {
        if (session.isLentToThisThread()) {
            if (!spares.isEmpty()) {
                return spares.get(0).session;
            }
            session.interrupt();
        }
        return session;
    }

    private static boolean recover(Connection connection) {
        try {
            if (connection.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED) {
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            }
            return true;
        } catch (SQLException broken) {
            return false;
        }
    }

    @Override
    public void close() {
        session.close();
        spares.forEach(Queries::close);
    }

    /** The server's name, for a message. */
    @Override
    public String toString() {
        return connector.toString();
    }
}
