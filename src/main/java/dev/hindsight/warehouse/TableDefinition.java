package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.util.List;

/**
 * A warehouse table, in the connection's default schema.
 *
 * @param key the columns that identify a row
 * @param lookup the columns that rows are searched by, for an engine that gains from an index or a layout. They may
 *     hold NULL, repeats and long text.
 */
public record TableDefinition(String name, Role role, List<Column> columns, List<String> key, List<String> lookup) {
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
        /** Rows are added and updated by a bigint key. Users' views, grants and foreign keys point at it. */
        DIMENSION,
        /** Working rows; see {@link Stage}. */
        STAGE
    }

    public List<SqlType> types() {
        return columns.stream().map(Column::type).toList();
    }
}
