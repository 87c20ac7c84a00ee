package dev.hindsight.output;

import dev.hindsight.cdc.SqlType;

/** What a column of results holds, for the formats that have types. */
public record ResultType(SqlType type, Form form) {
    public static final ResultType INSTANT = of(SqlType.parse("datetimeoffset(6)"));
    public static final ResultType NAMES = new ResultType(SqlType.TEXT, Form.LIST);

    public enum Form {
        /** A time is whole to the microsecond, and its offset means nothing. */
        PLAIN,
        /** A time has its seventh digit and its offset. A value may be of a type that the column had earlier. */
        EXACT,
        LIST
    }

    public static ResultType of(SqlType type) {
        return new ResultType(type, Form.PLAIN);
    }

    public static ResultType exact(SqlType type) {
        return new ResultType(type, Form.EXACT);
    }
}
