package dev.hindsight.warehouse;

import static java.util.Objects.requireNonNull;

import dev.hindsight.encoding.ValueEncoder;
import org.jspecify.annotations.Nullable;

/** A cursor over rows that come as objects. */
final class ArrayCursor implements Cursor {
    private final Rows rows;
    private @Nullable Object @Nullable [] row;

    ArrayCursor(Rows rows) {
        this.rows = rows;
    }

    @Override
    public boolean advance() {
        row = rows.next();
        return row != null;
    }

    @Override
    public boolean isNull(int column) {
        return value(column) == null;
    }

    @Override
    public long number(int column) {
        return (Long) requireNonNull(value(column));
    }

    @Override
    public @Nullable Object value(int column) {
        return values()[column];
    }

    @Override
    public void encode(int column, ValueEncoder encoder) {
        encoder.write(value(column));
    }

    @Override
    public @Nullable Object[] values() {
        return requireNonNull(row);
    }

    @Override
    public void close() {
        rows.close();
    }
}
