package dev.hindsight.warehouse;

import org.jspecify.annotations.Nullable;

/** A streaming result. No other call is made on the warehouse until it is closed. Closing early is cheap. */
public interface Rows extends AutoCloseable {
    /** The next row, which the caller owns, or null after the last. */
    @Nullable
    Object @Nullable [] next();

    @Override
    void close();
}
