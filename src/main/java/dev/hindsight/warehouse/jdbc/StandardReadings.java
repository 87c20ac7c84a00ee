package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.ForeignTable.Reading;
import dev.hindsight.warehouse.StoredText;

/** How an engine that stores text as {@link StoredText} reads a column of a user's table. */
public final class StandardReadings {
    private StandardReadings() {}

    /** @param value a template whose result can be cast to the type */
    public static Reading of(SqlDialect sql, String column, SqlType type, String value) {
        String typed = "cast(" + value + " as " + sql.typeName(type) + ")";
        String mark = "left(" + sql.literalSql("\uFFFF", SqlType.TEXT) + ", 1)";
        return new Reading(
                column,
                type,
                switch (type.family()) {
                    // U+FFFF would be taken for the start of an escape, so it is escaped itself.
                    case TEXT -> "replace(" + typed + ", " + mark + ", " + sql.literalSql("\uFFFF", type) + ")";
                    case DATE -> within(typed, "'0001-01-01'", "'9999-12-31'");
                    case TIMESTAMP -> within(typed, "'0001-01-01 00:00:00'", "'9999-12-31 23:59:59.999999'");
                    case OFFSET_TIMESTAMP ->
                        within(typed, "'0001-01-01 00:00:00+00'", "'9999-12-31 23:59:59.999999+00'");
                    default -> typed;
                });
    }

    private static String within(String value, String first, String last) {
        return "case when %1$s < %2$s then %2$s when %1$s > %3$s then %3$s else %1$s end".formatted(value, first, last);
    }
}
