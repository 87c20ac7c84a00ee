package dev.hindsight.query;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.scalar.Operand;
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

    /** The same, with each column as one of the types that it has had. */
    Evaluator evaluator(Dialect dialect, Function<Read, Field<?>> values, Function<Read, SqlType> types) {
        return new Evaluator(dialect, name -> {
            Read read = read(name);
            Operand held = read.operand(values.apply(read));
            SqlType type = types.apply(read);
            return type.equals(held.type()) || type.equals(SqlType.UNTYPED)
                    ? held
                    : new Operand(
                            new Evaluator(dialect, any -> held).value(new Expression.Column(name), type),
                            type,
                            held.convertible() && type.family() == SqlType.Family.TEXT);
        });
    }

    /** For finding faults of type, where there are no rows yet. */
    Evaluator typeChecker(Dialect dialect) {
        return evaluator(dialect, read -> dialect.literal(null, read.column().type()));
    }

    private Read read(ColumnName name) {
        return requireNonNull(columns.get(name));
    }
}
