package dev.hindsight.warehouse;

import org.jspecify.annotations.Nullable;

/** A bulk write in bounded memory. No other call is made on the warehouse until it is closed. */
public interface RowWriter extends AutoCloseable {
    /** Takes one value per column, and owns the array. */
    void write(@Nullable Object[] row);

    /** Sends what is left and reports any error. */
    void finish();

    /** Without {@link #finish}, the transaction is about to roll back: no row may outlive that. */
    @Override
    void close();

    /** Roughly the bytes that a row takes on its way. */
    static long sizeOf(@Nullable Object[] row) {
        long size = 32L * row.length;
        for (Object value : row) {
            size += value instanceof String text ? text.length() : value instanceof byte[] bytes ? bytes.length : 0;
        }
        return size;
    }
}
