package dev.hindsight.warehouse;

import dev.hindsight.encoding.ValueEncoder;
import org.jspecify.annotations.Nullable;

/** A streaming result that can also be read where it lies, by columns from 0, with no object for each value. */
public interface Cursor extends Rows {
    /** The rows themselves, if their engine has such a way to read them. */
    static Cursor over(Rows rows) {
        return rows instanceof Cursor cursor ? cursor : new ArrayCursor(rows);
    }

    /** Moves to the next row, and is false after the last. */
    boolean advance();

    boolean isNull(int column);

    /** The value of an integer column that is not NULL. */
    long number(int column);

    @Nullable
    Object value(int column);

    /** Writes what {@link ValueEncoder#write} would for the {@link #value}. */
    void encode(int column, ValueEncoder encoder);

    /** The whole row, which the caller owns. */
    @Nullable
    Object[] values();

    @Override
    default @Nullable Object @Nullable [] next() {
        return advance() ? values() : null;
    }
}
