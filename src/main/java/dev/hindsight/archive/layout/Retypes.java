package dev.hindsight.archive.layout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.cdc.ColumnDdl;
import dev.hindsight.cdc.Conversion;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Respelling;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jooq.CaseConditionStep;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The changes of type that a column has been through, oldest first, and what they made of its earlier values.
 *
 * <p>The server converts the table and the changes that CDC still holds, but not the archive. So a row is spelled as its
 * shape's type had it, and the changes after that shape lead to today's spelling. A type that came and went between two
 * loads has no shape, and shows only in the DDL.
 *
 * <pre>
 * shape  type         DDL since the last load    archived   today
 *   1    varchar(5)                              "007"      "7     "
 *   2    int          int                        7          "7     "
 *   3    varchar(9)   char(6), then varchar(9)   "7     "   "7     "
 * </pre>
 */
public record Retypes(List<Retype> all) {
    static final Retypes NONE = new Retypes(List.of());

    private static final int OPEN = Integer.MAX_VALUE;

    /**
     * One change.
     *
     * @param shape the first whose rows were archived after it
     * @param until the shape of the next change
     */
    public record Retype(int shape, int until, Conversion conversion) {
        /** Whether it can make a key read otherwise. */
        boolean bearsOnKeys() {
            return !conversion.respellings().isEmpty() || !conversion.isAlwaysKnown();
        }

        /** What the server most likely made of a value. One that does not convert stays. */
        public Object convert(Object value) {
            return TypeChanges.converted(value, conversion.to()).orElse(value);
        }

        @Override
        public String toString() {
            return conversion + " at shape " + shape;
        }
    }

    /** A type that a DDL statement gave the column. */
    private record Given(Lsn lsn, SqlType type) {}

    static Retypes of(HistoryColumn column) {
        List<Integer> shapes = column.recordedShapes();
        if (shapes.size() < 2) {
            return NONE;
        }
        ArchivedTable table = column.table();
        List<Retype> found = new ArrayList<>();
        List<Given> pending = given(table, column.name());
        SqlType previous = null;
        for (int shape : shapes) {
            SqlType type =
                    table.shape(shape).column(column.name()).orElseThrow().type();
            List<SqlType> types = new ArrayList<>();
            if (type.kind() == SqlType.Kind.UNTYPED) {
                // An export without a catalog says nothing of types, so its DDL is all there is to go by.
                types.addAll(takesUpDdl(table, shape) ? takeRespelling(pending, endOf(table, shape)) : List.of());
                type = types.isEmpty() ? requireNonNullElse(previous, type) : types.get(types.size() - 1);
            } else if (takesUpDdl(table, shape)) {
                types.addAll(take(pending, type, endOf(table, shape), previous != null && !previous.equals(type)));
            }
            types.add(type);
            for (SqlType next : previous == null ? List.of(type) : types) {
                if (previous != null && !previous.equals(next)) {
                    if (!found.isEmpty()) {
                        Retype last = found.remove(found.size() - 1);
                        found.add(new Retype(last.shape(), shape, last.conversion()));
                    }
                    found.add(new Retype(shape, OPEN, new Conversion(previous, next)));
                }
                previous = next;
            }
        }
        return new Retypes(found);
    }

    private static List<Given> given(ArchivedTable table, String column) {
        List<Given> given = new ArrayList<>();
        for (Ddl ddl : table.ddl()) {
            ColumnDdl.typesGiven(ddl.command(), table.name(), column)
                    .forEach(type -> given.add(new Given(ddl.lsn(), type)));
        }
        return given;
    }

    /**
     * Whether a shape began a load that saw changes of type: it has other types than the one before, or differs in
     * nothing. One that began at a hand-over or a drop lies within a load, all of whose rows are converted alike.
     */
    private static boolean takesUpDdl(ArchivedTable table, int id) {
        Shape shape = table.shape(id);
        if (shape.fromLsn() == null) {
            return false;
        }
        return table.shapes().stream()
                .limit(id - 1)
                .filter(earlier -> earlier.fromLsn() != null)
                .reduce((first, second) -> second)
                .map(before -> (before.columns().equals(shape.columns())
                                && before.instanceName().equals(shape.instanceName()))
                        || shape.columns().stream().anyMatch(slot -> before.column(slot.name())
                                .filter(old -> !old.type().equals(slot.type()))
                                .isPresent()))
                .orElse(true);
    }

    /** Where the next such shape begins; null if there is none. */
    private static @Nullable Lsn endOf(ArchivedTable table, int id) {
        return table.shapes().stream()
                .skip(id)
                .filter(shape -> takesUpDdl(table, shape.id()))
                .findFirst()
                .map(Shape::fromLsn)
                .orElse(null);
    }

    /**
     * Takes the types that led to a shape's own, up to the last time that it was given.
     *
     * @param changed whether that must have happened, if need be past the end: a load may be cut off before its DDL's LSN
     */
    private static List<SqlType> take(List<Given> pending, SqlType type, @Nullable Lsn end, boolean changed) {
        int taken = 0;
        for (int i = 0; i < pending.size(); i++) {
            boolean within = end == null || pending.get(i).lsn().isBefore(end);
            if (!within && (taken > 0 || !changed)) {
                break;
            }
            taken = pending.get(i).type().equals(type) ? i + 1 : taken;
        }
        List<SqlType> types = pending.stream().limit(taken).map(Given::type).toList();
        pending.subList(0, taken).clear();
        return types;
    }

