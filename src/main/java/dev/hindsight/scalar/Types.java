package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.expression.Expression;
import java.util.List;

/** SQL Server's rules for the type of a result. */
final class Types {
    static final int MOST_DIGITS = 38;
    static final SqlType FLOAT = SqlType.parse("float");
    static final SqlType DATE = SqlType.parse("date");
    /** What untyped text is read as where an exact number is wanted. It holds any bigint. */
    static final SqlType ANY_NUMBER = decimal(19, 10);

    private static final int LEAST_REDUCED_SCALE = 6;
    private static final int MICROSECOND_DIGITS = 6;
    /** Values of two decimals that do not fit one type keep at least so many digits after the point. */
    private static final int LEAST_COMMON_SCALE = 18;

    private Types() {}

    static SqlType decimal(int wholeDigits, int scale) {
        return SqlType.of("decimal", Math.max(1, Math.min(wholeDigits + scale, MOST_DIGITS)), scale);
    }

    static boolean isNumber(SqlType type) {
        return isExact(type) || isFloating(type);
    }

    static boolean isExact(SqlType type) {
        return List.of(Family.BOOLEAN, Family.INTEGER, Family.DECIMAL).contains(type.family());
    }

    static boolean isFloating(SqlType type) {
        return type.family() == Family.REAL || type.family() == Family.DOUBLE;
    }

    static boolean isMoney(SqlType type) {
        return type.kind() == Kind.MONEY || type.kind() == Kind.SMALLMONEY;
    }

    static boolean hasDate(SqlType type) {
        return List.of(Family.DATE, Family.TIMESTAMP, Family.OFFSET_TIMESTAMP).contains(type.family());
    }

    /**
     * An exact number's type as a decimal. An integer constant has only the digits that it is written with, and a result
     * of ints has an int's unless it can need more.
     */
    static SqlType asDecimal(Term number) {
        if (number.isWidened()) {
            return decimal(
                    Math.max(
                            SqlType.INT.wholeDigits(),
                            String.valueOf(number.reach()).length()),
                    0);
        }
        Expression source = number.source() instanceof Expression.Negation minus ? minus.value() : number.source();
        return source instanceof Expression.Numeral numeral && numeral.type().equals(SqlType.INT)
                ? decimal(numeral.number().precision(), 0)
                : decimal(number.type().wholeDigits(), number.type().scale());
    }

    /** The type to which values are brought to be compared, or to be the results of one CASE. */
    static SqlType common(List<Term> terms) {
        List<Term> fixed = terms.stream().filter(term -> !term.adapts()).toList();
        if (fixed.isEmpty()) {
            return terms.stream().allMatch(Term::isNull) ? SqlType.INT : SqlType.TEXT;
        }
        Term first = fixed.get(0);
        boolean decimals = fixed.stream().anyMatch(term -> term.type().kind() == Kind.DECIMAL);
        SqlType common = null;
        for (Term term : fixed) {
            if (term.family() != first.family()
                    && !(isNumber(term.type()) && isNumber(first.type()))
                    && !(hasDate(term.type()) && hasDate(first.type()))) {
                throw new IllegalArgumentException(
                        "the types of " + first + " and " + term + " do not go together: CAST one to the other's type");
            }
            SqlType own = decimals && isExact(term.type()) ? asDecimal(term) : term.type();
            common = common == null ? own : wider(common, own);
        }
        SqlType found = common == null ? first.type() : common;
        if (terms.stream().noneMatch(term -> term.adapts() && !term.isNull())) {
            return found;
        }
        // Text may have more digits than the column or constant that it meets.
        boolean untyped = terms.stream().anyMatch(term -> term.isText() && term.untyped());
        return switch (found.family()) {
            case BOOLEAN, INTEGER, DECIMAL -> untyped ? wider(found, ANY_NUMBER) : found;
            case DATE -> untyped ? SqlType.TIMESTAMP : found;
            case TIME, OFFSET_TIMESTAMP -> SqlType.of(found.kind().name(), 0, MICROSECOND_DIGITS);
            case TIMESTAMP -> SqlType.TIMESTAMP;
            default -> found;
        };
    }

    private static SqlType wider(SqlType one, SqlType other) {
        if (one.equals(other)) {
            return one;
        }
        SqlType higher = one.family().compareTo(other.family()) >= 0 ? one : other;
        int wholeDigits = Math.max(one.wholeDigits(), other.wholeDigits());
        int scale = Math.max(one.scale(), other.scale());
        return switch (higher.family()) {
            case INTEGER -> one.wholeDigits() == wholeDigits ? one : other;
            case DECIMAL ->
                one.kind() != Kind.DECIMAL && other.kind() != Kind.DECIMAL
                        ? SqlType.parse("money")
                        : decimal(
                                wholeDigits, Math.min(scale, Math.max(MOST_DIGITS - wholeDigits, LEAST_COMMON_SCALE)));
            case TIMESTAMP -> SqlType.of("datetime2", 0, scale);
            case TIME, OFFSET_TIMESTAMP -> SqlType.of(higher.kind().name(), 0, scale);
            case TEXT -> SqlType.TEXT;
            case BINARY -> SqlType.parse("varbinary(max)");
            default -> higher;
        };
    }

    /** Of two decimals. Past 38 digits, the scale gives way to the digits before the point, but not below 6. */
    static SqlType productOrQuotient(char operator, SqlType left, SqlType right) {
        int wholeDigits = left.wholeDigits() + (operator == '*' ? right.wholeDigits() + 1 : right.scale());
        int scale = operator == '*'
                ? left.scale() + right.scale()
                : Math.max(LEAST_REDUCED_SCALE, left.scale() + right.size() + 1);
        return decimal(wholeDigits, Math.min(scale, Math.max(MOST_DIGITS - wholeDigits, LEAST_REDUCED_SCALE)));
    }

    /**
     * A decimal of at most 37 digits, which leaves room for a carry. One of 38 loses a digit on the side of the point
     * that has more.
     */
    static SqlType withRoomToCarry(int wholeDigits, int scale) {
        int kept = Math.min(scale, MOST_DIGITS - wholeDigits);
        if (wholeDigits + kept < MOST_DIGITS) {
            return decimal(wholeDigits, kept);
        }
        return wholeDigits >= kept ? decimal(wholeDigits - 1, kept) : decimal(wholeDigits, kept - 1);
    }
}
