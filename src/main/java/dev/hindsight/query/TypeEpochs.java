package dev.hindsight.query;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Retypes.Retype;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.query.LogOrder.Point;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an expression under the types that its columns had at a point, so that a change of type leaves the past as it was.
 *
 * <pre>
 * credit is       700 is held as   credit / 1000
 * int                 700.00            0
 * decimal(9,2)        700.00            0.7
 * </pre>
 *
 * @param point has the columns of {@link LogOrder#POINT}
 */
record TypeEpochs(Dialect dialect, LogOrder order, Bound sql, Function<Read, Field<?>> values, Alias point) {
    Field<?> value(SqlType type) {
        return byEpoch(
                evaluator -> Sql.untyped(evaluator.value(sql.expression(), type)),
                (reached, both) -> DSL.when(reached, both.get(1)).otherwise(both.get(0)));
    }

    Condition condition() {
        return byEpoch(evaluator -> evaluator.condition(sql.expression()), (reached, both) -> reached.and(both.get(1))
                .or(reached.not().and(both.get(0))));
    }

    /** @param choice takes whether the point has reached a change, and the SQL before and after it */
    private <T> T byEpoch(Function<Evaluator, T> writer, BiFunction<Condition, List<T>, T> choice) {
        NavigableSet<Point> changes = new TreeSet<>();
        sql.reads().forEach(read -> retypes(read.column()).forEach(retype -> changes.add(startOf(read, retype))));
        T result = writtenAt(null, writer);
        for (Point change : changes) {
            result = choice.apply(change.isReachedBy(dialect, point), List.of(result, writtenAt(change, writer)));
        }
        return result;
    }

    /** @param start null for the time before every change */
    private <T> T writtenAt(@Nullable Point start, Function<Evaluator, T> writer) {
        try {
            return writer.apply(sql.evaluator(dialect, values, read -> typeAt(read, start)));
        } catch (IllegalArgumentException writtenForAnotherType) {
            return writer.apply(sql.evaluator(dialect, values));
        }
    }

    private SqlType typeAt(Read read, @Nullable Point start) {
        HistoryColumn column = read.column();
        List<Retype> retypes = retypes(column);
        return retypes.isEmpty()
                ? column.type()
                : retypes.stream()
                        .filter(retype -> start == null || startOf(read, retype).compareTo(start) > 0)
                        .findFirst()
                        .map(retype -> retype.conversion().from())
                        .orElseGet(() -> latestType(column));
    }

    private static SqlType latestType(HistoryColumn column) {
        List<Retype> all = column.retypes().all();
        return all.get(all.size() - 1).conversion().to();
    }

    private static List<Retype> retypes(HistoryColumn column) {
        return column.retypes().altering().all().stream()
                .filter(retype -> column.table().shape(retype.shape()).fromLsn() != null)
                .toList();
    }

    private Point startOf(Read read, Retype retype) {
        return order.startOf(read.column().table(), read.column().table().shape(retype.shape()));
    }
}
