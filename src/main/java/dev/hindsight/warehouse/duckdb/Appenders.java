package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.WriteQueue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * Appenders to one table that take turns: the caller fills one while a thread flushes the others, in order. There are
 * enough of them for the caller to go on while a flush compresses a row group.
 */
final class Appenders {
    /** With one more, the driver would flush by itself, on the caller's thread. */
    private static final int CHUNK_ROWS = 2047;

    private static final int CHUNK_BYTES_PER_COLUMN = 32 << 10;

    /** Until they are flushed, rows lie outside both the heap and the engine's memory limit. */
    private static final long MOST_LONG_VALUE_BYTES = 8 << 20;

    private static final long MOST_WAITING_BYTES = 128 << 20;

    private final DuckDBConnection connection;
    private final String catalog;
    private final QualifiedName table;
    private final long chunkBytes;
    private final WriteQueue queue = new WriteQueue(MOST_WAITING_BYTES);
    private final List<DuckDBAppender> all = new ArrayList<>();
    private final Deque<DuckDBAppender> empty = new ConcurrentLinkedDeque<>();
    private DuckDBAppender current;
    private int rows;
    private long valueBytes;

    /** Carries the driver's exception from the flushing thread. */
    private static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final SQLException error;

        Refused(SQLException error) {
            this.error = error;
        }
    }

    Appenders(DuckDBConnection connection, String catalog, QualifiedName table, int columns) throws SQLException {
        this.connection = connection;
        this.catalog = catalog;
        this.table = table;
        chunkBytes = (long) columns * CHUNK_BYTES_PER_COLUMN;
        current = open();
    }

    private DuckDBAppender open() throws SQLException {
        DuckDBAppender appender =
                connection.createAppender(catalog, table.schemaOr(DuckDBConnection.DEFAULT_SCHEMA), table.table());
        appender.unsafeBreakThreadConfinement();
        all.add(appender);
        return appender;
    }

    DuckDBAppender beginRow() throws SQLException {
        return current.beginRow();
    }

    /** @param bytes the length of the row's text and binary values */
    void endRow(long bytes) throws SQLException {
        current.endRow();
        valueBytes += bytes;
        if (++rows == CHUNK_ROWS || valueBytes > MOST_LONG_VALUE_BYTES) {
            DuckDBAppender full = current;
            try {
                current = next();
                queue.add(() -> flush(full), chunkBytes + valueBytes);
            } catch (Refused e) {
                throw e.error;
            }
            rows = 0;
            valueBytes = 0;
        }
    }

    private DuckDBAppender next() throws SQLException {
        if (empty.isEmpty()) {
            // Opening one needs the connection to itself, so their number doubles, up to what the queue can hold.
            queue.drain();
            for (long wanted = Math.min(2L * all.size(), MOST_WAITING_BYTES / chunkBytes + 2); all.size() < wanted; ) {
                empty.push(open());
            }
        }
        return empty.pop();
    }

    private void flush(DuckDBAppender full) {
        try {
            full.flush();
        } catch (SQLException e) {
            throw new Refused(e);
        }
        empty.push(full);
    }

    /** Closing would swallow an error. */
    void finish() throws SQLException {
        try {
            queue.drain();
        } catch (Refused e) {
            throw e.error;
        }
        current.flush();
    }

    void release() throws SQLException {
        queue.close();
        for (DuckDBAppender appender : all) {
            appender.close();
        }
    }
}
