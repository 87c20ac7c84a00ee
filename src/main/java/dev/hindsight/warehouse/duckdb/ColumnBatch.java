package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.RowWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Rows as Arrow's columns, outside the heap, where DuckDB reads them with no call for each value. */
final class ColumnBatch implements AutoCloseable {
    private static final int MOST_WAITING_BYTES = 1 << 20;

    private final BufferAllocator memory;
    private final ArrowColumn[] columns;

    /** The latest rows wait here, since a column takes many values in a row much faster than one at a time. */
    private final List<@Nullable Object[]> block = new ArrayList<>();

    private long waitingBytes;
    private int rows;
    private long bytes;

    ColumnBatch(BufferAllocator memory, List<Column> columns) {
        this.memory = memory;
        this.columns = columns.stream()
                .map(column -> new ArrowColumn(memory, column.type()))
                .toArray(ArrowColumn[]::new);
    }

    void add(@Nullable Object[] row) {
        block.add(row);
        waitingBytes += RowWriter.sizeOf(row);
        if (++rows % Long.SIZE == 0 || waitingBytes > MOST_WAITING_BYTES) {
            fillColumns();
        }
    }

    private void fillColumns() {
        for (int i = 0; !block.isEmpty() && i < columns.length; i++) {
            bytes += columns[i].add(block, i);
        }
        block.clear();
        waitingBytes = 0;
    }

    int rows() {
        return rows;
    }

    long bytes() {
        return bytes;
    }

    /** Gives the rows as a stream of one batch, which shares their memory. */
    void exportTo(ArrowArrayStream stream) {
        fillColumns();
        Data.exportArrayStream(memory, new Reader(), stream);
    }

    private final class Reader extends ArrowReader {
        private boolean read;

        Reader() {
            super(memory);
        }

        @Override
        protected Schema readSchema() {
            return new Schema(IntStream.range(0, columns.length)
                    .mapToObj(i -> columns[i].field("c" + i))
                    .toList());
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (read) {
                return false;
            }
            read = true;
            prepareLoadNextBatch();
            List<ArrowBuf> buffers = new ArrayList<>();
            List<ArrowFieldNode> nodes =
                    Arrays.stream(columns).map(column -> column.finish(buffers)).toList();
            loadRecordBatch(new ArrowRecordBatch(rows, nodes, buffers));
            return true;
        }

        @Override
        public long bytesRead() {
            return 0;
        }

        @Override
        protected void closeReadSource() {}
    }

    void clear() {
        Arrays.stream(columns).forEach(ArrowColumn::clear);
        rows = 0;
        bytes = 0;
    }

    @Override
    public void close() {
        Arrays.stream(columns).forEach(ArrowColumn::close);
    }
}
