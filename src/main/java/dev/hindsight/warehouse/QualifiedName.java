package dev.hindsight.warehouse;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a table's or view's name, which is written {@code schema.table} or just {@code table}. Neither part has a
 * dot, and each keeps its spelling.
 *
 * @param schema null for the warehouse's own
 */
public record QualifiedName(@Nullable String schema, String table) {
    public static QualifiedName of(String name) {
        int dot = name.indexOf('.');
        return dot < 0
                ? new QualifiedName(null, name)
                : new QualifiedName(name.substring(0, dot), name.substring(dot + 1));
    }

    public String schemaOr(String defaultSchema) {
        return Objects.requireNonNullElse(schema, defaultSchema);
    }

    /** With the warehouse's own schema, if it names none. */
    public QualifiedName in(String ownSchema) {
        return new QualifiedName(schemaOr(ownSchema), table);
    }

    /** Without its schema, if that is the warehouse's own. */
    public QualifiedName within(String ownSchema) {
        return ownSchema.equals(schema) ? new QualifiedName(null, table) : this;
    }

    public List<String> parts() {
        return schema == null ? List.of(table) : List.of(schema, table);
    }

    @Override
    public String toString() {
        return String.join(".", parts());
    }
}
