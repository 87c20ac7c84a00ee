package dev.hindsight.encoding;

import dev.hindsight.cdc.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what {@link ValueEncoder} wrote. */
public final class ValueDecoder {
    private ValueDecoder() {}

    /** The next value, as a value of the given type. */
    public static @Nullable Object read(ByteBuffer bytes, SqlType type) {
        int tag = bytes.get();
        return switch (tag) {
            case ValueEncoder.NULL -> null;
            case ValueEncoder.BOOLEAN -> bytes.get() == 1;
            case ValueEncoder.INTEGER ->
                type.family() == SqlType.Family.DECIMAL
                        ? BigDecimal.valueOf(bytes.getLong()).setScale(type.scale())
                        : (Object) bytes.getLong();
            case ValueEncoder.DECIMAL -> decimal(bytes).setScale(type.scale());
            case ValueEncoder.FLOATING ->
                type.family() == SqlType.Family.REAL ? (Object) (float) bytes.getDouble() : (Object) bytes.getDouble();
            case ValueEncoder.DATE -> LocalDate.ofEpochDay(bytes.getLong());
            case ValueEncoder.TIME -> LocalTime.ofNanoOfDay(bytes.getLong());
            case ValueEncoder.TIMESTAMP -> LocalDateTime.ofEpochSecond(bytes.getLong(), bytes.getInt(), ZoneOffset.UTC);
            case ValueEncoder.OFFSET_TIMESTAMP ->
                Instant.ofEpochSecond(bytes.getLong(), bytes.getInt())
                        .atOffset(ZoneOffset.ofTotalSeconds(bytes.getInt()));
            case ValueEncoder.GUID -> new UUID(bytes.getLong(), bytes.getLong());
            case ValueEncoder.TEXT -> text(bytes);
            case ValueEncoder.BINARY -> binary(bytes);
            default -> throw new IllegalArgumentException("unknown value tag " + tag);
        };
    }

    private static byte[] binary(ByteBuffer bytes) {
        byte[] value = new byte[bytes.getInt()];
        bytes.get(value);
        return value;
    }

    private static BigDecimal decimal(ByteBuffer bytes) {
        int scale = bytes.getInt();
        if (bytes.getInt(bytes.position()) > Long.BYTES) {
            return new BigDecimal(new BigInteger(binary(bytes)), scale);
        }
        int count = bytes.getInt();
        long digits = bytes.get();
        for (int i = 1; i < count; i++) {
            digits = digits << Byte.SIZE | Byte.toUnsignedLong(bytes.get());
        }
        return BigDecimal.valueOf(digits, scale);
    }

    private static String text(ByteBuffer bytes) {
        int length = bytes.getInt();
        if (bytes.hasArray() && isAscii(bytes.array(), bytes.arrayOffset() + bytes.position(), length)) {
            String text = new String(
                    bytes.array(), bytes.arrayOffset() + bytes.position(), length, StandardCharsets.ISO_8859_1);
            bytes.position(bytes.position() + length);
            return text;
        }
        char[] units = new char[length];
        for (int i = 0; i < units.length; i++) {
            byte first = bytes.get();
            units[i] = first >= 0 ? (char) first : bytes.getChar();
        }
        return new String(units);
    }

    private static boolean isAscii(byte[] bytes, int from, int count) {
        int bits = 0;
        for (int i = from; i < from + count; i++) {
            bits |= bytes[i];
        }
        return bits >= 0;
    }
}
