package dev.hindsight.auditor;

import java.util.Comparator;
import java.util.List;

/** A warehouse as a SQL client sees it. */
public interface Tables {
    /** In any order; null if there is no such table. */
    List<Row> rows(String table);

    /** The rows of a bookkeeping table that belong to one archived table, in the order of a column. */
    default List<Row> rows(String table, long tableId, String order) {
        return rows(table).stream()
                .filter(row -> row.number("table_id") == tableId)
                .sorted(Comparator.comparingLong(row -> row.number(order)))
                .toList();
    }
}
