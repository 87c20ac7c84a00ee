package dev.hindsight.warehouse.jdbc;

import org.jooq.VisitContext;
import org.jooq.VisitListener;
import org.jooq.impl.DSL;
import org.jooq.impl.TableImpl;

/** Puts a schema before each table that a query reads by a bare name. */
record DefaultSchemaNamer(String schema) implements VisitListener {
    @Override
    public void visitStart(VisitContext visit) {
        // The alias before a column is a table to jOOQ too, but is not being declared there.
        if (visit.queryPart() instanceof TableImpl<?> table
                && visit.context().declareTables()
                && table.getSchema() == null) {
            visit.queryPart(DSL.table(DSL.name(schema, table.getName())));
        }
    }
}
