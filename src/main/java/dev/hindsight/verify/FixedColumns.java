package dev.hindsight.verify;

import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Conditions on the fixed tables that are too long to read whole. */
final class FixedColumns {
    static final String TABLE_ID = "table_id";

    private FixedColumns() {}

    static Field<Long> number(String column) {
        return DSL.field(DSL.name(column), Long.class);
    }

    /** The rows that belong to one source table. */
    static Condition ofTable(int tableId) {
        return number(TABLE_ID).eq(DSL.inline((long) tableId));
    }

    /** Those of them that have a number in a range. */
    static Condition within(int tableId, String column, long first, long last) {
        return ofTable(tableId).and(number(column).between(DSL.inline(first), DSL.inline(last)));
    }
}
