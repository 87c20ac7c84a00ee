package dev.hindsight.dimension;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Match;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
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
        forEach(row -> DSL.noCondition(), dimension.shownColumns(), action);
    }

    /**
     * The versions of one business key, whose values have its columns' types.
     *
     * @param action takes each with the ids of the tables whose changes opened it
     */
    public void forKey(List<@Nullable Object> key, BiConsumer<@Nullable Object[], List<Integer>> action) {
        Dialect dialect = warehouse.dialect();
        List<Column> columns = new ArrayList<>(dimension.shownColumns());
        int shown = columns.size();
        dimension.columns().stream()
                .filter(column -> column.name().equals(DimensionLayout.CAUSE))
                .forEach(columns::add);
        forEach(
                d -> {
                    List<Condition> conditions = new ArrayList<>(List.of(
                            d.number(dimension.housekeeping("surrogate_key")).gt(Sql.ZERO)));
                    for (int i = 0; i < key.size(); i++) {
                        Column column = dimension.keyColumns().get(i);
                        Field<?> value =
                                dialect.toMicroseconds(dialect.literal(key.get(i), column.type()), column.type());
                        conditions.add(Sql.pairwise(
                                compared(d.get(column.name()), column), compared(value, column), dialect::sameInJoin));
                    }
                    return DSL.and(conditions);
                },
                columns,
                row -> action.accept(
                        Arrays.copyOf(row, shown),
                        tablesIn(row.length > shown && row[shown] instanceof Long cause ? cause : 1)));
    }

    private List<Integer> tablesIn(long cause) {
        return IntStream.range(0, dimension.marks().size())
                .filter(input -> (cause >> input & 1) == 1)
                .mapToObj(input -> dimension.marks().get(input).tableId())
                .distinct()
                .toList();
    }

    private List<Field<?>> compared(Field<?> value, Column column) {
        return isFolded(column)
                ? List.of(warehouse.dialect().folded(value))
                : warehouse.dialect().exact(value, column.type());
    }

    private boolean isFolded(Column key) {
        return dimension.definition().settings().query().match() == Match.LOOSE
                && key.type().family() == SqlType.Family.TEXT;
    }

    private void forEach(Function<Alias, Condition> filter, List<Column> columns, Consumer<@Nullable Object[]> action) {
        Alias d = Alias.of(warehouse.dialect().table(dimension.name()), "d");
        List<String> names = Sql.names(columns);
        Field<Long> surrogate = d.number(dimension.housekeeping("surrogate_key"));
        List<Field<?>> order = new ArrayList<>(List.of(Sql.flag(surrogate.gt(Sql.ZERO))));
        dimension
                .keyColumns()
                .forEach(key ->
                        order.add(isFolded(key) ? warehouse.dialect().folded(d.get(key.name())) : d.get(key.name())));
        order.add(d.get(dimension.housekeeping("version_number")));
        Select<?> query =
                DSL.select(d.all(names)).from(d.table()).where(filter.apply(d)).orderBy(order);
        dimension.forEachRow(warehouse, query, columns, action);
    }
}
