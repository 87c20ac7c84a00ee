package dev.hindsight.warehouse.jdbc;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.RowWriter;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Makes an engine's bulk write safe to close from another thread, and impossible to commit half done. */
final class GuardedWriter implements RowWriter {
    private final Session session;
    private final BulkWrite bulk;
    private final int width;
    private long count;
    private boolean failed;
    private boolean finished;
    private boolean closed;

    GuardedWriter(Session session, BulkWrite bulk, int width) {
        this.session = session;
        this.bulk = bulk;
        this.width = width;
    }

    @Override
    public synchronized void write(@Nullable Object[] row) {
        startStep();
        if (row.length != width) {
            throw new IllegalArgumentException(row.length + " values for " + width + " columns");
        }
        try {
            bulk.write(row);
        } catch (SQLException e) {
            throw session.failure(e);
        }
        count++;
        failed = false;
    }

    @Override
    public synchronized void finish() {
        startStep();
        try {
            bulk.finish();
        } catch (SQLException e) {
            throw session.failure(e);
        }
        finished = true;
    }

    /** A step counts as failed until it has ended, as it may leave half a row behind. */
    private void startStep() {
        if (failed || closed) {
            throw new IllegalStateException("The write has ended");
        }
        failed = true;
    }

    synchronized long count() {
        return count;
    }

    synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (!finished) {
            session.markRollbackOnly(
                    Failure.tryAgain("A write was broken off, and none of it was kept. Run again.", null));
        }
        try {
            bulk.release();
        } catch (SQLException e) {
            session.failure(e);
        }
    }
}
