package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.WriteQueue;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A bulk write in batches of columns. The caller fills one while a thread has DuckDB insert and compress those before. */
final class ArrowWrite implements BulkWrite {
    /** A whole row group is compressed and written as it stands, where a smaller batch is copied once more. */
    private static final int ROW_GROUP = 122_880;

    /** A batch lies outside both the heap and the engine's memory limit. */
    private static final long MOST_BYTES = 64 << 20;

    private static final int BATCHES_AHEAD = 1;
    private static final String VIEW = "hindsight_batch";

    private final DuckDBConnection connection;
    private final String insertion;
    private final List<Column> columns;
    private final BufferAllocator memory = new RootAllocator();
    private final WriteQueue queue = new WriteQueue(BATCHES_AHEAD);
    private final List<ColumnBatch> all = new ArrayList<>();
    private final Deque<ColumnBatch> empty = new ConcurrentLinkedDeque<>();
    private final SoleThread alone;
    private ColumnBatch current;

    /** Carries the driver's exception from the inserting thread. */
    private static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final SQLException error;

        Refused(SQLException error) {
            this.error = error;
        }
    }

    /** @param target a quoted table, with the list of the columns */
    ArrowWrite(DuckDBConnection connection, String target, List<Column> columns) throws SQLException {
        NativeLibraries.loadArrow();
        this.connection = connection;
        this.columns = columns;
        insertion = "insert into " + target + " from temp." + VIEW;
        current = open();
        alone = new SoleThread(connection);
    }

    private ColumnBatch open() {
        ColumnBatch batch = new ColumnBatch(memory, columns);
        all.add(batch);
        return batch;
    }

    @Override
    public void write(@Nullable Object[] row) throws SQLException {
        current.add(row);
        if (current.rows() == ROW_GROUP || current.bytes() > MOST_BYTES) {
            ColumnBatch full = current;
            awaiting(() -> queue.add(() -> insert(full), 1));
            current = empty.isEmpty() ? open() : empty.pop();
        }
    }

    @Override
    public void finish() throws SQLException {
        awaiting(() -> {
            queue.drain();
            if (current.rows() > 0) {
                insert(current);
            }
        });
    }

    private static void awaiting(Runnable insertions) throws SQLException {
        try {
            insertions.run();
        } catch (Refused e) {
            throw e.error;
        }
    }

    private void insert(ColumnBatch batch) {
        try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(memory)) {
            batch.exportTo(stream);
            try {
                insertFrom(stream);
            } finally {
                // DuckDB takes the stream over only if it gets as far as reading it.
                if (stream.snapshot().release != 0) {
                    stream.release();
                }
            }
        } catch (SQLException e) {
            throw new Refused(e);
        }
        batch.clear();
        empty.push(batch);
    }

    /** The view holds the stream's address, so it must not outlive it. In a failed transaction it goes with the rollback. */
    private void insertFrom(ArrowArrayStream stream) throws SQLException {
        try {
            connection.registerArrowStream(VIEW, stream);
        } catch (RuntimeException e) {
            throw e.getCause() instanceof SQLException error ? new Refused(error) : e;
        }
        try (Cleanup unused = () -> run("drop view temp." + VIEW)) {
            run(insertion);
        }
    }

    private interface Cleanup extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    private void run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void release() throws SQLException {
        queue.close();
        try (alone;
                memory) {
            all.forEach(ColumnBatch::close);
        }
    }
}
