package dev.hindsight.encoding;

import dev.hindsight.cdc.SqlType;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows kept in a temporary file, to be read back in order. The file goes when the spool closes or the process dies. */
public final class RowSpool implements Iterable<@Nullable Object[]>, AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final List<SqlType> types;
    private final FileChannel file;
    private final ValueEncoder encoder = new ValueEncoder();
    /** Holds rows, each after its length, on their way to the file. */
    private final ByteBuffer pending = ByteBuffer.allocate(BUFFER_BYTES);

    private long size;
    private long bytes;

    public RowSpool(List<SqlType> types) {
        this.types = List.copyOf(types);
        file = ScratchFile.open(".rows");
    }

    public void add(@Nullable Object[] row) {
        encoder.reset();
        for (Object value : row) {
            encoder.write(value);
        }
        if (pending.remaining() < Integer.BYTES + encoder.length()) {
            flush();
        }
        pending.putInt(encoder.length());
        if (pending.remaining() < encoder.length()) {
            flush();
            write(ByteBuffer.wrap(encoder.array(), 0, encoder.length()));
        } else {
            pending.put(encoder.array(), 0, encoder.length());
        }
        size++;
        bytes += Integer.BYTES + encoder.length();
    }

    private void flush() {
        write(pending.flip());
        pending.clear();
    }

    private void write(ByteBuffer from) {
        try {
            while (from.hasRemaining()) {
                file.write(from);
            }
        } catch (IOException e) {
            throw ScratchFile.failed(e);
        }
    }

    /** The file's length. */
    public long bytes() {
        return bytes;
    }

    public long size() {
        return size;
    }

    /** Reads from the first row. Add no rows afterwards. */
    @Override
    public Iterator<@Nullable Object[]> iterator() {
        return iterator(types.size());
    }

    /** As {@link #iterator()}, but each row is cut after some values, and the rest are not decoded. */
    public Iterator<@Nullable Object[]> iterator(int width) {
        flush();
        return new Reader(width);
    }

    private final class Reader implements Iterator<@Nullable Object[]> {
        private final int width;
        private ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).flip();
        private long place;
        private long read;

        Reader(int width) {
            this.width = width;
        }

        @Override
        public boolean hasNext() {
            return read < size;
        }

        @Override
        public @Nullable Object[] next() {
            read++;
            require(Integer.BYTES);
            int length = buffer.getInt();
            require(length);
            int end = buffer.position() + length;
            @Nullable Object[] row = new Object[width];
            for (int i = 0; i < width; i++) {
                row[i] = ValueDecoder.read(buffer, types.get(i));
            }
            buffer.position(end);
            return row;
        }

        private void require(int count) {
            if (buffer.remaining() >= count) {
                return;
            }
            buffer = count > buffer.capacity() ? ByteBuffer.allocate(count).put(buffer) : buffer.compact();
            try {
                while (buffer.position() < count) {
                    int got = file.read(buffer, place);
                    if (got < 0) {
                        throw new EOFException("the file is cut short");
                    }
                    place += got;
                }
            } catch (IOException e) {
                throw ScratchFile.failed(e);
            }
            buffer.flip();
        }
    }

    @Override
    public void close() {
        ScratchFile.close(file);
    }
}
