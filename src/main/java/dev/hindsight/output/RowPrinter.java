package dev.hindsight.output;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Prints rows as they come. A value is null, of a {@code SqlType.Family} class, an LSN, instant or {@link Integer}, or a
 * map or list of those; anything else prints as its text. A failed write is an {@link UncheckedIOException}.
 */
public abstract class RowPrinter implements Closeable {
    protected RowPrinter() {}

    /** Takes one value for each column. */
    public final void print(@Nullable Object... row) {
        try {
            write(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints what is held back, and leaves the stream open. */
    @Override
    public final void close() {
        try {
            finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    protected abstract void write(@Nullable Object[] row) throws IOException;

    protected abstract void finish() throws IOException;
}
