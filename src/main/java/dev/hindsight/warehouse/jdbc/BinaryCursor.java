package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.StoredText;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over an engine's binary form of values. Its {@link #number} serves more than integers: it is 0 or 1 for a flag, days
 * since 1970 for a date, microseconds as {@link Epoch} counts them for a time, and the digits of a {@link #isShort short} decimal.
 */
public abstract class BinaryCursor implements Cursor {
    /** So many digits always fit a long. */
    protected static final int SHORT_DIGITS = 18;

    private final SqlType[] types;
    private final SqlType.Family[] families;
    private final Slice slice = new Slice();

    /** Where a value's bytes lie. */
    public static final class Slice {
        private byte[] bytes = {};
        private int from;
        private int count;

        public void set(byte[] bytes, int from, int count) {
            this.bytes = bytes;
            this.from = from;
            this.count = count;
        }

        private boolean isAscii() {
            int seen = 0;
            for (int i = from; i < from + count; i++) {
                seen |= bytes[i];
            }
            return seen >= 0;
        }

        private String text() {
            return StoredText.unescape(new String(bytes, from, count, StandardCharsets.UTF_8));
        }
    }

    protected BinaryCursor(List<SqlType> types) {
        this.types = types.toArray(SqlType[]::new);
        families = types.stream().map(SqlType::family).toArray(SqlType.Family[]::new);
    }

    /** Finds a binary value, or text in UTF-8. */
    protected abstract void locate(int column, Slice slice);

    /** A floating-point number, a GUID, or a decimal that is not short. */
    protected abstract Object object(int column);

    protected static boolean isShort(SqlType decimal) {
        return decimal.size() <= SHORT_DIGITS;
    }

    protected final SqlType type(int column) {
        return types[column];
    }

    protected final SqlType.Family family(int column) {
        return families[column];
    }

    @Override
    public final @Nullable Object value(int column) {
        if (isNull(column)) {
            return null;
        }
        return switch (families[column]) {
            case BOOLEAN -> number(column) != 0;
            case INTEGER -> number(column);
            case DECIMAL ->
                isShort(types[column]) ? BigDecimal.valueOf(number(column), types[column].scale()) : object(column);
            case REAL, DOUBLE, GUID -> object(column);
            case DATE -> LocalDate.ofEpochDay(number(column));
            case TIME -> Epoch.timestamp(number(column)).toLocalTime();
            case TIMESTAMP -> Epoch.timestamp(number(column));
            case OFFSET_TIMESTAMP -> Epoch.timestamp(number(column)).atOffset(ZoneOffset.UTC);
            case TEXT -> {
                locate(column, slice);
                yield slice.text();
            }
            case BINARY -> {
                locate(column, slice);
                yield Arrays.copyOfRange(slice.bytes, slice.from, slice.from + slice.count);
            }
        };
    }

    @Override
    public final void encode(int column, ValueEncoder encoder) {
        if (isNull(column)) {
            encoder.write(null);
            return;
        }
        switch (families[column]) {
            case INTEGER -> encoder.writeLong(number(column));
            case DATE -> encoder.writeDate(number(column));
            case TIMESTAMP -> {
                long micros = number(column);
                encoder.writeTimestamp(Epoch.second(micros), Epoch.nanoOfSecond(micros));
            }
            case DECIMAL -> {
                if (isShort(types[column])) {
                    encoder.writeDecimal(number(column), types[column].scale());
                } else {
                    encoder.write(object(column));
                }
            }
            case TEXT -> {
                locate(column, slice);
                if (slice.isAscii()) {
                    encoder.writeAscii(slice.bytes, slice.from, slice.count);
                } else {
                    encoder.write(slice.text());
                }
            }
            case BINARY -> {
                locate(column, slice);
                encoder.writeBytes(slice.bytes, slice.from, slice.count);
            }
            default -> encoder.write(value(column));
        }
    }

    @Override
    public final @Nullable Object[] values() {
        @Nullable Object[] row = new Object[types.length];
        for (int i = 0; i < row.length; i++) {
            row[i] = value(i);
        }
        return row;
    }
}
