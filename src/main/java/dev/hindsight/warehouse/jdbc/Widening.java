package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;

/** Which change of a column's type loses no value. */
public final class Widening {
    private static final int DIGITS_OF_A_REAL = 7;
    private static final int DIGITS_OF_A_DOUBLE = 15;

    private Widening() {}

    public static boolean holds(SqlType wide, SqlType narrow) {
        Family from = narrow.family();
        boolean whole = from == Family.INTEGER || from == Family.BOOLEAN;
        return switch (wide.family()) {
            case TEXT, BINARY -> from == wide.family() ? length(wide) >= length(narrow) : wide.family() == Family.TEXT;
            case INTEGER -> whole && wide.wholeDigits() >= narrow.wholeDigits();
            case DECIMAL ->
                (whole || from == Family.DECIMAL)
                        && wide.scale() >= narrow.scale()
                        && wide.wholeDigits() >= narrow.wholeDigits();
            case REAL -> from == Family.REAL || (whole && narrow.wholeDigits() <= DIGITS_OF_A_REAL);
            case DOUBLE ->
                from == Family.DOUBLE || from == Family.REAL || (whole && narrow.wholeDigits() <= DIGITS_OF_A_DOUBLE);
            case TIME -> from == Family.TIME && wide.scale() >= narrow.scale();
            case TIMESTAMP, OFFSET_TIMESTAMP ->
                from == Family.DATE
                        || (from == wide.family() ? wide.scale() >= narrow.scale() : from == Family.TIMESTAMP);
            case BOOLEAN, DATE, GUID -> from == wide.family();
        };
    }

    private static int length(SqlType type) {
        return type.size() <= 0 ? Integer.MAX_VALUE : type.size();
    }
}
