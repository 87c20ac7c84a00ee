package dev.hindsight.warehouse;

import java.util.List;

/**
 * A user's foreign key that points at one of our tables.
 *
 * @param table the referring table as a {@link QualifiedName} is written, with no schema if it is in the warehouse's own
 * @param columns of the referring table
 * @param referenced the column of our table for each of those
 * @param acts whether it has an ON DELETE action
 */
public record Reference(String name, String table, List<String> columns, List<String> referenced, boolean acts) {
    public Reference {
        columns = List.copyOf(columns);
        referenced = List.copyOf(referenced);
    }
}
