package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.util.Objects;
import org.duckdb.DuckDBConnection;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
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

    /**
     * A plain equality lets the scan skip blocks by the sought values' range. If those values also have a filter, here one that
     * always holds, the scan gets a Bloom filter of them, and unpacks other columns only for the rows that pass.
     */
    @Override
    public Condition finds(Field<?> stored, Field<?> sought) {
        return DSL.condition("({0}) = ({1}) and (hash({1}) | 1) > 0", stored, sought);
    }

    @Override
    public Condition findsRow(Field<?> stored, Field<?> sought) {
        return finds(stored, sought);
    }

    @Override
    public Field<?> folded(Field<?> text) {
        return new DuckDbScalars(this).folded(text);
    }

    /** Its own lower case is ten times as quick as {@link #folded}, and differs only in having two sigmas. */
    @Override
    public Condition contains(Field<?> text, String part) {
        return part.matches("(?s).*[Σσς].*")
                ? super.contains(text, part)
                : DSL.condition("contains(lower({0}), lower({1}))", text, literal(part, SqlType.TEXT));
    }

    @Override
    public Scalars scalars() {
        return new DuckDbScalars(this);
    }
}
