package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import org.jooq.Field;

final class DuckDbDialect extends StandardDialect {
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
