package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.warehouse.LikePattern;
import dev.hindsight.warehouse.Scalars;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** SQL Server's own operations, as of 2016, kept from failing and from going by the database's collation. */
final class TsqlScalars implements Scalars {
    static final String BINARY_COLLATION = " collate Latin1_General_BIN2";

    private final SqlServerDialect dialect;

    TsqlScalars(SqlServerDialect dialect) {
        this.dialect = dialect;
    }

    /** Only a subquery could name the value, and GROUP BY takes none. */
    @Override
    public Field<?> let(Field<?> value, UnaryOperator<Field<?>> body) {
        return body.apply(value);
    }

    @Override
    public Field<?> typed(Field<?> value, SqlType type) {
        return DSL.field("cast({0} as " + dialect.typeName(type) + ")", value);
    }

    @Override
    public Field<?> cast(Field<?> value, SqlType from, SqlType to) {
        Field<?> source = value;
        if (from.family() == Family.OFFSET_TIMESTAMP) {
            source = DSL.field("switchoffset({0}, 0)", value);
            if (to.family() == Family.TIMESTAMP) {
                // Straight to fewer digits, the fraction is documented to be cut off and not rounded.
                source = typed(source, SqlType.parse("datetime2"));
            }
        } else if (from.kind() == Kind.DATETIME || from.kind() == Kind.SMALLDATETIME) {
            // These would print in the session's language, and .003 would become .0033333.
            source = typed(value, SqlType.of("datetime2", 0, from.scale()));
        } else if (from.family() == Family.TEXT && to.family() != Family.TEXT) {
            return read(value, to);
        }
        return to.family() == Family.TEXT ? typed(source, SqlType.TEXT) : tried(source, to);
    }

    /** TRY_CAST fails on a text of over 4,000 characters. A datetime would read 2024-01-02 by the language. */
    private Field<?> read(Field<?> value, SqlType to) {
        Field<?> text = typed(value, SqlType.parse("nvarchar(4000)"));
        return switch (to.family()) {
            case DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP -> {
                SqlType full = SqlType.parse(to.family() == Family.OFFSET_TIMESTAMP ? "datetimeoffset" : "datetime2");
                Field<?> time = tried(DSL.field("nullif({0}, N'')", withoutT(text)), full);
                yield tried(dialect.toMicroseconds(time, full), to);
            }
            default -> tried(text, to);
        };
    }

    /** After a T the server wants seconds, and no space before the offset. One in a month's name stays. */
    private Field<?> withoutT(Field<?> text) {
        return DSL.field("replace(replace(replace({0}, N'T0', N' 0'), N'T1', N' 1'), N'T2', N' 2')", text);
    }

    private Field<?> tried(Field<?> value, SqlType to) {
        return DSL.field("try_cast({0} as " + dialect.typeName(to) + ")", value);
    }

    @Override
    public Field<?> arithmetic(
            char operator, Field<?> left, SqlType leftType, Field<?> right, SqlType rightType, SqlType to) {
        Field<?> second = operator == '/' || operator == '%' ? DSL.field("nullif({0}, 0)", right) : right;
        String operation = "{0} " + operator + " {1}";
        if (to.family() == Family.INTEGER) {
            // No result for two bigints has more than 38 digits.
            SqlType wider = SqlType.parse("decimal(19,0)");
            return tried(DSL.field(operation, typed(left, wider), typed(second, wider)), to);
        }
        String template = operator == '/' ? "round(" + operation + ", " + to.scale() + ", 1)" : operation;
        int wholeDigits = leftType.wholeDigits() + (operator == '*' ? rightType.wholeDigits() : rightType.scale());
        if ((operator == '*' || operator == '/') && wholeDigits > to.wholeDigits()) {
            template = "case when abs(cast({0} as float) " + operator + " {1}) < 0.99999999999999E" + to.wholeDigits()
                    + " then " + template + " end";
        }
        return tried(DSL.field(template, left, second), to);
    }

    /** Without the cast, the result would be cut at 4,000 characters. */
    @Override
    public Field<?> concat(Field<?> left, Field<?> right) {
        return DSL.field("({0} + {1})", typed(left, SqlType.TEXT), right);
    }

    @Override
    public Field<?> upper(Field<?> text) {
        return DSL.field("upper({0})", text);
    }

    @Override
    public Field<?> lower(Field<?> text) {
        return DSL.field("lower({0})", text);
    }

    @Override
    public Field<?> trimEnd(Field<?> text) {
        return DSL.field("rtrim({0})", text);
    }

    @Override
    public Field<?> trimStart(Field<?> text) {
        return DSL.field("ltrim({0})", text);
    }

    @Override
    public Field<?> substring(Field<?> text, Field<?> start, Field<?> length) {
        return DSL.field("substring({0}, {1}, case when {2} >= 0 then {2} end)", text, start, length);
    }

    /** A comparison fills the shorter text with spaces, so each gets an end mark that sorts before all that prints. */
    @Override
    public Field<?> inBinaryOrder(Field<?> text) {
        return DSL.field("({0}" + BINARY_COLLATION + ")", concat(text, DSL.field("nchar(1)")));
    }

    @Override
    public Field<?> plusSeconds(Field<?> timestamp, Field<?> seconds) {
        return DSL.field("dateadd(second, {0}, {1})", typed(seconds, SqlType.INT), typed(timestamp, SqlType.TIMESTAMP));
    }

    @Override
    public Field<?> datePart(String part, Field<?> date) {
        return DSL.field("datepart(" + part + ", {0})", date);
    }

    @Override
    public Condition like(Field<?> text, LikePattern pattern) {
        Character escape = pattern.escape();
        return DSL.condition(
                "({0})" + BINARY_COLLATION + " like {1}" + (escape == null ? "" : " escape {2}"),
                text,
                dialect.literal(pattern.text(), SqlType.TEXT),
                dialect.literal(String.valueOf(escape), SqlType.TEXT));
    }

    /** A pattern of over 4,000 characters would fail. */
    @Override
    public Condition like(Field<?> text, Field<?> pattern) {
        return DSL.condition(
                "({0})" + BINARY_COLLATION + " like cast(replace({1}, N'[', N'[[]') as nvarchar(4000))", text, pattern);
    }
}
