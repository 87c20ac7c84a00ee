package dev.hindsight.source.sqlserver;

import dev.hindsight.report.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One of {@code source.connections}. It has at most one connection, which is opened when it is needed and lent to one
 * statement at a time: a second statement would pull the rest of the first one's rows into memory.
 */
final class Session implements AutoCloseable {
    /** Looks at a connection before it is used, and throws a {@link Failure} to turn it down. */
    interface Inspection {
        Inspection NONE = connection -> {};

        void inspect(Connection connection) throws SQLException;
    }

    private final Connector connector;
    private final Semaphore turn = new Semaphore(1, true);
    private final AtomicReference<@Nullable Connection> lent = new AtomicReference<>();
    private volatile @Nullable Thread borrower;
    private volatile @Nullable Connection idle;
    private volatile Inspection inspection = Inspection.NONE;
    private volatile Inspection passed = Inspection.NONE;
    private volatile boolean closed;

    Session(Connector connector) {
        this.connector = connector;
    }

    /** Replaces the inspection. A connection that is open must pass it too. */
    void inspectAll(Inspection wanted) {
        inspection = wanted;
    }

    /** Replaces the inspection of connections that are opened from now on. */
    void inspectNew(Inspection wanted) {
        inspection = wanted;
        passed = wanted;
    }

    /** Waits until no other statement has the connection. */
    Connection borrow() {
        turn.acquireUninterruptibly();
        Connection connection = idle;
        idle = null;
        boolean ready = false;
        try {
            requireOpen();
            Inspection wanted = inspection;
            if (connection == null) {
                connection = connector.connect();
                giveWayInDeadlocks(connection);
                wanted.inspect(connection);
            } else if (!wanted.equals(passed)) {
                wanted.inspect(connection);
            }
            passed = wanted;
            borrower = Thread.currentThread();
            lent.set(connection);
            requireOpen();
            ready = true;
            return connection;
        } catch (SQLException error) {
            throw ServerFailure.ofStatement(error, connector, "start a session");
        } finally {
            if (!ready) {
                lent.set(null);
                hangUp(connection);
                turn.release();
            }
        }
    }

    private void requireOpen() {
        if (closed) {
            throw Failure.tryAgain("The connection to " + connector + " has been closed.", null);
        }
    }

    private static void giveWayInDeadlocks(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET DEADLOCK_PRIORITY LOW");
        }
    }

    void giveBack(Connection connection, boolean reusable) {
        if (lent.compareAndSet(connection, null)) {
            if (reusable) {
                idle = connection;
            } else {
                hangUp(connection);
            }
            turn.release();
            if (closed) {
                rest();
            }
        }
    }

    boolean isLentToThisThread() {
        return lent.get() != null && Thread.currentThread().equals(borrower);
    }

    /** Whether a borrowed connection has been lost to {@link #interrupt}. */
    boolean hasInterrupted(Connection borrowed) {
        return !borrowed.equals(lent.get());
    }

    /** Hangs up on the running statement, which then fails, so that another can have its turn. */
    void interrupt() {
        Connection running = lent.get();
        if (running != null) {
            giveBack(running, false);
        }
    }

    /** Hangs up unless a statement is running. The next one connects again. */
    void rest() {
        if (turn.tryAcquire()) {
            hangUp(idle);
            idle = null;
            turn.release();
        }
    }

    /** Hangs up for good, without waiting for a statement that another thread is running. */
    @Override
    public void close() {
        closed = true;
        rest();
        if (lent.get() != null) {
            Background.start("hang-up", this::interrupt);
        }
    }

    private static void hangUp(@Nullable Connection connection) {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException alreadyGone) {
            // Nothing was written, so there is nothing to lose.
        }
    }
}
