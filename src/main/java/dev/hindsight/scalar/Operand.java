package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.warehouse.Dialect;
import org.jooq.Field;

/**
 * A column that an expression reads.
 *
 * @param convertible true for an untyped column, or one held as text because it was retyped across families: it is
 *     converted to what it is compared or combined with, and True and False count as 1 and 0
 */
public record Operand(Field<?> field, SqlType type, boolean convertible) {

    /** A stored value, which is converted to whatever it meets if it is text. */
    public static Operand of(Field<?> field, SqlType type) {
        return new Operand(field, type, type.family() == SqlType.Family.TEXT);
    }

    /** As CAST would give it. */
    public Field<?> as(Dialect dialect, SqlType to) {
        return new Evaluator(dialect, any -> this).value(column("the value"), to);
    }

    /** See {@link Evaluator#equality}. */
    public Evaluator.Sides equalTo(Dialect dialect, Operand other, boolean loose) {
        Expression.Column own = column("one");
        return new Evaluator(dialect, name -> name.equals(own.name()) ? this : other)
                .equality(own, column("other"), loose);
    }

    private static Expression.Column column(String name) {
        return new Expression.Column(new ColumnName(null, name));
    }
}
