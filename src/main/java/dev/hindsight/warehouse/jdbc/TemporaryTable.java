package dev.hindsight.warehouse.jdbc;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Stage;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** A stage, by the name that the engine's SQL knows it under. */
record TemporaryTable(Session session, SqlDialect sql, String name, long size) implements Stage {
    @Override
    public Table<?> table() {
        return DSL.table(DSL.name(name));
    }

    @Override
    public void close() {
        try {
            session.execute("drop table if exists " + sql.quote(name));
        } catch (Failure brokenSession) {
            // The stage goes with the session, and the next call reports the trouble.
        }
    }
}
