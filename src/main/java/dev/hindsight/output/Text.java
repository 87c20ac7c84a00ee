package dev.hindsight.output;

import dev.hindsight.cdc.ValueText;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Values as text. */
public final class Text {
    private static final int ZERO_WIDTH_JOINER = 0x200D;
    private static final int ZERO_WIDTH_NON_JOINER = 0x200C;

    private Text() {}

    /** A single value, exactly, as every format spells it. */
    public static String of(Object value) {
        if (value instanceof String text) {
            return text;
        }
        if (value instanceof Instant instant) {
            return ValueText.format(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)) + "Z";
        }
        return ValueText.format(value);
    }

    /** A time with the offset that a zone had then. */
    public static String of(Instant time, ZoneId zone) {
        return of(time.atZone(zone).toOffsetDateTime());
    }

    /** The same for a sentence, as in {@code 2026-03-31 08:05:00 +02:00}. It is still a moment that may be typed. */
    public static String spoken(Instant time, ZoneId zone) {
        ZonedDateTime local = time.atZone(zone);
        return of(local.toLocalDateTime()).replace('T', ' ') + " " + nameOf(local.getOffset());
    }

    public static String nameOf(ZoneId zone) {
        return zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    }

    /** Any value on one line for a person, with NULL and the empty string told apart from text. */
    public static String readable(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> neutralised(String.valueOf(entry.getKey())) + ": " + readable(entry.getValue()))
                    .collect(Collectors.joining(", "));
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(Text::readable).collect(Collectors.joining(", "));
        }
        String text = of(value);
        return isUnclearWithoutQuotes(text) || text.codePoints().anyMatch(Text::isHidden) ? quoted(text) : text;
    }

    /** Whether a reader could take it for NULL or for quoted text, or miss its outer spaces. */
    public static boolean isUnclearWithoutQuotes(String text) {
        return text.equals("NULL") || text.startsWith(" ") || text.endsWith(" ") || text.startsWith("\"");
    }

    /** Only in quotes does a backslash start an escape, so a line break never looks like the two characters \n. */
    public static String quoted(String text) {
        return '"' + neutralised(text.replace("\\", "\\\\")) + '"';
    }

    /** Text with its control and direction characters as escapes, so that it cannot steer a terminal or fake a line. */
    public static String neutralised(String text) {
        if (text.codePoints().noneMatch(Text::isHidden)) {
            return text;
        }
        StringBuilder safe = new StringBuilder();
        text.codePoints().forEach(c -> {
            switch (c) {
                case '\n' -> safe.append("\\n");
                case '\r' -> safe.append("\\r");
                case '\t' -> safe.append("\\t");
                default -> safe.append(isHidden(c) ? String.format(Locale.ROOT, "\\u%04X", c) : Character.toString(c));
            }
        });
        return safe.toString();
    }

    /** Whether a character shows as nothing, or moves the text around it. */
    public static boolean isHidden(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL, Character.SURROGATE, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                true;
            case Character.FORMAT -> c != ZERO_WIDTH_JOINER && c != ZERO_WIDTH_NON_JOINER;
            default -> false;
        };
    }

    /** A number and its noun, as in {@code 1 row} and {@code 12,000 rows}. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** A length of time in its two largest units, as in {@code 2d 5h}. */
    public static String of(Duration time) {
        if (time.isNegative()) {
            return "-" + of(time.negated());
        } else if (time.toDays() > 0) {
            return time.toDays() + "d " + time.toHoursPart() + "h";
        } else if (time.toHours() > 0) {
            return time.toHours() + "h " + time.toMinutesPart() + "m";
        } else if (time.toMinutes() > 0) {
            return time.toMinutes() + "m " + time.toSecondsPart() + "s";
        }
        return time.toSeconds() + (time.getNano() == 0 ? "" : "." + time.toMillisPart() / 100) + "s";
    }
}
