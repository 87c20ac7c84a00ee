package dev.hindsight.query;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression;
import dev.hindsight.warehouse.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Field;

/**
 * The column whose highest value picks one of a join's matches.
 *
 * @param type the one that it is ordered as. A number that has become text keeps its order, so the past keeps its matches.
 */
record Preference(Bound column, SqlType type) {
    static Preference of(Scope scope, Expression name, int input) {
        Bound bound = scope.bind(name, input, false);
        HistoryColumn column = bound.reads().get(0).column();
        if (column.type().equals(SqlType.UNTYPED)) {
            throw new IllegalArgumentException("the exports give " + column.name() + " no type, and as text 9 would be"
                    + " higher than 10. Export captured_columns.csv, or give it a type under types, in a mapping of "
                    + column.table().name());
        }
        SqlType type = Stream.concat(
                        Stream.of(column.type()),
                        column.archiveColumns().stream().map(held -> held.type()))
                .filter(held -> held.family() != SqlType.Family.TEXT)
                .findFirst()
                .orElse(column.type());
        bound.evaluator(scope.dialect(), read -> scope.dialect().literal(null, column.type()), read -> type)
                .ordered(name);
        return new Preference(bound, type);
    }

    /** What the matches are ordered by. The first is NULL where the column is. */
    List<Field<?>> order(Dialect dialect, Intervals inputs) {
        Read read = column.reads().get(0);
        List<Field<?>> order = new ArrayList<>();
        order.add(column.evaluator(dialect, inputs::value, any -> type).ordered(column.expression()));
        read.column().exactParts().seventhDigit(inputs.parts(read)).ifPresent(order::add);
        return order;
    }
}