    /** Takes the types that were given before an LSN, and returns those that would spell a text otherwise. */
    private static List<SqlType> takeRespelling(List<Given> pending, @Nullable Lsn end) {
        List<Given> taken = pending.stream()
                .filter(given -> end == null || given.lsn().isBefore(end))
                .toList();
        pending.removeAll(taken);
        return taken.stream()
                .map(Given::type)
                .filter(type -> TypeChanges.isWholeNumber(type)
                        || (TypeChanges.isPadded(type) && type.family() == SqlType.Family.TEXT))
                .toList();
    }

    /**
     * Whether a new statement needs a shape that differs in nothing. A type may come and go between two loads, and then
     * only that tells the rows that were archived before it from the rest.
     */
    public static boolean needsShape(ArchivedTable table, DdlStatement statement) {
        Shape shape = table.shape();
        boolean hasOne =
                requireNonNull(shape.fromLsn()).isAfter(table.position().lsn()) && takesUpDdl(table, shape.id());
        return !hasOne && isNews(table, statement);
    }

    /** Whether a statement lies past the archive's position, and gives a column another type than it has there. */
    public static boolean isNews(ArchivedTable table, DdlStatement statement) {
        return statement.lsn().isAfter(table.position().lsn())
                && table.shape().columns().stream()
                        .anyMatch(slot -> ColumnDdl.typesGiven(statement.command(), table.name(), slot.name()).stream()
                                .anyMatch(type -> !type.equals(slot.type())));
    }

    Retypes where(Predicate<Retype> test) {
        return new Retypes(all.stream().filter(test).toList());
    }

    /** Those that may alter a value. */
    public Retypes altering() {
        return where(retype -> retype.bearsOnKeys()
                || !TypeChanges.keepsValues(
                        retype.conversion().from(), retype.conversion().to()));
    }

    /** What the server most likely made of a value of one shape by a later one. */
    public Object convert(Object value, int from, int to) {
        Object result = value;
        for (Retype retype : all) {
            if (retype.shape() > from && retype.shape() <= to) {
                result = retype.convert(result);
            }
        }
        return result;
    }

    /** How many of the changes lie before a row's shape. Only values that agree in this are spelled alike. */
    public Field<Long> passedBy(Field<Long> shape) {
        Field<Long> count = Sql.ZERO;
        for (Retype retype : all) {
            count = count.plus(Sql.flag(shape.ge(DSL.inline((long) retype.shape()))));
        }
        return count;
    }

    /**
     * An archived value as it is spelled today, in the type that holds all of the column's.
     *
     * <p>A value that already has a change's type is respelled too. That does nothing, unless the server counts its
     * length in other units than the warehouse or a tool has trimmed it, and then it keeps the two sides equal.
     */
    Field<?> respell(Dialect dialect, Field<?> value, SqlType holder, Field<Long> shape) {
        List<Integer> bounds = all.stream()
                .flatMap(retype -> retype.conversion().respellings().stream().map(step -> bound(retype, step)))
                .filter(bound -> bound != OPEN)
                .distinct()
                .sorted()
                .toList();
        CaseConditionStep<Object> earlier = null;
        for (int bound : bounds) {
            Condition below = shape.lt(DSL.inline((long) bound));
            Field<Object> respelled = Sql.untyped(respell(dialect, value, holder, bound - 1));
            earlier = earlier == null ? DSL.when(below, respelled) : earlier.when(below, respelled);
        }
        Field<?> today = respellGiven(dialect, value, holder);
        return earlier == null ? today : earlier.otherwise(Sql.untyped(today));
    }

    /** A value that a person gave for today's type, as archived ones are respelled. */
    public Field<?> respellGiven(Dialect dialect, Field<?> value, SqlType holder) {
        return respell(dialect, value, holder, OPEN - 1);
    }

    private Field<?> respell(Dialect dialect, Field<?> value, SqlType holder, int shape) {
        List<Respelling> steps = new ArrayList<>();
        for (Retype retype : all) {
            for (Respelling step : retype.conversion().respellings()) {
                boolean binary = step.type().family() == SqlType.Family.BINARY;
                if (shape < bound(retype, step) && binary == (holder.family() == SqlType.Family.BINARY)) {
                    // Each step repeats its argument, so a long chain would make a huge query.
                    steps.removeIf(step::overrides);
                    steps.add(step);
                }
            }
        }
        Field<?> result = value;
        for (Respelling step : steps) {
            result = switch (step.kind()) {
                case PAD, CUT -> dialect.resized(result, step.type(), step.kind() == Respelling.Kind.PAD);
                case WHOLE_NUMBER -> dialect.wholeNumber(result);
                case UPPER_CASE -> DSL.upper(result.coerce(String.class));
                case LOWER_CASE -> DSL.lower(result.coerce(String.class));
            };
        }
        return result;
    }

    /** The first shape that a step is not applied to. */
    private static int bound(Retype retype, Respelling step) {
        return step.sparesItsType() ? retype.until() : retype.shape();
    }
}
