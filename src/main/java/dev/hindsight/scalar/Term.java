package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.expression.Expression;
import java.math.BigInteger;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * The SQL for a value, with its type.
 *
 * @param source what it computes, which names it in messages and tells whether it is a constant
 * @param untyped whether it comes from a convertible {@link Operand}: text that may stand for anything, or a decimal
 *     whose scale is only a guess
 * @param sum for {@code a + b} of two untyped texts, what it is if a number is wanted
 * @param reach for a whole number that SQL Server would hold as an int, how far from zero it can be, if that is known
 *     better than its type says
 */
record Term(
        Expression source,
        Field<?> field,
        SqlType type,
        boolean untyped,
        @Nullable Term sum,
        @Nullable BigInteger reach) {
    Term(Expression source, Field<?> field, SqlType type) {
        this(source, field, type, false, null, null);
    }

    /** The same value in another form. */
    Term as(Field<?> other, SqlType otherType) {
        return new Term(source, other, otherType);
    }

    Term untyped(boolean whether) {
        return new Term(source, field, type, whether, null, reach);
    }

    /** As untyped text that is this number where one is wanted. */
    Term orSum(Term number) {
        return new Term(source, field, type, true, number, null);
    }

    Term reaching(@Nullable BigInteger magnitude) {
        return new Term(source, field, type, untyped, sum, magnitude);
    }

    /** Whether it is a bigint only because an int might overflow. */
    boolean isWidened() {
        return reach != null && type.equals(SqlType.BIGINT);
    }

    Family family() {
        return type.family();
    }

    boolean isNull() {
        return source instanceof Expression.Null;
    }

    boolean isText() {
        return family() == Family.TEXT;
    }

    /** Whether it takes the type of what it meets. */
    boolean adapts() {
        return isNull() || (isText() && (untyped || source instanceof Expression.Text));
    }

    @Override
    public String toString() {
        return source.canonical() + (isNull() ? "" : " (" + (isText() ? "text" : type) + ")");
    }
}
