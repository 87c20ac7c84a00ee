package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.expression.Expression;
import dev.hindsight.warehouse.Scalars;
import java.math.BigInteger;
import java.util.List;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Arithmetic, ABS and ROUND. */
final class Numbers {
    /** No product or quotient of two such floats leaves the range, which some engines fail on at both ends. */
    private static final String MODERATE = "case when abs({0}) < 1E-130 then 0 when abs({0}) < 1E130 then {0} end";

    private static final String DIVISOR = "case when abs({0}) between 1E-130 and 1E130 then {0} end";

    private final Scalars scalars;
    private final Casts casts;

    Numbers(Scalars scalars, Casts casts) {
        this.scalars = scalars;
        this.casts = casts;
    }

    /** A term that must be a number. A bit, tinyint or smallint counts as an int. */
    Term number(Term term) {
        Term sum = term.sum();
        if (sum != null) {
            return sum;
        } else if (term.isText() && term.untyped()) {
            return casts.cast(term, Types.ANY_NUMBER).untyped(true);
        } else if (!Types.isNumber(term.type())) {
            throw new IllegalArgumentException(
                    "a number is needed, and " + term + " is none: CAST it to a number, or use CONCAT to join texts");
        }
        boolean small = term.family() == Family.BOOLEAN
                || (term.family() == Family.INTEGER && term.type().kind() != Kind.BIGINT);
        return small ? casts.cast(term, SqlType.INT).reaching(Reach.of(term)) : term;
    }

    Term arithmetic(Expression.Arithmetic e, Term one, Term other) {
        Term left = number(beside(one, other));
        Term right = number(beside(other, one));
        SqlType common = Types.common(List.of(left, right));
        Term result;
        if (Types.isFloating(common)) {
            result = floating(e, left, right);
        } else if (common.family() == Family.INTEGER) {
            result = whole(e, left, right);
        } else {
            result = decimal(e, left, right, Types.isMoney(common));
        }
        return Types.isFloating(common)
                ? casts.cast(result, common)
                : Types.isMoney(common)
                        ? casts.cast(result, SqlType.parse("money"))
                        : result.untyped(left.untyped() || right.untyped());
    }

    /** A text constant takes the other operand's type, as does untyped text beside a float. */
    private Term beside(Term term, Term other) {
        boolean takesType = term.isText()
                && Types.isNumber(other.type())
                && (term.source() instanceof Expression.Text || (term.untyped() && Types.isFloating(other.type())));
        return takesType ? casts.cast(term, number(other).type()) : term;
    }

    /** Always a bigint: where an int would overflow, SQL Server has no value to agree with. */
    private Term whole(Expression.Arithmetic e, Term left, Term right) {
        BigInteger reach = Reach.of(e.operator(), left, right);
        Term one = casts.cast(left, SqlType.BIGINT);
        Term other = casts.cast(right, SqlType.BIGINT);
        boolean cannotFail = e.operator() != '/' && e.operator() != '%' && Reach.cannotOverflow(reach);
        Term result = cannotFail
                ? new Term(e, DSL.field("({0} " + e.operator() + " {1})", one.field(), other.field()), SqlType.BIGINT)
                : apply(e, one, other, SqlType.BIGINT);
        return result.reaching(reach);
    }

    private Term decimal(Term exact) {
        return casts.cast(exact, Types.asDecimal(exact));
    }

    private Term decimal(Expression.Arithmetic e, Term one, Term other, boolean money) {
        Term left = decimal(one);
        Term right = decimal(other);
        if (e.operator() == '*' || e.operator() == '/') {
            // A divisor's digits decide only the quotient's places, which stay SQL Server's.
            SqlType second = e.operator() == '/' && other.isWidened()
                    ? Types.decimal(SqlType.INT.wholeDigits(), 0)
                    : right.type();
            SqlType type = Types.productOrQuotient(e.operator(), left.type(), second);
            return apply(e, left, right, money && e.operator() == '/' ? Types.decimal(15, 4) : type);
        }
        int leftDigits = left.type().wholeDigits();
        int rightDigits = right.type().wholeDigits();
        SqlType both = Types.withRoomToCarry(
                Math.max(leftDigits, rightDigits),
                Math.max(left.type().scale(), right.type().scale()));
        int wholeDigits = e.operator() == '%' ? Math.min(leftDigits, rightDigits) : both.wholeDigits() + 1;
        return apply(e, casts.cast(left, both), casts.cast(right, both), Types.decimal(wholeDigits, both.scale()));
    }

