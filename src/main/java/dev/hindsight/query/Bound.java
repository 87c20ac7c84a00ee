package dev.hindsight.query;

import static java.util.Objects.requireNonNull;

import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.warehouse.Dialect;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jooq.Field;

/** An expression, and the column that each of its names stands for. */
public record Bound(Expression expression, Map<ColumnName, Read> columns) {
    public List<Read> reads() {
        return readsOf(expression);
    }

    /** Those of a part of the expression. */
    List<Read> readsOf(Expression part) {
        return part.columns().stream().map(this::read).toList();
    }

    Evaluator evaluator(Dialect dialect, Function<Read, Field<?>> values) {
        return new Evaluator(dialect, name -> read(name).operand(values.apply(read(name))));
    }

    /** For finding faults of type, where there are no rows yet. */
    Evaluator typeChecker(Dialect dialect) {
        return evaluator(dialect, read -> dialect.literal(null, read.column().type()));
    }

    private Read read(ColumnName name) {
        return requireNonNull(columns.get(name));
    }
}
