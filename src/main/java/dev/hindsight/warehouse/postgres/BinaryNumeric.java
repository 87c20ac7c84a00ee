package dev.hindsight.warehouse.postgres;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.OptionalLong;

/**
 * PostgreSQL's binary form of a numeric whose digits fit a long. The driver's conversions are slower, and are left the others.
 *
 * <p>It is a count of digits to the base 10,000, the power of the first, a sign, a scale, and those digits. So 12345.60 is
 * {@code 3, 1, +, 2} and {@code 1, 2345, 6000}.
 */
final class BinaryNumeric {
    private static final int GROUP = 10_000;
    private static final int DIGITS_A_GROUP = 4;
    private static final int MOST_GROUPS = 4;
    private static final int HEAD_BYTES = 4 * Short.BYTES;
    private static final short NEGATIVE = 0x4000;

    /** Of a value that {@link #write} writes, with its length. */
    static final int MOST_BYTES = Integer.BYTES + HEAD_BYTES + MOST_GROUPS * Short.BYTES;

    private BinaryNumeric() {}

    /** Writes a length and then a number whose scale is not negative. False, with nothing written, if it has too many digits. */
    static boolean write(BigDecimal number, ByteBuffer out) {
        int groupsAfterPoint = (number.scale() + DIGITS_A_GROUP - 1) / DIGITS_A_GROUP;
        int shift = groupsAfterPoint * DIGITS_A_GROUP;
        int count = (number.precision() - number.scale() + shift + DIGITS_A_GROUP - 1) / DIGITS_A_GROUP;
        if (count > MOST_GROUPS) {
            return false;
        }
        long digits = Math.abs(number.movePointRight(shift).longValue());
        out.putInt(HEAD_BYTES + count * Short.BYTES)
                .putShort((short) count)
                .putShort((short) (count - groupsAfterPoint - 1))
                .putShort(number.signum() < 0 ? NEGATIVE : 0)
                .putShort((short) number.scale());
        for (int i = count - 1; i >= 0; i--, digits /= GROUP) {
            out.putShort(out.position() + i * Short.BYTES, (short) (digits % GROUP));
        }
        out.position(out.position() + count * Short.BYTES);
        return true;
    }

    /** The number's digits at a scale. Empty if there are too many, or if it is no number. */
    static OptionalLong read(ByteBuffer row, int start, int scale) {
        int count = row.getShort(start);
        int sign = row.getShort(start + 2 * Short.BYTES);
        int shift = DIGITS_A_GROUP * (row.getShort(start + Short.BYTES) + 1 - count) + scale;
        if (count > MOST_GROUPS || (sign != 0 && sign != NEGATIVE) || row.getShort(start + 3 * Short.BYTES) > scale) {
            return OptionalLong.empty();
        }
        long digits = 0;
        for (int i = 0; i < count; i++) {
            digits = digits * GROUP + row.getShort(start + HEAD_BYTES + i * Short.BYTES);
        }
        for (; shift < 0; shift++) {
            digits /= 10;
        }
        for (; shift > 0; shift--) {
            digits = Math.multiplyExact(digits, 10);
        }
        return OptionalLong.of(sign == 0 ? digits : -digits);
    }
}