    private Term apply(Expression.Arithmetic e, Term left, Term right, SqlType to) {
        return new Term(
                e, scalars.arithmetic(e.operator(), left.field(), left.type(), right.field(), right.type(), to), to);
    }

    private Term floating(Expression.Arithmetic e, Term left, Term right) {
        if (e.operator() == '%') {
            throw new IllegalArgumentException(
                    "a float has no remainder, in " + e.canonical() + ": CAST it to a decimal or an int");
        }
        Field<?> second = e.operator() == '/'
                ? scalars.let(casts.cast(right, Types.FLOAT).field(), v -> DSL.field(DIVISOR, v))
                : moderate(right);
        return new Term(e, DSL.field("({0} " + e.operator() + " {1})", moderate(left), second), Types.FLOAT);
    }

    /** A sum of moderate floats is moderate enough, so a long sum is not checked at each step. */
    private Field<?> moderate(Term number) {
        Field<?> value = casts.cast(number, Types.FLOAT).field();
        boolean sum =
                number.source() instanceof Expression.Arithmetic e && (e.operator() == '+' || e.operator() == '-');
        return sum || number.family() != Family.DOUBLE ? value : scalars.let(value, v -> DSL.field(MODERATE, v));
    }

    /** Applies ABS or a minus, which a bigint's or money's least value does not survive. */
    Term signed(Expression e, boolean absolute, Term operand) {
        Term number = number(operand);
        SqlType type = number.type();
        Term wide = Types.isExact(type) ? decimal(number) : number;
        Term result = new Term(e, scalars.signed(wide.field(), wide.type(), absolute), wide.type());
        return casts.cast(result, widened(type)).untyped(number.untyped()).reaching(Reach.of(number));
    }

    Term round(Expression.Call e, Term operand) {
        Term number = number(operand);
        int places = places(e.operands().get(1));
        if (Types.isFloating(number.type())) {
            // Engines round floats in different ways. One too large for the decimal has no fraction to lose.
            Field<?> rounded = scalars.let(casts.cast(number, Types.FLOAT).field(), value -> {
                Term exact = casts.cast(new Term(e, value, Types.FLOAT), Types.decimal(19, 18));
                return DSL.field(
                        "coalesce({0}, {1})",
                        casts.cast(rounded(e, exact, places), Types.FLOAT).field(), value);
            });
            return new Term(e, rounded, Types.FLOAT);
        }
        Term rounded = rounded(e, decimal(number), places);
        return number.type().kind() == Kind.DECIMAL
                ? rounded.untyped(number.untyped())
                : casts.cast(rounded, widened(number.type())).reaching(Reach.ofRounded(number));
    }

    private static SqlType widened(SqlType number) {
        return number.family() == Family.INTEGER ? SqlType.BIGINT : number;
    }

    private Term rounded(Expression e, Term decimal, int places) {
        SqlType narrow = Types.withRoomToCarry(
                decimal.type().wholeDigits(), decimal.type().scale());
        SqlType wide = Types.decimal(narrow.wholeDigits() + 1, narrow.scale());
        Field<?> value = scalars.typed(casts.cast(decimal, narrow).field(), wide);
        // Further to the left than the carry, all is zero.
        String template =
                places < -narrow.wholeDigits() ? "({0} * 0)" : "round({0}, " + Math.min(places, narrow.scale()) + ")";
        return new Term(e, scalars.typed(DSL.field(template, value), wide), wide);
    }

    private static int places(Expression e) {
        if (e instanceof Expression.Negation minus) {
            return -places(minus.value());
        } else if (e instanceof Expression.Numeral numeral && numeral.type().equals(SqlType.INT)) {
            return numeral.number().intValueExact();
        }
        throw new IllegalArgumentException(
                "the places of ROUND are not a constant: write a whole number instead of " + e.canonical());
    }
}
