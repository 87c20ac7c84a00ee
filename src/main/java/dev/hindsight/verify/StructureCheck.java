package dev.hindsight.verify;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.Optional;
import org.jooq.impl.DSL;

/** Finds a table that was dropped, or that has lost a column. */
final class StructureCheck {
    private StructureCheck() {}

    /** Why a table cannot be read as it is defined, if it cannot. */
    static Optional<String> fault(Warehouse warehouse, TableDefinition table) {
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
