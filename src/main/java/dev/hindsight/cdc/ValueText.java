package dev.hindsight.cdc;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Column values as text. Reading gives the exact value or refuses; it never rounds or guesses. */
public final class ValueText {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Pattern BRACES = Pattern.compile("^\\{(.*)}$");
    private static final int GUID_LENGTH = 36;
    private static final String DEFAULT_DAY = "1900-01-01 ";
    private static final SqlType ANY_TIME = SqlType.parse("datetime2");
    private static final SqlType ANY_OFFSET_TIME = SqlType.parse("datetimeoffset");

    private ValueText() {}

    /**
     * Reads a value of the class that {@link SqlType.Family} names.
     *
     * @throws IllegalArgumentException with the cause, which does not repeat the text
     */
    public static Object parse(String text, SqlType type) {
        return switch (type.family()) {
            case TEXT -> text;
            case BOOLEAN -> bit(text.strip());
            case INTEGER -> NumberText.integer(text.strip(), type);
            case DECIMAL -> NumberText.decimal(text.strip(), type);
            case REAL -> NumberText.real(text.strip());
            case DOUBLE -> NumberText.floating(text.strip());
            case DATE -> new TimeText(text.strip(), type).date();
            case TIME -> new TimeText(text.strip(), type).time();
            case TIMESTAMP -> new TimeText(text.strip(), type).timestamp();
            case OFFSET_TIMESTAMP -> new TimeText(text.strip(), type).offsetTimestamp();
            case GUID -> guid(text.strip());
            case BINARY -> binary(text.strip());
        };
    }

    /**
     * As {@link #parse}, for a value that a tool has saved to a file.
     *
     * @param decimalMark null to take either, where that is not ambiguous
     */
    public static Object parseSaved(String text, SqlType type, @Nullable Character decimalMark) {
        String value = text.strip();
        return switch (type.family()) {
            case INTEGER, DECIMAL, REAL, DOUBLE -> parse(SavedNumber.plain(value, type, decimalMark), type);
            // pandas makes floats of a column with a NULL.
            case BOOLEAN -> parse(value.equals("1.0") || value.equals("0.0") ? value.substring(0, 1) : value, type);
            // FreeTDS writes a time with the day that a datetime has by default.
            case TIME -> parse(value.startsWith(DEFAULT_DAY) ? value.substring(DEFAULT_DAY.length()) : value, type);
            default -> parse(text, type);
        };
    }

    /** A day or a time as a {@link LocalDateTime}, or one that has an offset as an {@link OffsetDateTime}. */
    public static Object parseAnyTime(String text) {
        String time = text.strip();
        int clock = time.indexOf(':');
        boolean offset =
                clock >= 0 && (time.endsWith("Z") || time.indexOf('+', clock) >= 0 || time.indexOf('-', clock) >= 0);
        return parse(time, offset ? ANY_OFFSET_TIME : ANY_TIME);
    }

    /** Writes a column value, or an LSN or mask, so that {@link #parse} gives it back. */
    public static String format(Object value) {
        if (value instanceof byte[] bytes) {
            return "0x" + HEX.formatHex(bytes);
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
        }
        return value.toString();
    }

    private static Boolean bit(String text) {
        if (text.equals("1") || text.equalsIgnoreCase("true")) {
            return true;
        }
        if (text.equals("0") || text.equalsIgnoreCase("false")) {
            return false;
        }
        throw new IllegalArgumentException("not a bit: write 1, 0, True or False");
    }

    private static UUID guid(String given) {
        String text =
                given.length() == GUID_LENGTH ? given : BRACES.matcher(given).replaceFirst("$1");
        // UUID.fromString also takes short groups and signs.
        boolean valid = text.length() == GUID_LENGTH;
        for (int i = 0; valid && i < GUID_LENGTH; i++) {
            char unit = text.charAt(i);
            valid = i == 8 || i == 13 || i == 18 || i == 23 ? unit == '-' : HexFormat.isHexDigit(unit);
        }
        if (!valid) {
            throw new IllegalArgumentException("not a GUID: write it as 6F9619FF-8B86-D011-B42D-00C04FC964FF");
        }
        return UUID.fromString(text);
    }

    private static byte[] binary(String text) {
        int start = text.startsWith("0x") || text.startsWith("0X") ? 2 : 0;
        byte[] bytes = new byte[(text.length() - start) / 2];
        boolean valid = (text.length() - start) % 2 == 0;
        for (int i = 0; valid && i < bytes.length; i++) {
            char high = text.charAt(start + 2 * i);
            char low = text.charAt(start + 2 * i + 1);
            valid = HexFormat.isHexDigit(high) && HexFormat.isHexDigit(low);
            bytes[i] = valid ? (byte) (HexFormat.fromHexDigit(high) << 4 | HexFormat.fromHexDigit(low)) : 0;
        }
        if (!valid) {
            throw new IllegalArgumentException("not binary: write two hex digits for each byte, as in 0x00FF");
        }
        return bytes;
    }
}
