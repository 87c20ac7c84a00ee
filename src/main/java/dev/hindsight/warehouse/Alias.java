package dev.hindsight.warehouse;

import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/** A table or subquery under a short name, and its columns. */
public record Alias(Table<?> table, String name) {
    public static Alias of(TableLike<?> rows, String name) {
        return new Alias(rows.asTable(name), name);
    }

    public Field<Object> get(String column) {
        return DSL.field(DSL.name(name, column));
    }

    public Field<Long> number(String column) {
        return DSL.field(DSL.name(name, column), Long.class);
    }

    public Field<String> text(String column) {
        return DSL.field(DSL.name(name, column), String.class);
    }

    public List<Field<?>> all(List<String> columns) {
        return columns.stream().<Field<?>>map(this::get).toList();
    }

    /** Whether a column made by {@link Sql#flag} is set. */
    public Condition has(String flag) {
        return number(flag).eq(Sql.ONE);
    }
}
