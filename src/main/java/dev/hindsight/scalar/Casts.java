package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.expression.Expression;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Scalars;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Which conversions exist, and the parts of them that are the same on every engine. */
final class Casts {
    private final Dialect dialect;
    private final Scalars scalars;

    Casts(Dialect dialect) {
        this.dialect = dialect;
        scalars = dialect.scalars();
    }

    /** As CAST, in exactly the engine's type for {@code to}. */
    Term cast(Term term, SqlType to) {
        return term.as(converted(term, to), to);
    }

    /** As text of any length. Untyped text stays untyped. */
    Term text(Term term) {
        return term.isText() ? term : cast(term, SqlType.TEXT);
    }

    private Field<?> converted(Term term, SqlType to) {
        SqlType from = term.type();
        if (term.isNull()) {
            return dialect.literal(null, to);
        } else if (to.family() == Family.TEXT) {
            return scalars.typed(sized(term, written(term), to), to);
        } else if (from.equals(to)) {
            return term.field();
        } else if (term.isText() && to.family() != Family.BINARY) {
            return read(term, to);
        } else if (Types.isNumber(from) && Types.isNumber(to)) {
            // Money is rounded where a decimal is cut off.
            boolean rounds = Types.isMoney(from) && to.family() == Family.INTEGER;
            return rounds
                    ? converted(cast(term, Types.decimal(from.wholeDigits() + 1, 0)), to)
                    : inRange(scalars.cast(term.field(), from, to), to);
        } else if (isTimeCast(from, to)) {
            return scalars.cast(term.field(), from, to);
        } else if (from.family() == Family.BINARY && holdsUnchanged(to, from)) {
            return scalars.typed(term.field(), to);
        }
        throw new IllegalArgumentException(
                "cannot convert " + term + " to " + to + ": choose another type, or CAST it to text first");
    }

    private static boolean isTimeCast(SqlType from, SqlType to) {
        boolean clock = from.family() == Family.TIME || to.family() == Family.TIME;
        return (Types.hasDate(from) || from.family() == Family.TIME)
                && (Types.hasDate(to) || to.family() == Family.TIME)
                && !(clock && (from.family() == Family.DATE || to.family() == Family.DATE));
    }

    private static boolean holdsUnchanged(SqlType binary, SqlType from) {
        return binary.kind() == Kind.VARBINARY
                && (binary.size() == SqlType.MAX || (from.size() > 0 && from.size() <= binary.size()));
    }

    /** Money's range ends short of its digits'. */
    private Field<?> inRange(Field<?> number, SqlType type) {
        String range = type.kind() == Kind.MONEY
                ? "-922337203685477.5808 and 922337203685477.5807"
                : "-214748.3648 and 214748.3647";
        return Types.isMoney(type)
                ? scalars.let(number, value -> DSL.field("case when {0} between " + range + " then {0} end", value))
                : number;
    }

    private Field<?> read(Term text, SqlType to) {
        if (text.source() instanceof Expression.Text constant) {
            SqlType exact =
                    switch (to.family()) {
                        case TIMESTAMP -> SqlType.TIMESTAMP;
                        case TIME, OFFSET_TIMESTAMP -> SqlType.of(to.kind().name(), 0, 6);
                        default -> to;
                    };
            Field<?> value = dialect.literal(Constants.read(constant.text(), exact), exact);
            return exact.equals(to) ? value : scalars.cast(value, exact, to);
        } else if (!text.untyped() || !Types.isNumber(to)) {
            return inRange(scalars.cast(text.field(), SqlType.TEXT, to), to);
        }
        Term sum = text.sum();
        return sum == null ? readAnyNumber(text, to) : converted(sum, to);
    }

    /** Untyped text may be a decimal, a float with an exponent, or a bit's True or False. A blank is no number. */
    private Field<?> readAnyNumber(Term text, SqlType to) {
        SqlType number = to.family() == Family.DECIMAL || Types.isFloating(to) ? to : Types.ANY_NUMBER;
        Field<?> read =
                scalars.let(DSL.field("nullif({0}, {1})", scalars.trimEnd(text.field()), constant("")), value -> {
                    Term digits = new Term(text.source(), value, SqlType.TEXT);
                    return DSL.field(
                            "coalesce({0}, {1}, {2})",
                            converted(digits, number),
                            converted(cast(digits, Types.FLOAT), number),
                            converted(text.as(bitOfWord(value), SqlType.INT), number));
                });
        return converted(text.as(read, number), to);
    }

    private Field<?> bitOfWord(Field<?> text) {
        return DSL.field(
                "case {0} when {1} then 1 when {2} then 0 end",
                scalars.lower(text), constant("true"), constant("false"));
    }

    private Field<?> written(Term term) {
        if (term.isText()) {
            return term.field();
        } else if (term.family() == Family.BINARY) {
            throw new IllegalArgumentException("cannot convert " + term + " to text: keep it as varbinary");
        }
        Term shown = Types.isMoney(term.type()) ? cast(term, Types.decimal(16, 2)) : term;
        Field<?> text = scalars.cast(shown.field(), shown.type(), SqlType.TEXT);
        return term.untyped() && term.type().scale() > 0 ? withoutLast(withoutLast(text, "0"), ".") : text;
    }

    /** SQL Server 2016 trims only spaces. */
    private Field<?> withoutLast(Field<?> text, String character) {
        Field<?> spaced = DSL.field("replace({0}, {1}, {2})", text, constant(character), constant(" "));
        return DSL.field("replace({0}, {1}, {2})", scalars.trimEnd(spaced), constant(" "), constant(character));
    }

    /** Text is cut to the length, and a char filled up. A number that is too long is NULL, and not another number. */
    private Field<?> sized(Term term, Field<?> text, SqlType to) {
        if (to.size() <= 0) {
            return text;
        }
        String cut = "left({0}, " + to.size() + ")";
        Field<?> whole = !Types.isNumber(term.type())
                ? text
                : scalars.let(text, digits -> DSL.field("case when " + cut + " = {0} then {0} end", digits));
        boolean filled = to.kind() == Kind.CHAR || to.kind() == Kind.NCHAR;
        return DSL.field(cut, filled ? scalars.concat(whole, constant(" ".repeat(to.size()))) : whole);
    }

    Field<?> constant(String text) {
        return dialect.literal(text, SqlType.TEXT);
    }
}
