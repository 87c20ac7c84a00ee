package dev.hindsight.warehouse.jdbc;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition;
import java.util.List;
import java.util.function.UnaryOperator;

/** The statements that add and remove a table's rows, as far as the engines write them alike. */
public record TableRows(Session session, SqlDialect sql) {
    /** The statement that adds the rows of a stage or a bracketed query, matching columns by name. */
    public String insertion(TableDefinition table, String relation) {
        String columns = sql.columnList(table.columns());
        return "insert into " + sql.quoteTable(table.name()) + " (" + columns + ") select " + columns + " from "
                + relation + " as s";
    }

    /** Deletes the rows whose keys a stage or a bracketed query has, and counts them. It is not T-SQL. */
    public long deleteMatching(TableDefinition table, String relation) {
        return session.execute("delete from " + sql.quoteTable(table.name()) + " as t using " + relation
                + " as s where " + sql.matching("t", "s", table.key()));
    }

    /**
     * The end of a statement on the table's rows, as {@code t}, that a stage lacks. Fails if deleting them could change
     * users' rows.
     *
     * @param acting the name and table of each foreign key that has an ON DELETE action
     * @param firstRow makes of that end a query for one row
     */
    public String fromRowsNotIn(
            TableDefinition table, String stage, List<List<String>> acting, UnaryOperator<String> firstRow) {
        String going = " from " + sql.quoteTable(table.name()) + " as t where not exists (select 1 from " + stage
                + " as s where " + sql.matching("t", "s", table.key()) + ")";
        if (!acting.isEmpty() && !session.rows(firstRow.apply(going)).isEmpty()) {
            throw Failure.badInput(session.place() + " has the foreign key "
                    + acting.get(0).get(0) + ", whose ON DELETE action could change rows of "
                    + acting.get(0).get(1) + " when rows of " + table.name()
                    + " go. Nothing was changed. Drop that action, and run again.");
        }
        return going;
    }
}
