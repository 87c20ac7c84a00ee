package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a text constant as another type, so that a mistake in it is refused and does not become NULL. */
final class Constants {
    private static final Pattern MOMENT = Pattern.compile(
            "(?:(\\d{4})-?(\\d\\d)-?(\\d\\d))?"
                    + "(?:(?:^|[ T])(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|[+-](?:0\\d|1[0-3]):[0-5]\\d|[+-]14:00)?)?");

    private Constants() {}

    /** A time is cut to the microsecond, whatever the type's scale. */
    static Object read(String constant, SqlType type) {
        String text = constant.strip();
        try {
            return switch (type.family()) {
                case DATE -> moment(text).toLocalDate();
                case TIME -> moment(text).toLocalTime();
                case TIMESTAMP -> moment(text).toLocalDateTime();
                case OFFSET_TIMESTAMP -> moment(text);
                case DECIMAL -> ValueText.parse(rounded(text, type.scale()), type);
                default -> ValueText.parse(text, type);
            };
        } catch (IllegalArgumentException | DateTimeParseException e) {
            String example =
                    switch (type.family()) {
                        case DATE, TIMESTAMP, OFFSET_TIMESTAMP -> "a date: write '2024-01-31' or '2024-01-31 23:59:00'";
                        case TIME -> "a time: write '23:59:00'";
                        case GUID -> "a uniqueidentifier: write '6F9619FF-8B86-D011-B42D-00C04FC964FF'";
                        default -> "a value of " + type + ": write a number that fits it";
                    };
            throw new IllegalArgumentException("the text '" + constant + "' is not " + example, e);
        }
    }

    private static String rounded(String text, int scale) {
        return text.matches("[+-]?\\d*\\.\\d+")
                ? new BigDecimal(text).setScale(scale, RoundingMode.HALF_UP).toPlainString()
                : text;
    }

    private static OffsetDateTime moment(String text) {
        Matcher parts = MOMENT.matcher(text);
        if (text.isEmpty() || !parts.matches() || "0000".equals(parts.group(1))) {
            throw new IllegalArgumentException("not ISO 8601");
        }
        LocalDate day = LocalDate.parse(
                parts.group(1) == null ? "1900-01-01" : parts.group(1) + "-" + parts.group(2) + "-" + parts.group(3));
        LocalTime time = parts.group(4) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(4));
        return LocalDateTime.of(day, time.truncatedTo(ChronoUnit.MICROS))
                .atOffset(parts.group(5) == null ? ZoneOffset.UTC : ZoneOffset.of(parts.group(5)));
    }
}
