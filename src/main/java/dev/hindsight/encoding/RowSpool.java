package dev.hindsight.encoding;

import dev.hindsight.cdc.SqlType;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows kept in a temporary file, to be read back in order. The file goes when the spool closes or the process dies. */
public final class RowSpool implements Iterable<@Nullable Object[]>, AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final List<SqlType> types;
    private final FileChannel file;
    private final DataOutputStream out;
    private final ValueEncoder encoder = new ValueEncoder();
    private long size;
    private long bytes;

    public RowSpool(List<SqlType> types) {
        this.types = List.copyOf(types);
        file = ScratchFile.open(".rows");
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    }

    public void add(@Nullable Object[] row) {
        encoder.reset();
        for (Object value : row) {
            encoder.write(value);
        }
        try {
            out.writeInt(encoder.length());
            out.write(encoder.array(), 0, encoder.length());
        } catch (IOException e) {
            throw ScratchFile.failed(e);
        }
        size++;
        bytes += Integer.BYTES + encoder.length();
    }

    /** The file's length. */
    public long bytes() {
        return bytes;
    }

    public long size() {
        return size;
    }

    /** Reads from the first row. Add no rows afterwards, and use one iterator at a time. */
    @Override
    public Iterator<@Nullable Object[]> iterator() {
        return iterator(types.size());
    }

    /** As {@link #iterator()}, but each row is cut after some values, and the rest are not decoded. */
    public Iterator<@Nullable Object[]> iterator(int width) {
        try {
            out.flush();
            file.position(0);
        } catch (IOException e) {
            throw ScratchFile.failed(e);
        }
        DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file), BUFFER_BYTES));
        return new Iterator<>() {
            private long read;

            @Override
            public boolean hasNext() {
                return read < size;
            }

            @Override
            public @Nullable Object[] next() {
                read++;
                return readRow(in, width);
            }
        };
    }

    private @Nullable Object[] readRow(DataInputStream in, int width) {
        try {
            byte[] encoded = new byte[in.readInt()];
            in.readFully(encoded);
            ByteBuffer values = ByteBuffer.wrap(encoded);
            @Nullable Object[] row = new Object[width];
            for (int i = 0; i < row.length; i++) {
                row[i] = ValueDecoder.read(values, types.get(i));
            }
            return row;
        } catch (IOException e) {
            throw ScratchFile.failed(e);
        }
    }

    @Override
    public void close() {
        ScratchFile.close(file);
    }
}
