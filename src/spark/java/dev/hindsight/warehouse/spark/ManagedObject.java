package dev.hindsight.warehouse.spark;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.TableDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code hindsight_objects}, which lists our archive tables, dimensions and views. Through it they come to
 * exist with their transaction, and not before.
 *
 * @param viewSql null for a table
 * @param viewSchema as Iceberg writes it, if the catalog keeps views
 */
record ManagedObject(String name, @Nullable String viewSql, @Nullable String viewSchema) {
    static final TableDefinition TABLE = new TableDefinition(
            "hindsight_objects",
            TableDefinition.Role.FIXED,
            List.of(
                    new Column("name", SqlType.TEXT),
                    new Column("view_sql", SqlType.TEXT),
                    new Column("view_schema", SqlType.TEXT)),
            List.of("name"),
            List.of());

    static ManagedObject of(@Nullable Object[] row) {
        return new ManagedObject((String) requireNonNull(row[0]), (String) row[1], (String) row[2]);
    }

    @Nullable
    Object[] row() {
        return new @Nullable Object[] {name, viewSql, viewSchema};
    }
}
