package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The few expressions that engines write differently. Everything else in a query is SQL that all of them share. */
public interface Dialect {
    /** A warehouse table or view, by its {@link QualifiedName}. */
    default Table<?> table(String name) {
        return DSL.table(DSL.name(QualifiedName.of(name).parts()));
    }

    /** Any value, null too, as a literal of the engine's type that equals the stored value. Text stays text. */
    Field<Object> literal(@Nullable Object value, SqlType type);

    /** Whether a column of a type can hold a text. Only an engine that keeps declared lengths has any that it cannot. */
    default boolean holds(SqlType type, String text) {
        return true;
    }

    /** A value as a type that holds all of its own type's values. Any type converts to text; binary as 0x and hex. */
    Field<Object> convert(Field<?> value, SqlType from, SqlType to);

    /**
     * Text or binary without the spaces or zero bytes at its end that go past a type's length.
     *
     * @param fill whether a shorter value is filled up with them
     */
    Field<Object> resized(Field<?> value, SqlType to, boolean fill);

    /** The whole number that SQL Server reads in a text, as text. Other text only loses its trailing spaces. */
    Field<Object> wholeNumber(Field<?> text);

    /** The expressions to group, partition or compare by, so that case and trailing spaces or zero bytes count. */
    default List<Field<?>> exact(Field<?> value, SqlType type) {
        return List.of(value);
    }

    /** Whether two values are equal or both NULL. Never unknown. It is applied to the results of {@link #exact}. */
    Condition same(Field<?> left, Field<?> right);

    /** As {@link #same}, in a form that the engine can hash in a join. */
    default Condition sameInJoin(Field<?> left, Field<?> right) {
        return same(left, right);
    }

    /** As {@link #sameInJoin}, for an inner join of a large table to a few staged values. NULL need not find NULL. */
    default Condition finds(Field<?> stored, Field<?> sought) {
        return sameInJoin(stored, sought);
    }

    /** The same, by the number that is the large table's key. */
    default Condition findsRow(Field<?> stored, Field<?> sought) {
        return Sql.equal(stored, sought);
    }

    /** A time cut to the microsecond. Only an engine that stores the seventh digit has anything to do. */
    default Field<?> toMicroseconds(Field<?> value, SqlType type) {
        return value;
    }

    /**
     * The window for a LAG or LEAD in a query that also has aggregates over {@code beside}, which is {@code ordered} with a
     * frame. A frame does not change what LAG and LEAD return, so the engine picks whichever it runs best.
     */
    default WindowSpecification offsetWindow(WindowSpecification ordered, WindowSpecification beside) {
        return ordered;
    }

    /** The same condition, marked for the planner as one that many of the rows meet. */
    default Condition likely(Condition condition) {
        return condition;
    }

    /** Text in one letter case and without trailing spaces, which plain {@code =} and GROUP BY compare exactly. */
    Field<?> folded(Field<?> text);

    /** Whether a text holds another, in any letter case. That one has no space at its end, and no character is special. */
    default Condition contains(Field<?> text, String part) {
        return DSL.condition("position({0} in {1}) > 0", folded(literal(part, SqlType.TEXT)), folded(text));
    }

    /** The operations of a mapping's expressions. */
    Scalars scalars();
}
