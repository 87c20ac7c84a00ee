package dev.hindsight.encoding;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes values in their canonical encoding: a tag and big-endian fields. Equal values give equal bytes whatever
 * their column's width, so seals survive a widened column. The encoding is part of the warehouse format.
 */
public final class ValueEncoder {
    static final int NULL = 0;
    static final int BOOLEAN = 1;
    static final int INTEGER = 2;
    static final int DECIMAL = 3;
    static final int FLOATING = 4;
    static final int DATE = 5;
    static final int TIME = 6;
    static final int TIMESTAMP = 7;
    static final int OFFSET_TIMESTAMP = 8;
    static final int GUID = 9;
    static final int TEXT = 10;
    static final int BINARY = 11;

    private static final int LONG_DIGITS = 18;
    private static final int LONGEST_FIXED_FIELD = 32;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] buffer = new byte[1024];
    private int length;

    public ValueEncoder reset() {
        length = 0;
        return this;
    }

    /** The bytes written so far, from 0 to {@link #length}. Valid until the next write. */
    public byte[] array() {
        return buffer;
    }

    public int length() {
        return length;
    }

    public ValueEncoder write(@Nullable Object value) {
        if (value == null) {
            tag(NULL, 0);
        } else if (value instanceof Long number) {
            writeLong(number);
        } else if (value instanceof String text) {
            writeText(text);
        } else if (value instanceof byte[] bytes) {
            writeBytes(bytes, 0, bytes.length);
        } else if (value instanceof LocalDateTime time) {
            writeTimestamp(time.toEpochSecond(ZoneOffset.UTC), time.getNano());
        } else if (value instanceof BigDecimal number) {
            if (number.scale() >= 0 && number.precision() <= LONG_DIGITS) {
                writeDecimal(number.scaleByPowerOfTen(number.scale()).longValue(), number.scale());
            } else {
                writeDecimal(number.stripTrailingZeros());
            }
        } else if (value instanceof Boolean flag) {
            tag(BOOLEAN, 0).put(new byte[] {(byte) (flag ? 1 : 0)});
        } else if (value instanceof Double || value instanceof Float) {
            // Adding zero turns -0.0 into 0.0, which some engines do on their own.
            tag(FLOATING, 0).putLong(Double.doubleToRawLongBits(((Number) value).doubleValue() + 0.0));
        } else if (value instanceof LocalDate date) {
            writeDate(date.toEpochDay());
        } else if (value instanceof LocalTime time) {
            tag(TIME, 0).putLong(time.toNanoOfDay());
        } else if (value instanceof OffsetDateTime time) {
            tag(OFFSET_TIMESTAMP, 0)
                    .putLong(time.toEpochSecond())
                    .putInt(time.getNano())
                    .putInt(time.getOffset().getTotalSeconds());
        } else if (value instanceof UUID guid) {
            tag(GUID, 0).putLong(guid.getMostSignificantBits()).putLong(guid.getLeastSignificantBits());
        } else {
            throw new IllegalArgumentException("not a column value: " + value.getClass());
        }
        return this;
    }

    public void writeLong(long number) {
        tag(INTEGER, 0).putLong(number);
    }

    public void writeDate(long epochDay) {
        tag(DATE, 0).putLong(epochDay);
    }

    public void writeTimestamp(long epochSecond, int nanos) {
        tag(TIMESTAMP, 0).putLong(epochSecond).putInt(nanos);
    }

    public void writeBytes(byte[] bytes, int from, int count) {
        tag(BINARY, count).putInt(count).put(bytes, from, count);
    }

    /** Text of which the caller knows that every byte is below 0x80. */
    public void writeAscii(byte[] text, int from, int count) {
        tag(TEXT, count).putInt(count).put(text, from, count);
    }

    /** @param scale not negative */
    public void writeDecimal(long unscaled, int scale) {
        long digits = unscaled;
        int places = scale;
        for (; places > 0 && digits % 10 == 0; places--) {
            digits /= 10;
        }
        if (places == 0) {
            writeLong(digits);
            return;
        }
        int count = (Long.SIZE - Long.numberOfLeadingZeros(digits < 0 ? ~digits : digits)) / Byte.SIZE + 1;
        int spare = Long.BYTES - count;
        tag(DECIMAL, 0).putInt(places).putInt(count).putLong(digits << spare * Byte.SIZE);
        length -= spare;
    }

    private void writeDecimal(BigDecimal stripped) {
        if (stripped.scale() <= 0 && stripped.toBigInteger().bitLength() < Long.SIZE) {
            tag(INTEGER, 0).putLong(stripped.longValueExact());
        } else {
            byte[] digits = stripped.unscaledValue().toByteArray();
            tag(DECIMAL, digits.length)
                    .putInt(stripped.scale())
                    .putInt(digits.length)
                    .put(digits);
        }
    }

    /** Each UTF-16 unit on its own, since SQL Server's text may hold half a surrogate pair. */
    private void writeText(String text) {
        byte[] bytes = tag(TEXT, 3 * text.length()).putInt(text.length()).buffer;
        int end = length;
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit >= 0x80) {
                bytes[end++] = (byte) 0x80;
                bytes[end++] = (byte) (unit >> 8);
            }
            bytes[end++] = (byte) unit;
        }
        length = end;
    }

    /** Makes room for the whole value. */
    private ValueEncoder tag(int tag, int variableLength) {
        int needed = LONGEST_FIXED_FIELD + variableLength;
        if (buffer.length - length < needed) {
            buffer = Arrays.copyOf(buffer, length * 2 + needed);
        }
        buffer[length++] = (byte) tag;
        return this;
    }

    private ValueEncoder putInt(int number) {
        INTS.set(buffer, length, number);
        length += Integer.BYTES;
        return this;
    }

    private ValueEncoder putLong(long number) {
        LONGS.set(buffer, length, number);
        length += Long.BYTES;
        return this;
    }

    private void put(byte[] bytes) {
        put(bytes, 0, bytes.length);
    }

    private void put(byte[] bytes, int from, int count) {
        System.arraycopy(bytes, from, buffer, length, count);
        length += count;
    }
}
