package dev.hindsight.warehouse.duckdb;

import static java.util.Objects.requireNonNull;

import dev.hindsight.warehouse.jdbc.BinaryCursor;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One column of a result's current chunk, as DuckDB's C API lays it out. It is copied to the heap, but for long values. */
final class ChunkVector {
    /** A length, and then the bytes themselves if they fit, or else a pointer. */
    static final int STRING_BYTES = 16;

    private static final int MOST_INLINED = STRING_BYTES - Integer.BYTES;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final int width;
    private byte[] values = {};
    /** A bit for each row, which is 0 for NULL. */
    private long[] valid = {};

    private @Nullable ByteBuffer inEngine;

    /** @param width the bytes of each value */
    ChunkVector(int width) {
        this.width = width;
    }

    void read(ByteBuffer chunk, int column, int rows) {
        int words = (rows + Long.SIZE - 1) / Long.SIZE;
        if (values.length < rows * width) {
            values = new byte[rows * width];
            valid = new long[words];
        }
        ByteBuffer vector = DriverInternals.vector(chunk, column);
        inEngine = DriverInternals.data(vector, rows * width).get(0, values, 0, rows * width);
        ByteBuffer validity = DriverInternals.validity(vector, rows);
        if (validity == null) {
            Arrays.fill(valid, -1);
        } else {
            validity.order(ByteOrder.nativeOrder()).asLongBuffer().get(valid, 0, words);
        }
    }

    /** Before the engine frees the chunk. */
    void release() {
        inEngine = null;
    }

    boolean isNull(int row) {
        return (valid[row / Long.SIZE] >>> row & 1) == 0;
    }

    /** A value of up to eight bytes, or the lower half of a longer one. */
    long bits(int row) {
        return switch (width) {
            case Byte.BYTES -> values[row];
            case Integer.BYTES -> (int) INTS.get(values, row * width);
            default -> (long) LONGS.get(values, row * width);
        };
    }

    long upperHalf(int row) {
        return (long) LONGS.get(values, row * width + Long.BYTES);
    }

    /** Finds a text or binary value that is not NULL. */
    void locate(int row, BinaryCursor.Slice slice) {
        int count = (int) INTS.get(values, row * STRING_BYTES);
        if (count <= MOST_INLINED) {
            slice.set(values, row * STRING_BYTES + Integer.BYTES, count);
        } else {
            slice.set(DriverInternals.string(requireNonNull(inEngine), row), 0, count);
        }
    }
}
