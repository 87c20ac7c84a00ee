package dev.hindsight.dimension;

import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads a dimension's rows as people see them: validity times are instants, and hidden columns are left out. */
public record DimensionRows(Warehouse warehouse, Dimension dimension) {
    public List<String> columnNames() {
        return Sql.names(dimension.shownColumns());
    }

    /** In the order of key and version, after the unknown member. */
    public void forEach(Consumer<@Nullable Object[]> action) {
        forEach(row -> DSL.noCondition(), action);
    }

    /** The versions of one business key, whose values have its columns' types. */
    public void forKey(List<@Nullable Object> key, Consumer<@Nullable Object[]> action) {
        Dialect dialect = warehouse.dialect();
        forEach(
                d -> {
                    List<Condition> conditions = new ArrayList<>(List.of(
                            d.number(dimension.housekeeping("surrogate_key")).gt(Sql.ZERO)));
                    for (int i = 0; i < key.size(); i++) {
                        // The key's columns follow the surrogate key.
                        Column column = dimension.columns().get(i + 1);
                        Field<?> value =
                                dialect.toMicroseconds(dialect.literal(key.get(i), column.type()), column.type());
                        conditions.add(Sql.pairwise(
                                dialect.exact(d.get(column.name()), column.type()),
                                dialect.exact(value, column.type()),
                                dialect::sameInJoin));
                    }
                    return DSL.and(conditions);
                },
                action);
    }

    private void forEach(Function<Alias, Condition> filter, Consumer<@Nullable Object[]> action) {
        Alias d = Alias.of(warehouse.dialect().table(dimension.name()), "d");
        List<String> names = columnNames();
        Field<Long> surrogate = d.number(dimension.housekeeping("surrogate_key"));
        List<Field<?>> order = new ArrayList<>(List.of(Sql.flag(surrogate.gt(Sql.ZERO))));
        order.addAll(d.all(dimension.keyColumns()));
        order.add(d.get(dimension.housekeeping("version_number")));
        int[] times = Stream.of("valid_from", "valid_to")
                .map(dimension::housekeeping)
                .mapToInt(names::indexOf)
                .toArray();
        Select<?> query =
                DSL.select(d.all(names)).from(d.table()).where(filter.apply(d)).orderBy(order);
        Sql.forEach(
                warehouse,
                query,
                dimension.shownColumns().stream().map(Column::type).toList(),
                row -> {
                    for (int i : times) {
                        if (row[i] instanceof LocalDateTime time) {
                            row[i] = time.toInstant(ZoneOffset.UTC);
                        }
                    }
                    action.accept(row);
                });
    }
}
