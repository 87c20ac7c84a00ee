package dev.hindsight.output;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.dhatim.fastexcel.StyleSetter;
import org.dhatim.fastexcel.Worksheet;
import org.jspecify.annotations.Nullable;

/**
 * A value as Excel is to hold it: a number or a date where that loses nothing, and otherwise its exact text.
 *
 * @param width the characters it shows
 * @param room the characters that a later value of its kind may need, so as not to show as ####
 */
record SheetCell(@Nullable Object content, Look look, int width, int room) {
    static final int MAX_LENGTH = 32_767;

    private static final String DATE = "yyyy-mm-dd";
    private static final String TIME = "hh:mm:ss";
    private static final String MILLIS = ".000";
    static final int DATE_TIME_WIDTH = (DATE + " " + TIME + MILLIS).length();

    private static final int MAX_DIGITS = 15;
    private static final int MAX_DECIMALS = 30;
    private static final int MAX_PLAIN_DIGITS = 38;
    private static final BigDecimal SMALLEST = new BigDecimal("2.2251E-308");
    private static final BigDecimal LARGEST = new BigDecimal("9.99999999999999E+307");

    /** Excel counts a 29 February 1900, so spreadsheets disagree about the days before this. */
    private static final LocalDate FIRST_DAY = LocalDate.of(1900, 3, 1);

    private static final LocalDate LAST_DAY = LocalDate.of(9999, 12, 31);
    private static final long DAY_ZERO = LocalDate.of(1899, 12, 30).toEpochDay();
    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final int NANOS_PER_MILLI = 1_000_000;

    /** Older Excels show longer text in the Text format as ####. */
    private static final int TEXT_FORMAT_LENGTH = 255;

    private static final Pattern FORMULA = Pattern.compile("\\s*+[=+\\-@]");
    private static final Look GENERAL = new Look(null, false, false);
    private static final SheetCell NOTHING = new SheetCell(null, GENERAL, 0, 0);

    record Look(@Nullable String format, boolean remark, boolean wrapped) {
        StyleSetter on(StyleSetter style) {
            style.format(format).verticalAlignment("top").wrapText(wrapped);
            return remark ? style.italic().fontColor("FF767676") : style;
        }
    }

    static SheetCell of(@Nullable Object value) {
        if (value == null) {
            return NOTHING;
        } else if (value instanceof Workbook.Remark remark) {
            return text(remark.text(), true);
        } else if (value instanceof Collection<?> items) {
            return of(items.stream()
                    .map(item -> item == null ? "NULL" : Text.of(item))
                    .collect(Collectors.joining(", ")));
        }
        SheetCell typed = typed(value);
        if (typed != null) {
            return typed;
        }
        String text = Text.of(value);
        return text.isEmpty() ? text("(empty)", true) : text(text, false);
    }

    private static @Nullable SheetCell typed(Object value) {
        if (value instanceof Boolean) {
            return new SheetCell(value, GENERAL, "FALSE".length(), "FALSE".length());
        } else if (value instanceof Long || value instanceof Integer) {
            return number(BigDecimal.valueOf(((Number) value).longValue()), MAX_PLAIN_DIGITS);
        } else if (value instanceof BigDecimal number) {
            return number(number, MAX_PLAIN_DIGITS);
        } else if (value instanceof Float || value instanceof Double) {
            return floating((Number) value);
        } else if (value instanceof LocalDate day) {
            return holds(day) ? dated(day.toEpochDay() - DAY_ZERO, DATE, DATE.length()) : null;
        } else if (value instanceof LocalTime time) {
            return timed(0, time, TIME);
        } else if (value instanceof LocalDateTime time) {
            LocalDate day = time.toLocalDate();
            return holds(day) ? timed(day.toEpochDay() - DAY_ZERO, time.toLocalTime(), DATE + " " + TIME) : null;
        } else if (value instanceof Instant instant) {
            return typed(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
        }
        return null;
    }

    private static SheetCell text(String text, boolean remark) {
        // The Text format keeps an edited cell from becoming a formula, which matters more than how a long one shows.
        boolean asText =
                text.length() <= TEXT_FORMAT_LENGTH || FORMULA.matcher(text).lookingAt();
        // Excel shows a line break only in a cell that wraps.
        Look look = new Look(asText ? "@" : null, remark, text.indexOf('\n') >= 0);
        return new SheetCell(text, look, text.length(), 0);
    }

    private static @Nullable SheetCell floating(Number value) {
        double wide = value.doubleValue();
        if (!Double.isFinite(wide) || Double.compare(wide, -0.0) == 0) {
            return null;
        }
        // Java 17's own toString does not always give the shortest digits.
        String shortest =
                value instanceof Float single ? NumberOutput.toString(single, true) : NumberOutput.toString(wide, true);
        return number(new BigDecimal(shortest).stripTrailingZeros(), MAX_DIGITS);
    }

    private static @Nullable SheetCell number(BigDecimal number, int plainDigits) {
        BigDecimal bare = number.stripTrailingZeros();
        BigDecimal size = bare.abs();
        if (bare.precision() > MAX_DIGITS
                || size.compareTo(LARGEST) > 0
                || (size.signum() != 0 && size.compareTo(SMALLEST) < 0)) {
            return null;
        }
        int whole = Math.max(1, bare.precision() - bare.scale());
        boolean scientific = whole > plainDigits || bare.scale() > MAX_DECIMALS;
        int decimals = scientific ? bare.precision() - 1 : Math.min(Math.max(0, number.scale()), MAX_DECIMALS);
        String format = (decimals == 0 ? "0" : "0." + "0".repeat(decimals)) + (scientific ? "E+00" : "");
        int width = format.length() + (scientific ? 2 : whole);
        return new SheetCell(number, new Look(format, false, false), width, Math.max(width, MAX_DIGITS) + 2);
    }

    private static boolean holds(LocalDate day) {
        return !day.isBefore(FIRST_DAY) && !day.isAfter(LAST_DAY);
    }

    private static @Nullable SheetCell timed(long day, LocalTime time, String format) {
        if (time.getNano() % NANOS_PER_MILLI != 0) {
            return null;
        }
        long millis = day * MILLIS_PER_DAY + time.toNanoOfDay() / NANOS_PER_MILLI;
        double serial = (double) millis / MILLIS_PER_DAY;
        // LibreOffice may show a serial that falls short by its last bit as the second before.
        if (Math.fma(serial, (double) MILLIS_PER_DAY, (double) -millis) < 0) {
            serial = Math.nextUp(serial);
        }
        return dated(serial, time.getNano() == 0 ? format : format + MILLIS, format.length() + MILLIS.length());
    }

    private static SheetCell dated(Number serial, String format, int room) {
        return new SheetCell(serial, new Look(format, false, false), format.length(), room);
    }

    int length() {
        return content instanceof String text ? text.length() : 0;
    }

    boolean isTooLong() {
        return length() > MAX_LENGTH;
    }

    /** Writes the content, and leaves the look to the caller. */
    void write(Worksheet sheet, int row, int column) {
        if (content instanceof String text) {
            SheetText.write(sheet, row, column, text);
        } else if (content instanceof Number number) {
            sheet.value(row, column, number);
        } else if (content instanceof Boolean flag) {
            sheet.value(row, column, flag);
        }
    }
}
