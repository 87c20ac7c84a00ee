package dev.hindsight.auditor;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;

/** The page's section "Values", and its two ways of hashing. */
public final class Encoding {
    private Encoding() {}

    /** The page's {@code H(values)}. */
    public static byte[] hash(List<?> values) {
        return sha256(values.stream().map(Encoding::encode).toList());
    }

    /** Of bytes that follow each other with no tags or lengths. */
    public static byte[] sha256(List<byte[]> parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            parts.forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static byte[] encode(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            write(value, new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(Object value, DataOutputStream out) throws IOException {
        if (value == null) {
            out.write(0x00);
        } else if (value instanceof Boolean bit) {
            out.write(0x01);
            out.writeBoolean(bit);
        } else if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            out.write(0x04);
            out.writeDouble(number == 0 ? 0 : number);
        } else if (value instanceof Number exact) {
            writeExact(new BigDecimal(exact.toString()).stripTrailingZeros(), out);
        } else if (value instanceof LocalDate date) {
            out.write(0x05);
            out.writeLong(date.toEpochDay());
        } else if (value instanceof LocalTime time) {
            out.write(0x06);
            out.writeLong(time.toNanoOfDay());
        } else if (value instanceof LocalDateTime time) {
            out.write(0x07);
            out.writeLong(time.toEpochSecond(ZoneOffset.UTC));
            out.writeInt(time.getNano());
        } else if (value instanceof OffsetDateTime time) {
            out.write(0x08);
            out.writeLong(time.toEpochSecond());
            out.writeInt(time.getNano());
            out.writeInt(time.getOffset().getTotalSeconds());
        } else if (value instanceof UUID guid) {
            out.write(0x09);
            out.writeLong(guid.getMostSignificantBits());
            out.writeLong(guid.getLeastSignificantBits());
        } else if (value instanceof String text) {
            writeText(text, out);
        } else {
            byte[] bytes = (byte[]) value;
            out.write(0x0B);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    private static void writeExact(BigDecimal number, DataOutputStream out) throws IOException {
        BigInteger whole = number.toBigInteger();
        if (number.scale() <= 0 && whole.equals(BigInteger.valueOf(whole.longValue()))) {
            out.write(0x02);
            out.writeLong(whole.longValue());
        } else {
            byte[] digits = number.unscaledValue().toByteArray();
            out.write(0x03);
            out.writeInt(number.scale());
            out.writeInt(digits.length);
            out.write(digits);
        }
    }

    private static void writeText(String text, DataOutputStream out) throws IOException {
        out.write(0x0A);
        out.writeInt(text.length());
        for (char unit : text.toCharArray()) {
            if (unit < 0x80) {
                out.write(unit);
            } else {
                out.write(0x80);
                out.writeChar(unit);
            }
        }
    }
}
