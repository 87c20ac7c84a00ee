package dev.hindsight.verify;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Questions to tables that someone may have tampered with. */
final class SuspectTables {
    static final String RESTORE =
            "Restore the warehouse from a backup that verifies, then load again. Keep a copy of this one as evidence.";
    static final String TABLE_ID = "table_id";

    private SuspectTables() {}

    static Field<Long> number(String column) {
        return DSL.field(DSL.name(column), Long.class);
    }

    /** The rows of a fixed table that belong to one source table and have a number in a range. */
    static Condition within(int tableId, String column, long first, long last) {
        return of(tableId).and(number(column).between(DSL.inline(first), DSL.inline(last)));
    }

    static Condition of(int tableId) {
        return number(TABLE_ID).eq(DSL.inline((long) tableId));
    }

    static long count(Warehouse warehouse, String table, Condition condition) {
        return Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found"))
                        .from(warehouse.dialect().table(table))
                        .where(condition))[0];
    }

    /** Why a table cannot be read as it is defined, if it cannot. */
    static Optional<String> unreadable(Warehouse warehouse, TableDefinition table) {
        if (!warehouse.exists(table.name())) {
            return Optional.of("The table " + table.name() + " is gone.");
        }
        Alias t = Alias.of(warehouse.dialect().table(table.name()), "t");
        try {
            warehouse.first(
                    DSL.select(t.all(Sql.names(table.columns())))
                            .from(t.table())
                            .where(Sql.ONE.eq(Sql.ZERO)),
                    table.types());
            return Optional.empty();
        } catch (Failure refused) {
            // A lost connection is no evidence of tampering, and fails again here.
            warehouse.read(FixedTables.FORMAT);
            return Optional.of("The table " + table.name() + " no longer has the columns that were written. "
                    + refused.getMessage());
        }
    }
}
