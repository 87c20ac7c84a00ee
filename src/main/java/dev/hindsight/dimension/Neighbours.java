package dev.hindsight.dimension;

import dev.hindsight.warehouse.Sql;
import java.util.function.Function;
import org.jooq.Field;
import org.jooq.WindowOverStep;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/** How the rules of history look from an event at the others of its key. */
enum Neighbours {
    /** By window functions, for which an engine sorts the events. */
    ANY,
    /** Each key is known to have one event, so every window holds just that. */
    NONE;

    <T> Field<T> before(Field<T> value, WindowSpecification window) {
        return this == NONE ? nullLike(value) : DSL.lag(value).over(window);
    }

    <T> Field<T> after(Field<T> value, WindowSpecification window) {
        return this == NONE ? nullLike(value) : DSL.lead(value).over(window);
    }

    /** A minimum, maximum or sum over a window that has the event itself. */
    <T> Field<?> including(
            Function<Field<T>, WindowOverStep<?>> aggregate, Field<T> value, WindowSpecification window) {
        return this == NONE ? value : aggregate.apply(value).over(window);
    }

    /** The maximum over a window that has only other events. */
    <T> Field<T> highestOfOthers(Field<T> value, WindowSpecification window) {
        return this == NONE ? nullLike(value) : DSL.max(value).over(window);
    }

    private static <T> Field<T> nullLike(Field<T> value) {
        return DSL.when(Sql.ONE.eq(Sql.ZERO), value);
    }
}
