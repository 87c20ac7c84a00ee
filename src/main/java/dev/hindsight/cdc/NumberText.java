package dev.hindsight.cdc;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers for {@link ValueText}. */
final class NumberText {
    /** So many digits always fit a long. */
    private static final int SAFE_DIGITS = 18;

    private static final int EXACT_DOUBLE_DIGITS = 15;
    private static final String EXAMPLE = "-1234.5";
    private static final String WHOLE_EXAMPLE = "1234";
    private static final int LONGEST = 400;
    private static final Pattern PLAIN = Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)");
    private static final Pattern SCIENTIFIC = Pattern.compile(PLAIN + "[eE][+-]?\\d++");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?\\d*+,\\d++(?:[eE][+-]?\\d++)?");
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");

    private NumberText() {}

    static Long integer(String text, SqlType type) {
        long value = digits(text);
        if (value < 0) {
            if (MAYBE_THOUSANDS.matcher(text).matches()) {
                throw ambiguous(WHOLE_EXAMPLE);
            }
            try {
                value = exact(text, WHOLE_EXAMPLE).longValueExact();
            } catch (ArithmeticException e) {
                throw doesNotFit(type);
            }
        }
        boolean fits =
                switch (type.kind()) {
                    case TINYINT -> value >= 0 && value <= 255;
                    case SMALLINT -> value == (short) value;
                    case INT -> value == (int) value;
                    default -> true;
                };
        if (!fits) {
            throw doesNotFit(type);
        }
        return value;
    }

    /** The value of a few bare digits, or -1. */
    private static long digits(String text) {
        if (text.isEmpty() || text.length() > SAFE_DIGITS) {
            return -1;
        }
        long value = 0;
        for (int i = 0; i < text.length(); i++) {
            int digit = text.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    static BigDecimal decimal(String text, SqlType type) {
        BigDecimal value;
        try {
            value = exact(text, EXAMPLE).setScale(type.scale(), RoundingMode.UNNECESSARY);
        } catch (ArithmeticException e) {
            throw doesNotFit(type);
        }
        if (value.precision() > type.size()) {
            throw doesNotFit(type);
        }
        return value;
    }

    private static BigDecimal exact(String text, String example) {
        BigDecimal quick = shortDecimal(text);
        if (quick != null) {
            return quick;
        }
        String number = withPoint(text, example);
        if (!PLAIN.matcher(number).matches()) {
            throw new IllegalArgumentException("the number has an exponent, so digits may be lost, as when Excel saves"
                    + " a long number: write every digit");
        }
        return new BigDecimal(number);
    }

    private static @Nullable BigDecimal shortDecimal(String text) {
        if (text.length() > SAFE_DIGITS) {
            return null;
        }
        boolean negative = text.startsWith("-");
        long unscaled = 0;
        int point = -1;
        boolean anyDigit = false;
        for (int i = negative ? 1 : 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit >= '0' && unit <= '9') {
                unscaled = unscaled * 10 + (unit - '0');
                anyDigit = true;
            } else if (unit == '.' && point < 0) {
                point = i;
            } else {
                return null;
            }
        }
        int scale = point < 0 ? 0 : text.length() - point - 1;
        return anyDigit ? BigDecimal.valueOf(negative ? -unscaled : unscaled, scale) : null;
    }

    static Float real(String text) {
        float value = Float.parseFloat(withPoint(text, EXAMPLE));
        if (Float.isInfinite(value)) {
            throw new IllegalArgumentException("the number does not fit real");
        }
        return value;
    }

    static Double floating(String text) {
        // The JDK divides a short decimal's digits by a power of ten, which rounds once, and is quicker than parsing.
        BigDecimal quick = text.length() <= EXACT_DOUBLE_DIGITS ? shortDecimal(text) : null;
        if (quick != null && quick.signum() != 0) {
            return quick.doubleValue();
        }
        double value = Double.parseDouble(withPoint(text, EXAMPLE));
        if (Double.isInfinite(value)) {
            throw new IllegalArgumentException("the number does not fit float");
        }
        return value;
    }

    /** The text as a number with a decimal point. Java's parsers alone would also take NaN, hex and suffixes. */
    private static String withPoint(String text, String example) {
        if (text.length() <= LONGEST) {
            if (isPlain(text) || SCIENTIFIC.matcher(text).matches()) {
                return text;
            }
            if (MAYBE_THOUSANDS.matcher(text).matches()) {
                throw ambiguous(example);
            }
            if (DECIMAL_COMMA.matcher(text).matches()) {
                return text.replace(',', '.');
            }
        }
        throw new IllegalArgumentException(
                "not a number: write it as in " + example + ", with no thousands separator or currency sign"
                        + (text.contains(",") || text.indexOf('.') != text.lastIndexOf('.')
                                ? ", or for an export set source.decimal_mark"
                                : ""));
    }

    private static boolean isPlain(String text) {
        int points = 0;
        int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        for (int i = start; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit == '.') {
                points++;
            } else if (unit < '0' || unit > '9') {
                return false;
            }
        }
        return points <= 1 && text.length() > start + points;
    }

    private static IllegalArgumentException ambiguous(String example) {
        return new IllegalArgumentException("the separator could mark thousands or decimals: write the number as in"
                + " " + example + ", or for an export set source.decimal_mark");
    }

    private static IllegalArgumentException doesNotFit(SqlType type) {
        return new IllegalArgumentException("the number does not fit " + type);
    }
}
