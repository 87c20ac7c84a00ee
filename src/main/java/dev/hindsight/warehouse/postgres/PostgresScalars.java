package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.jdbc.EmulatedScalars;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.math.BigDecimal;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** PostgreSQL has no cast that fails quietly, so numbers are computed as unbounded numerics and then checked. */
final class PostgresScalars extends EmulatedScalars {
    PostgresScalars(SqlDialect dialect) {
        super(dialect);
    }

    /** The OFFSET keeps the planner from putting the value in each place that reads it. */
    @Override
    public Field<?> let(Field<?> value, UnaryOperator<Field<?>> body) {
        return DSL.field("(select {2} from (select {0} as {1} offset 0) as bound)", value, BOUND, body.apply(BOUND));
    }

    @Override
    protected Condition matches(Field<?> text, Field<?> regex) {
        return DSL.condition("{0} ~ {1}", text, regex);
    }

    /** Clamps to the first values outside the range, and makes NULL of those. GREATEST turns NULL into the lower. */
    @Override
    protected Field<?> fitted(Field<?> number, SqlType to) {
        Field<?> numeric = DSL.field("cast({0} as numeric)", number);
        if (to.family() == SqlType.Family.DOUBLE) {
            String template = "case when abs({0}) < 5E-324 then 0 when abs({0}) < 1.7976931348623158E308 then {0} end";
            return typed(let(numeric, value -> DSL.field(template, value)), to);
        }
        boolean integer = to.family() == SqlType.Family.INTEGER;
        int bits = to.kind() == SqlType.Kind.BIGINT ? 63 : to.kind() == SqlType.Kind.INT ? 31 : 15;
        BigDecimal above = integer ? BigDecimal.valueOf(2).pow(bits) : BigDecimal.TEN.pow(to.wholeDigits());
        BigDecimal below = integer ? above.negate().subtract(BigDecimal.ONE) : above.negate();
        String template = "nullif(nullif(least(greatest(round({0}, %3$s), %1$s), %2$s), %1$s), %2$s)";
        return typed(DSL.field(template.formatted(below, above, to.scale()), numeric), to);
    }

    @Override
    protected Field<?> timestampText(Field<?> timestamp) {
        return DSL.field("to_char({0}, 'YYYY-MM-DD HH24:MI:SS.US')", timestamp);
    }

    /** The database's own locale may know only ASCII, or be Turkish. */
    @Override
    protected Field<?> cased(String function, Field<?> text) {
        return DSL.field("(" + function + "(({0}) collate \"und-x-icu\") collate \"default\")", text);
    }

    @Override
    public Field<?> inBinaryOrder(Field<?> text) {
        return DSL.field("(({0}) collate \"C\")", text);
    }

    @Override
    public Field<?> arithmetic(
            char operator, Field<?> left, SqlType leftType, Field<?> right, SqlType rightType, SqlType to) {
        String first = "cast({0} as numeric)";
        String template =
                switch (operator) {
                    case '/' -> "div(" + first + " * 1E" + to.scale() + ", nullif({1}, 0)) * 1E-" + to.scale();
                    case '%' -> first + " % nullif({1}, 0)";
                    default -> first + " " + operator + " {1}";
                };
        return fitted(DSL.field(template, left, right), to);
    }
}
