package dev.hindsight.warehouse.postgres;

import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.TableRows;
import java.util.stream.Collectors;

/** Adds staged rows to a table, each replacing the row that has its key. */
record Upsert(Session session, PostgresDialect sql, PostgresIndexes indexes) {
    void run(TableDefinition table, String stage, long rows) {
        String name = sql.quoteTable(table.name());
        String insertion = new TableRows(session, sql).insertion(table, stage);
        if (session.rows("select 1 from " + name + " limit 1").isEmpty()) {
            session.execute(insertion);
        } else if (indexes.hasKey(table)) {
            session.execute(insertion + " on conflict (" + sql.quoted(table.key()) + ") do update set "
                    + assignments(table, "excluded"));
        } else {
            String sameKey = sql.matching("t", "s", table.key());
            session.execute("update " + name + " as t set " + assignments(table, "s") + " from " + stage
                    + " as s where " + sameKey);
            session.execute(insertion + " where not exists (select 1 from " + name + " as t where " + sameKey + ")");
        }
        indexes.wrote(table, rows);
    }

    private String assignments(TableDefinition table, String source) {
        return table.columns().stream()
                .map(column -> sql.quote(column.name()))
                .map(column -> column + " = " + source + "." + column)
                .collect(Collectors.joining(", "));
    }
}
