package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.SelectSelectStep;
import org.jooq.TableField;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Pieces of SQL that read the same on every engine. */
public final class Sql {
    public static final Field<Long> ZERO = DSL.inline(0L);
    public static final Field<Long> ONE = DSL.inline(1L);

    private Sql() {}

    /** A condition as 1 or 0, since T-SQL cannot select one. */
    public static Field<Long> flag(Condition condition) {
        return DSL.when(condition, ONE).otherwise(ZERO);
    }

    /** Selects the fields under their names. */
    public static SelectSelectStep<Record> select(Map<String, Field<?>> fields) {
        return DSL.select(fields.entrySet().stream()
                .map(field -> named(field.getValue(), field.getKey()))
                .toList());
    }

    /** Most fields are columns that keep their names, and saying so would double what is rendered and parsed. */
    private static Field<?> named(Field<?> field, String name) {
        return field instanceof TableField && field.getName().equals(name) ? field : field.as(name);
    }

    /** An ordered select list that starts with these columns of a table. */
    public static Map<String, Field<?>> fields(Alias from, List<String> columns) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        putAll(fields, columns, from.all(columns));
        return fields;
    }

    public static void putAll(Map<String, Field<?>> into, List<String> names, List<Field<?>> fields) {
        for (int i = 0; i < names.size(); i++) {
            into.put(names.get(i), fields.get(i));
        }
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    /** Whether a comparison holds for the fields at each place of two lists. */
    public static Condition pairwise(
            List<Field<?>> left, List<Field<?>> right, BiFunction<Field<?>, Field<?>, Condition> comparison) {
        return DSL.and(IntStream.range(0, left.size())
                .mapToObj(i -> comparison.apply(left.get(i), right.get(i)))
                .toList());
    }

    /** Whether some rows, among those that meet a condition, have one that is the same as this in each of a table's columns. */
    public static Condition hasEqualIn(Dialect dialect, TableDefinition table, Alias rows, Alias row, Condition among) {
        return DSL.exists(DSL.selectOne()
                .from(rows.table())
                .where(pairwise(rows.all(table.key()), row.all(table.key()), Sql::equal), among)
                .and(dialect.likely(DSL.and(table.columns().stream()
                        .map(column -> same(dialect, column, rows, row))
                        .toList()))));
    }

    /** Whether two rows have exactly the same value in a column, or both NULL. */
    public static Condition same(Dialect dialect, Column column, Alias one, Alias other) {
        return pairwise(
                dialect.exact(one.get(column.name()), column.type()),
                dialect.exact(other.get(column.name()), column.type()),
                dialect::same);
    }

    /** Written out, since T-SQL has no MOD. */
    public static Field<Long> remainder(Field<Long> number, Field<Long> divisor) {
        return DSL.field("(({0}) % ({1}))", Long.class, number, divisor);
    }

    /** A plain comparison, under which NULL equals nothing. */
    public static Condition equal(Field<?> left, Field<?> right) {
        return untyped(left).eq(untyped(right));
    }

    /** A field of any type, for jOOQ's methods that want two of one type. */
    public static Field<Object> untyped(Field<?> field) {
        return field.coerce(Object.class);
    }

    /** The numbers in a query's only row. NULL counts as 0. */
    public static long[] numbers(Warehouse warehouse, Select<?> query) {
        List<SqlType> types = Collections.nCopies(query.getSelect().size(), SqlType.BIGINT);
        return Arrays.stream(warehouse.first(query, types).orElseThrow())
                .mapToLong(number -> number == null ? 0 : (Long) number)
                .toArray();
    }

    public static long count(Warehouse warehouse, Alias rows) {
        return numbers(warehouse, DSL.select(DSL.count().as("found")).from(rows.table()))[0];
    }

    /** As {@link #forEach}, for a {@link Warehouse#summary}. Its rows come in no order. */
    public static void summarise(
            Warehouse warehouse, Select<?> query, List<SqlType> types, Consumer<@Nullable Object[]> action) {
        try (Stage summary = warehouse.summary(query)) {
            Alias s = Alias.of(summary.table(), "s");
            List<String> names = query.getSelect().stream().map(Field::getName).toList();
            forEach(warehouse, DSL.select(s.all(names)).from(s.table()), types, action);
        }
    }

    public static void forEach(
            Warehouse warehouse, Select<?> query, List<SqlType> types, Consumer<@Nullable Object[]> action) {
        try (Rows rows = warehouse.query(query, types)) {
            for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                action.accept(row);
            }
        }
    }
}
