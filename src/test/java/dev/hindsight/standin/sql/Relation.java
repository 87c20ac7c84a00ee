package dev.hindsight.standin.sql;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table, a view or the result of a routine.
 *
 * @param clusteredBy the columns in whose order the rows come, the first of them an LSN or a whole number; or none
 */
public record Relation(List<Column> columns, List<String> clusteredBy, Scan scan) {
    /** Bounds are inclusive and only a hint: the query's own conditions are checked on each row. A number has eight bytes. */
    public interface Scan {
        Iterator<@Nullable Object[]> rows(byte @Nullable [] from, byte @Nullable [] to, boolean back);
    }

    /** Rows in no promised order. */
    public static Relation of(List<Column> columns, Iterable<@Nullable Object[]> rows) {
        return new Relation(columns, List.of(), (from, to, back) -> rows.iterator());
    }

    public Iterator<@Nullable Object[]> rows() {
        return scan.rows(null, null, false);
    }
}
