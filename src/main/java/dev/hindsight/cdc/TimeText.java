package dev.hindsight.cdc;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads one date or time for {@link ValueText}, left to right. Several times faster than the JDK's formatters. */
final class TimeText {
    private static final int[] TENS = {
        1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
    };
    private static final int NANO_DIGITS = 9;
    private static final int NANOS_PER_MILLI = 1_000_000;
    private static final Pattern YEAR_LAST = Pattern.compile("\\d{1,2}[/-]\\d{1,2}[/-]\\d{2,4}\\b.*");
    private static final Pattern MINUTES_ONLY = Pattern.compile("\\d\\d:\\d\\d[.,]\\d");

    private final String text;
    private final SqlType type;
    private int at;

    TimeText(String text, SqlType type) {
        this.text = text;
        this.type = type;
    }

    /** A time of midnight may follow, since .NET and Excel have no date without one. */
    LocalDate date() {
        LocalDate day = day();
        if (at < text.length() && !clockAfterDay().equals(LocalTime.MIDNIGHT)) {
            throw new IllegalArgumentException("a date has no time of day");
        }
        return ended(day);
    }

    LocalTime time() {
        return ended(atScale(clock(true)));
    }

    LocalDateTime timestamp() {
        LocalDate day = day();
        LocalTime clock = at == text.length() ? LocalTime.MIDNIGHT : clockAfterDay();
        skip(' ');
        if (skip('Z') || skip('+') || skip('-')) {
            throw new IllegalArgumentException(type + " has no time zone: write the time as the server holds it");
        }
        int belowMilli = clock.getNano() % NANOS_PER_MILLI;
        if (type.kind() == SqlType.Kind.DATETIME && belowMilli != 0 && isTick(clock.getNano())) {
            int rounding = belowMilli < NANOS_PER_MILLI / 2 ? -belowMilli : NANOS_PER_MILLI - belowMilli;
            return ended(day.atTime(clock.plusNanos(rounding)));
        }
        return ended(day.atTime(atScale(clock)));
    }

    /** Whether this is a 300th of a second with more digits than the server prints, as some drivers give it. */
    private static boolean isTick(int nanos) {
        double ticks = nanos * 300e-9;
        return Math.abs(ticks - Math.rint(ticks)) < 0.001 && ticks < 299.5;
    }

    OffsetDateTime offsetTimestamp() {
        LocalDateTime local = day().atTime(atScale(clockAfterDay()));
        skip(' ');
        if (skip('Z')) {
            return ended(local.atOffset(ZoneOffset.UTC));
        }
        int sign = skip('-') ? -1 : skip('+') ? 1 : 0;
        if (sign == 0) {
            throw malformed();
        }
        int hours = number(2, 2);
        skip(':');
        int minutes = at == text.length() ? 0 : number(2, 2);
        if (minutes > 59 || hours * 60 + minutes > 14 * 60) {
            throw new IllegalArgumentException("an offset is at most 14:00");
        }
        return ended(local.atOffset(ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes)));
    }

    /** Year first, or day first with dots, which no country writes the other way round. */
    private LocalDate day() {
        int first = number(1, 8);
        if (at == 8) {
            return day(first / 10_000, first / 100 % 100, first % 100);
        }
        boolean yearFirst = at == 4;
        char separator = at < text.length() ? text.charAt(at) : ' ';
        if (separator != '.' && !(yearFirst && (separator == '-' || separator == '/'))) {
            throw malformed();
        }
        at++;
        int month = number(1, 2);
        expect(separator);
        return yearFirst ? day(first, month, number(1, 2)) : day(number(4, 4), month, first);
    }

    private static LocalDate day(int year, int month, int day) {
        try {
            if (year > 0) {
                return LocalDate.of(year, month, day);
            }
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("there is no such day", e);
        }
        throw new IllegalArgumentException("there is no year 0");
    }

    private LocalTime clockAfterDay() {
        if (skip('T')) {
            return clock(true);
        }
        expect(' ');
        return clock(type.kind() == SqlType.Kind.SMALLDATETIME || type.kind() == SqlType.Kind.DATE);
    }

    private LocalTime clock(boolean secondsOptional) {
        int hour = number(1, 2);
        expect(':');
        int minute = number(2, 2);
        int second = 0;
        int nanos = 0;
        if (skip(':')) {
            second = number(2, 2);
            if (skip('.') || skip(',')) {
                int start = at;
                nanos = number(1, NANO_DIGITS) * TENS[NANO_DIGITS - (at - start)];
            }
        } else if (!secondsOptional) {
            throw new IllegalArgumentException(
                    "the time has lost its seconds, as when Excel saves it: write it as in " + example());
        }
        if (text.startsWith(" AM", at) || text.startsWith(" PM", at)) {
            hour = hour < 1 || hour > 12 ? 24 : hour % 12 + (text.charAt(at + 1) == 'P' ? 12 : 0);
            at += 3;
        }
        if (hour > 23 || minute > 59 || second > 59) {
            throw MINUTES_ONLY.matcher(text).matches()
                    ? malformed()
                    : new IllegalArgumentException("there is no such time of day");
        }
        return LocalTime.of(hour, minute, second, nanos);
    }

    private LocalTime atScale(LocalTime clock) {
        if (clock.getNano() % TENS[NANO_DIGITS - type.scale()] != 0) {
            throw new IllegalArgumentException("the time has more digits after the point than " + type + " holds");
        }
        return clock;
    }

    private int number(int fewest, int most) {
        int start = at;
        int end = Math.min(text.length(), start + most);
        int value = 0;
        while (at < end && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            value = value * 10 + (text.charAt(at++) - '0');
        }
        if (at - start < fewest) {
            throw malformed();
        }
        return value;
    }

    private boolean skip(char unit) {
        boolean there = at < text.length() && text.charAt(at) == unit;
        at += there ? 1 : 0;
        return there;
    }

    private void expect(char unit) {
        if (!skip(unit)) {
            throw malformed();
        }
    }

    private <T> T ended(T value) {
        if (at < text.length()) {
            throw malformed();
        }
        return value;
    }

    private IllegalArgumentException malformed() {
        String cause = "not a " + type.kind().name().toLowerCase(Locale.ROOT);
        if (YEAR_LAST.matcher(text).matches()) {
            cause = "in this regional form, day and month could be either way round";
        } else if (MINUTES_ONLY.matcher(text).matches()) {
            cause = "only minutes and seconds are left, as when Excel saves a time";
        }
        return new IllegalArgumentException(cause + ": write it as in " + example());
    }

    private String example() {
        return switch (type.family()) {
            case DATE -> "2026-03-31";
            case TIME -> "08:05:00";
            case OFFSET_TIMESTAMP -> "2026-03-31 08:05:00 +01:00";
            default -> "2026-03-31 08:05:00";
        };
    }
}
