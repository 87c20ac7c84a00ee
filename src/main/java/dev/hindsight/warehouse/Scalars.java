package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * SQL Server's scalar operations, in one engine's SQL. None fails on any value: where SQL Server would, the result is
 * NULL. Each takes and gives the engine's own type for a {@link SqlType}. The caller has checked the types.
 */
public interface Scalars {
    /** Gives a value to a body that reads it several times and reads nothing else, without repeating it if it can. */
    Field<?> let(Field<?> value, UnaryOperator<Field<?>> body);

    /**
     * As T-SQL's CAST, between numbers, between dates and times, and to and from text. Text that comes out has its
     * full length whatever {@code to} says, with times in ISO 8601. An offset time counts in UTC.
     */
    Field<?> cast(Field<?> value, SqlType from, SqlType to);

    /** Only says the type of a value that is known to fit it. */
    Field<?> typed(Field<?> value, SqlType type);

    /**
     * One of {@code + - * / %} on two bigints, or on two decimals. A quotient is cut off at the
     * result's scale, and a product is rounded. A sum or remainder of decimals is known to fit.
     */
    Field<?> arithmetic(char operator, Field<?> left, SqlType leftType, Field<?> right, SqlType rightType, SqlType to);

    /** A decimal or a float without its sign, or else with the opposite one. */
    default Field<?> signed(Field<?> number, SqlType type, boolean absolute) {
        return DSL.field(absolute ? "abs({0})" : "(- {0})", number);
    }

    /** NULL if either is. */
    Field<?> concat(Field<?> left, Field<?> right);

    Field<?> upper(Field<?> text);

    Field<?> lower(Field<?> text);

    /** Without the spaces at its end. */
    Field<?> trimEnd(Field<?> text);

    /** Without the spaces at its start. */
    Field<?> trimStart(Field<?> text);

    /** From two ints. Places before the first count towards the length, and a negative length gives NULL. */
    Field<?> substring(Field<?> text, Field<?> start, Field<?> length);

    /** Text that compares and sorts by its characters' numbers, trailing spaces included. It is not for showing. */
    Field<?> inBinaryOrder(Field<?> text);

    /** @param part year, month or day */
    Field<?> datePart(String part, Field<?> date);

    /**
     * A {@link SqlType#TIMESTAMP} so many seconds later, in no time zone. NULL if either is.
     *
     * @param seconds a bigint that fits an int, and that keeps the result within the years 1800 to 9999
     */
    Field<?> plusSeconds(Field<?> timestamp, Field<?> seconds);

    Condition like(Field<?> text, LikePattern pattern);

    /** With a computed pattern, in which only % and _ are special. */
    Condition like(Field<?> text, Field<?> pattern);
}
