package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.util.Objects;
import org.duckdb.DuckDBConnection;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

final class DuckDbDialect extends StandardDialect {
    private final String ownSchema;

    DuckDbDialect() {
        this(null);
    }

    /** The session's search path would not do: it always goes on to {@code main}, which may be another warehouse. */
    DuckDbDialect(@Nullable String schema) {
        super(schema);
        ownSchema = Objects.requireNonNullElse(schema, DuckDBConnection.DEFAULT_SCHEMA);
    }

    String ownSchema() {
        return ownSchema;
    }

    /** A table's or view's name with its schema. */
    QualifiedName fullName(String name) {
        return QualifiedName.of(name).in(ownSchema);
    }

    @Override
    protected String unhex(String digits) {
        return "unhex(" + digits + ")";
    }

    @Override
    protected String hexTemplate() {
        return "hex({0})";
    }

    @Override
    public Field<?> folded(Field<?> text) {
        return new DuckDbScalars(this).folded(text);
    }

    @Override
    public Scalars scalars() {
        return new DuckDbScalars(this);
    }
}
