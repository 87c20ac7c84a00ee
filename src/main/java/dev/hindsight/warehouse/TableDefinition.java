package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import java.util.Collection;
import java.util.List;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A warehouse table.
 *
 * @param name as a {@link QualifiedName} is written
 * @param key the columns that identify a row
 * @param lookup the columns that rows are searched by, for an engine that gains from an index or a layout. They may
 *     hold NULL, repeats and long text.
 * @param settled the rows that a load neither reads nor replaces, which an engine may keep apart
 */
public record TableDefinition(
        String name,
        Role role,
        List<Column> columns,
        List<String> key,
        List<String> lookup,
        @Nullable Settled settled) {
    /** The rows in which a text column has this value. */
    public record Settled(String column, String value) {
        public Condition excludes(Alias row) {
            return row.get(column).isNull().or(row.text(column).ne(DSL.inline(value)));
        }
    }

    public TableDefinition(String name, Role role, List<Column> columns, List<String> key, List<String> lookup) {
        this(name, role, columns, key, lookup, null);
    }

    public TableDefinition {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
        lookup = List.copyOf(lookup);
    }

    /** How a table is used. */
    public enum Role {
        /** Small bookkeeping, made by the changelog. */
        FIXED,
        /** Appended in the order of its bigint key, and read by ranges of it. */
        ARCHIVE,
        /** A dimension or facts: rows are added, updated and removed by a bigint key. Users' views, grants and foreign keys point at it. */
        DIMENSION,
        /** Working rows; see {@link Stage}. */
        STAGE
    }

    /** Fails if a column is stored in another letter case. Most engines could not add it beside that one. */
    public void refuseRespelling(Collection<String> storedColumns) {
        for (String wanted : Sql.names(columns)) {
            if (!storedColumns.contains(wanted) && storedColumns.stream().anyMatch(wanted::equalsIgnoreCase)) {
                throw Failure.badInput("The table " + name + " has its column " + wanted
                        + " in another letter case. Rename the column or, if the table is a dimension, rebuild it.");
            }
        }
    }

    public List<SqlType> types() {
        return columns.stream().map(Column::type).toList();
    }
}
