package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.ForeignTable.Reading;

/** How DuckDB and PostgreSQL read a column of a user's table. */
public final class StandardReadings {
    private StandardReadings() {}

    /** @param value a template whose result can be cast to the type */
    public static Reading of(SqlDialect sql, String column, SqlType type, String value) {
        String typed = "cast(" + value + " as " + sql.typeName(type) + ")";
        return new Reading(
                column,
                type,
                switch (type.family()) {
                    // The one character that StoredText would take for the start of an escape.
                    case TEXT -> "replace(" + typed + ", chr(65535), chr(65535) || 'FFFF')";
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
