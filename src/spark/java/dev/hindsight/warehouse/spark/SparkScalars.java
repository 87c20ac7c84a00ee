package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.jdbc.EmulatedScalars;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Spark has a TRY_ form of each operation, and types decimals by SQL Server's rules. */
final class SparkScalars extends EmulatedScalars {
    private static final int MOST_DIGITS = 38;

    SparkScalars(SqlDialect dialect) {
        super(dialect);
    }

    @Override
    public Field<?> let(Field<?> value, UnaryOperator<Field<?>> body) {
        return DSL.field("transform(array({0}), {1} -> {2})[0]", value, BOUND, body.apply(BOUND));
    }

    @Override
    protected Condition matches(Field<?> text, Field<?> regex) {
        return DSL.condition("regexp_like({0}, {1})", text, regex);
    }

    @Override
    protected Field<?> fitted(Field<?> number, SqlType to) {
        Field<?> cast = DSL.field("try_cast({0} as " + dialect.typeName(to) + ")", number);
        return to.family() == SqlType.Family.DOUBLE
                ? let(cast, value -> DSL.field("case when abs({0}) <= 1.7976931348623157E308 then {0} end", value))
                : cast;
    }

    /** Its cast to an integer drops the fraction. */
    @Override
    protected Field<?> whole(Field<?> number) {
        return number;
    }

    /** Java's $ also matches before a last line break. */
    @Override
    protected String end() {
        return "\\z";
    }

    @Override
    protected Field<?> timestampText(Field<?> timestamp) {
        return DSL.field("date_format({0}, 'yyyy-MM-dd HH:mm:ss.SSSSSS')", timestamp);
    }

    @Override
    protected String microsecondsTemplate() {
        return "cast(extract(second from {0}) * 1000000 as bigint)";
    }

    /** Spark's own minus and ABS round to 34 digits. */
    @Override
    public Field<?> signed(Field<?> number, SqlType type, boolean absolute) {
        String digits = absolute ? "replace({0}, '-', '')" : "replace('-' || {0}, '--', '')";
        return type.size() > 34
                ? typed(DSL.field(digits, typed(number, SqlType.TEXT)), type)
                : super.signed(number, type, absolute);
    }

    @Override
    public Field<?> arithmetic(
            char operator, Field<?> left, SqlType leftType, Field<?> right, SqlType rightType, SqlType to) {
        if (operator == '/') {
            return fitted(quotient(left, leftType, right, to), to);
        }
        String function =
                switch (operator) {
                    case '+' -> "try_add";
                    case '-' -> "try_subtract";
                    case '*' -> "try_multiply";
                    default -> "try_mod";
                };
        return fitted(DSL.field(function + "({0}, {1})", left, right), to);
    }

    /** Spark rounds a quotient, so it is made to compute all the digits that it can, which are then cut off. */
    private Field<?> quotient(Field<?> left, SqlType leftType, Field<?> right, SqlType to) {
        Field<?> dividend = typed(left, SqlType.of("decimal", MOST_DIGITS, MOST_DIGITS - leftType.wholeDigits()));
        Field<?> quotient = DSL.field("try_divide({0}, {1})", dividend, right);
        return to.family() == SqlType.Family.INTEGER
                ? quotient
                : DSL.field(
                        "regexp_extract({0}, {1}, 0)",
                        typed(quotient, SqlType.TEXT), text("^-?[0-9]+[.]?[0-9]{0," + to.scale() + "}"));
    }
}
