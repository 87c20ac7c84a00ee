package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.jdbc.EmulatedScalars;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.math.BigDecimal;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** DuckDB's TRY makes NULL of an overflow. Its decimals never have more than 38 digits, and divide as floats. */
final class DuckDbScalars extends EmulatedScalars {
    private static final int MOST_DIGITS = 38;

    DuckDbScalars(SqlDialect dialect) {
        super(dialect);
    }

    @Override
    public Field<?> let(Field<?> value, UnaryOperator<Field<?>> body) {
        return DSL.field("list_transform([{0}], lambda {1} : {2})[1]", value, BOUND, body.apply(BOUND));
    }

    @Override
    protected Condition matches(Field<?> text, Field<?> regex) {
        return DSL.condition("regexp_matches({0}, {1})", text, regex);
    }

    @Override
    protected Field<?> fitted(Field<?> number, SqlType to) {
        Field<?> cast = DSL.field("try_cast({0} as " + dialect.typeName(to) + ")", number);
        return to.family() == SqlType.Family.DOUBLE
                ? let(cast, value -> DSL.field("case when isfinite({0}) then {0} end", value))
                : cast;
    }

    /** DuckDB reads 5e-30 as 0.01 at a scale of 2, and 5e-1 only into a type with a digit before the point. */
    @Override
    protected Field<?> decimalOf(Field<?> number, SqlType to) {
        Field<?> flushed =
                let(number, v -> DSL.field("case when abs({0}) < 5E-" + (to.scale() + 1) + " then 0 else {0} end", v));
        return fitted(
                super.decimalOf(flushed, SqlType.of("decimal", MOST_DIGITS, Math.min(to.scale(), MOST_DIGITS - 1))),
                to);
    }

    @Override
    protected Field<?> timestampText(Field<?> timestamp) {
        return DSL.field("strftime({0}, '%Y-%m-%d %H:%M:%S.%f')", timestamp);
    }

    @Override
    public Field<?> arithmetic(
            char operator, Field<?> left, SqlType leftType, Field<?> right, SqlType rightType, SqlType to) {
        Field<?> result;
        if (to.family() == SqlType.Family.INTEGER) {
            // The least number modulo -1 overflows in its own type.
            String template = operator == '%' ? "cast({0} as hugeint) % {1}" : "{0} " + operator + " {1}";
            result = DSL.field(operator == '/' ? "divide({0}, {1})" : template, left, right);
        } else if (operator == '/') {
            int shift = to.scale() - leftType.scale() + rightType.scale();
            Field<?> units = DSL.field("divide({0}, {1})", unscaled(left, shift), unscaled(right, -shift));
            SqlType unit = SqlType.of("decimal", MOST_DIGITS, to.scale());
            result = DSL.field(
                    "{0} * {1}", wide(units, 0), dialect.literal(BigDecimal.ONE.movePointLeft(to.scale()), unit));
        } else if (operator == '*' && leftType.scale() + rightType.scale() > to.scale()) {
            result = roundedProduct(left, leftType.scale(), right, rightType.scale(), to.scale());
        } else if (operator == '*' && to.size() > 18) {
            // Otherwise two factors of up to 18 digits get a product of 18.
            result = DSL.field("{0} * {1}", wide(left, leftType.scale()), right);
        } else if (operator != '*' && operator != '%') {
            result = DSL.field("{0} " + operator + " {1}", typed(left, to), typed(right, to));
        } else {
            result = DSL.field("{0} " + operator + " {1}", left, right);
        }
        return DSL.field("try({0})", typed(result, to));
    }

    /** A decimal's digits as an integer, with zeros added if their number is positive. */
    private static Field<?> unscaled(Field<?> decimal, int zeros) {
        return DSL.field(
                "cast(replace(cast({0} as text), '.', '') || '" + "0".repeat(Math.max(zeros, 0)) + "' as hugeint)",
                decimal);
    }

    /** Multiplies whole parts and fractions apart, since the full product's scale would leave no room for its size. */
    private Field<?> roundedProduct(Field<?> left, int leftScale, Field<?> right, int rightScale, int scale) {
        int kept = Math.min(Math.max(Math.max(leftScale, rightScale), scale + 1), MOST_DIGITS);
        int leftDigits = Math.min(leftScale, Math.max(MOST_DIGITS - rightScale, MOST_DIGITS / 2));
        int rightDigits = Math.min(rightScale, MOST_DIGITS - leftDigits);
        return let(DSL.field("struct_pack(a := {0}, b := {1})", wide(left, leftScale), wide(right, rightScale)), v -> {
            Field<?> a = DSL.field("struct_extract({0}, 'a')", v);
            Field<?> b = DSL.field("struct_extract({0}, 'b')", v);
            Field<?> fractions = DSL.field(
                    "trunc({0} * {1}, " + kept + ")", wide(fraction(a), leftDigits), wide(fraction(b), rightDigits));
            return DSL.field(
                    "{0} + {1} + {2}",
                    wide(DSL.field("trunc({0}) * {1}", a, b), kept),
                    wide(DSL.field("{0} * trunc({1})", fraction(a), b), kept),
                    wide(fractions, kept));
        });
    }

    private static Field<?> fraction(Field<?> decimal) {
        return DSL.field("({0} - trunc({0}))", decimal);
    }

    private Field<?> wide(Field<?> number, int scale) {
        return typed(number, SqlType.of("decimal", MOST_DIGITS, scale));
    }
}
