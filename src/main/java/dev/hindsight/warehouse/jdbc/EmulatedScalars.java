package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.warehouse.LikePattern;
import dev.hindsight.warehouse.Scalars;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** SQL Server's scalar operations on the engines that are not SQL Server, as far as they share the SQL. */
public abstract class EmulatedScalars implements Scalars {
    /** What a {@link #let} calls its value. */
    protected static final Field<?> BOUND = DSL.field("hindsight_v");

    private static final SqlType FLOAT = SqlType.parse("float");
    private static final SqlType DATE = SqlType.parse("date");

    /** PostgreSQL fails on a number of very many digits. */
    private static final int LONGEST_VALUE = 200;

    private static final String INTEGER = "[+-]?[0-9]+";
    private static final String DIGITS = "[+-]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)";

    /** Only the days that exist, since PostgreSQL has no cast that can fail quietly. */
    private static final String DAY = "(?:(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])-"
            + "(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
            + "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:0[48]|[2468][048]|[13579][26])00)-02-29)";

    private static final String OFFSET = "[+-](?:0[0-9]|1[0-4]):[0-5][0-9]";
    private static final String CLOCK =
            "(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?(?: ?(?:Z|" + OFFSET + "))?";
    private static final String GUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

    protected final SqlDialect dialect;

    protected EmulatedScalars(SqlDialect dialect) {
        this.dialect = dialect;
    }

    protected abstract Condition matches(Field<?> text, Field<?> regex);

    /** An exact number, or the text of any number, as a number of a type. It is rounded, and NULL if it does not fit. */
    protected abstract Field<?> fitted(Field<?> number, SqlType to);

    /** A float as a decimal. It goes through its shortest text, on whose digits the engines agree. */
    protected Field<?> decimalOf(Field<?> number, SqlType to) {
        return fitted(typed(number, SqlType.TEXT), to);
    }

    /** An exact number without its fraction. */
    protected Field<?> whole(Field<?> number) {
        return DSL.field("trunc({0})", number);
    }

    /** The anchor at the very end of a text. */
    protected String end() {
        return "$";
    }

    /** A timestamp as 2024-01-31 23:59:59.000000. */
    protected abstract Field<?> timestampText(Field<?> timestamp);

    /** The microseconds since the start of a timestamp's minute. */
    protected String microsecondsTemplate() {
        return "cast(extract(microseconds from {0}) as bigint)";
    }

    /** Applies UPPER or LOWER by Unicode's rules. */
    protected Field<?> cased(String function, Field<?> text) {
        return DSL.field(function + "({0})", text);
    }

    protected final Field<?> text(String constant) {
        return dialect.literal(constant, SqlType.TEXT);
    }

    @Override
    public Field<?> typed(Field<?> value, SqlType type) {
        return DSL.field("cast({0} as " + dialect.typeName(type) + ")", value);
    }

    @Override
    public Field<?> cast(Field<?> value, SqlType from, SqlType to) {
        if (to.family() == Family.TEXT) {
            return toText(value, from);
        }
        boolean fromText = from.family() == Family.TEXT;
        return switch (to.family()) {
            case BOOLEAN, INTEGER, DECIMAL, REAL, DOUBLE ->
                fromText ? readNumber(value, to) : toNumber(value, from, to);
            case GUID -> typed(checked(cased("lower", swapped(swapped(value, "{", ""), "}", "")), GUID), to);
            default -> toTime(fromText ? readTimestamp(value, to) : toTimestamp(value, from), from, to);
        };
    }

    private Field<?> toNumber(Field<?> value, SqlType from, SqlType to) {
        if (from.family() == Family.BOOLEAN) {
            return toNumber(typed(value, SqlType.INT), SqlType.INT, to);
        }
        boolean floating = from.family() == Family.REAL || from.family() == Family.DOUBLE;

        return switch (to.family()) {
            case BOOLEAN -> DSL.field("({0} <> 0)", value);
            // Only through text do all engines find the float that is nearest to a decimal.
            case DOUBLE -> typed(from.family() == Family.DECIMAL ? typed(value, SqlType.TEXT) : value, to);
            case REAL ->
                let(
                        toNumber(value, from, FLOAT),
                        number -> typed(
                                DSL.field(
                                        "case when abs({0}) < 1.1754943E-38 then 0"
                                                + " when abs({0}) <= 3.4028235E38 then {0} end",
                                        number),
                                to));
            case DECIMAL -> {
                boolean fits = !floating && from.wholeDigits() <= to.wholeDigits() && from.scale() <= to.scale();
                yield floating ? decimalOf(typed(value, FLOAT), to) : fits ? typed(value, to) : fitted(value, to);
            }
            default -> {
                if (from.family() == Family.INTEGER && from.wholeDigits() <= to.wholeDigits()) {
                    yield typed(value, to);
                }
                Field<?> exact = floating ? decimalOf(typed(value, FLOAT), SqlType.of("decimal", 38, 18)) : value;
                Field<?> integer = fitted(from.family() == Family.INTEGER ? exact : whole(exact), to);
                yield to.kind() == Kind.TINYINT || to.kind() == Kind.SMALLINT ? narrow(integer, to) : integer;
            }
        };
    }

    /** The engine's type may be wider than SQL Server's. */
    private Field<?> narrow(Field<?> integer, SqlType to) {
        String range = to.kind() == Kind.TINYINT ? "0 and 255" : "-32768 and 32767";
        return let(integer, number -> DSL.field("case when {0} between " + range + " then {0} end", number));
    }

    private Field<?> readNumber(Field<?> text, SqlType to) {
        Field<?> blankAsZero = replaced(text, "^ *" + end(), "0");
        return switch (to.family()) {
            case BOOLEAN -> {
                Field<?> word = checked(cased("lower", blankAsZero), "true|false|" + INTEGER);
                yield DSL.field("({0})", matches(word, text("true|[1-9]")));
            }
            case INTEGER -> toNumber(fitted(checked(blankAsZero, INTEGER), SqlType.BIGINT), SqlType.BIGINT, to);
            case DECIMAL -> fitted(checked(text, DIGITS), to);
            default -> toNumber(fitted(checked(blankAsZero, DIGITS + "(?:[eE][+-]?[0-9]{1,3})?"), FLOAT), FLOAT, to);
        };
    }

    /** Also reads 20240131 and a time with no day. Digits past the microsecond are cut off, which engines would round. */
    private Field<?> readTimestamp(Field<?> text, SqlType to) {
        Field<?> iso = let(
                trimStart(text),
                v -> DSL.field(
                        "case when {1} then left({0}, 4) || '-' || substr({0}, 5, 2) || '-' || substr({0}, 7)"
                                + " when substr({0}, 3, 1) = ':' then '1900-01-01 ' || {0} else {0} end",
                        v, matches(v, text("^[0-9]{8}"))));
        return let(checked(iso, DAY + "(?:[ T]" + CLOCK + ")?"), v -> {
            // DuckDB reads an offset only after seconds.
            Field<?> local = DSL.field(
                    "left({0}, 26) || case when {1} then ':00' else '' end",
                    replaced(v, " ?(?:Z|" + OFFSET + ")$", ""), matches(v, text("^.{16}(?:[^:]|$)")));
            Field<?> offset =
                    DSL.field("case when {1} then right({0}, 6) else '' end", v, matches(v, text(OFFSET + "$")));
            boolean zoned = to.family() == Family.OFFSET_TIMESTAMP;
            return typed(zoned ? typed(concat(local, offset), to) : local, SqlType.TIMESTAMP);
        });
    }

    /** Sessions are in UTC. */
    private Field<?> toTimestamp(Field<?> value, SqlType from) {
        return typed(
                from.family() == Family.TIME ? concat(text("1900-01-01 "), typed(value, SqlType.TEXT)) : value,
                SqlType.TIMESTAMP);
    }

    private Field<?> toTime(Field<?> timestamp, SqlType from, SqlType to) {
        if (to.family() == Family.DATE) {
            return typed(timestamp, DATE);
        }
        boolean legacy = to.kind() == Kind.DATETIME || to.kind() == Kind.SMALLDATETIME;
        int digits = from.family() == Family.TEXT ? 6 : Math.min(from.scale(), 6);
        Field<?> time = legacy || to.scale() < digits ? inRange(let(timestamp, t -> rounded(t, to)), to) : timestamp;
        return typed(to.family() == Family.TIME ? DSL.field("substr({0}, 12)", timestampText(time)) : time, to);
    }

    /** A datetime counts in 300ths of a second, and shows them to the millisecond. */
    private Field<?> rounded(Field<?> timestamp, SqlType to) {
        long unit = to.kind() == Kind.SMALLDATETIME
                ? 60_000_000
                : BigDecimal.TEN.pow(6 - to.scale()).longValue();
        String nearest = to.kind() == Kind.DATETIME
                ? "floor((floor(({1} * 3 + 5000) / 10000) * 10 + 1) / 3) * 1000"
                : "floor(({1} + " + unit / 2 + ") / " + unit + ") * " + unit;
        return DSL.field(
                "({0} + cast(" + nearest + " - {1} as integer) * interval '1 microsecond')",
                timestamp,
                DSL.field(microsecondsTemplate(), timestamp));
    }

    private Field<?> inRange(Field<?> timestamp, SqlType to) {
        boolean small = to.kind() == Kind.SMALLDATETIME;
        LocalDateTime first = LocalDateTime.of(small ? 1900 : to.kind() == Kind.DATETIME ? 1753 : 1, 1, 1, 0, 0);
        LocalDateTime last = LocalDateTime.parse(small ? "2079-06-06T23:59" : "9999-12-31T23:59:59.999999");
        return let(
                timestamp,
                time -> DSL.field(
                        "case when {0} between {1} and {2} then {0} end",
                        time, dialect.literal(first, SqlType.TIMESTAMP), dialect.literal(last, SqlType.TIMESTAMP)));
    }

    private Field<?> toText(Field<?> value, SqlType from) {
        return switch (from.family()) {
            case BOOLEAN -> typed(typed(value, SqlType.INT), SqlType.TEXT);
            case GUID -> cased("upper", typed(value, SqlType.TEXT));
            case REAL, DOUBLE -> replaced(dialect.convert(value, from, SqlType.TEXT), "[.]0$", "");
            case TIME, TIMESTAMP, OFFSET_TIMESTAMP -> {
                int start = from.family() == Family.TIME ? 12 : 1;
                int length = (from.scale() == 0 ? 20 : 21 + from.scale()) - start;
                Field<?> sevenDigits = concat(timestampText(toTimestamp(value, from)), text("0"));
                Field<?> shown = DSL.field("substr({0}, " + start + ", " + length + ")", sevenDigits);
                yield from.family() == Family.OFFSET_TIMESTAMP ? concat(shown, text(" +00:00")) : shown;
            }
            default -> dialect.convert(value, from, SqlType.TEXT);
        };
    }

    /** A text without the spaces around it if it has this form, or else NULL. Groups would be slow on PostgreSQL. */
    private Field<?> checked(Field<?> text, String regex) {
        return let(
                trimStart(trimEnd(text)),
                v -> DSL.field(
                        "case when length({0}) <= " + LONGEST_VALUE + " and {1} then {0} end",
                        v,
                        matches(v, text("^(?:" + regex + ")" + end()))));
    }

    private Field<?> replaced(Field<?> text, String regex, String replacement) {
        return DSL.field("regexp_replace({0}, {1}, {2})", text, text(regex), text(replacement));
    }

    @Override
    public Field<?> concat(Field<?> left, Field<?> right) {
        return DSL.field("({0} || {1})", left, right);
    }

    /** SQL Server leaves ß, of which the engines make SS or ẞ. */
    @Override
    public Field<?> upper(Field<?> text) {
        return swapped(cased("upper", swapped(text, "ß", "ẞ")), "ẞ", "ß");
    }

    /** Some engines make two characters of İ, and choose a sigma by its place in the word. */
    @Override
    public Field<?> lower(Field<?> text) {
        return cased("lower", swapped(swapped(text, "İ", "i"), "Σ", "σ"));
    }

    /** As {@link dev.hindsight.warehouse.Dialect#folded}. */
    public final Field<?> folded(Field<?> text) {
        return swapped(lower(trimEnd(text)), "ς", "σ");
    }

    private Field<?> swapped(Field<?> text, String from, String to) {
        return DSL.field("replace({0}, {1}, {2})", text, text(from), text(to));
    }

    @Override
    public Field<?> trimEnd(Field<?> text) {
        return DSL.field("trim(trailing ' ' from {0})", text);
    }

    @Override
    public Field<?> trimStart(Field<?> text) {
        return DSL.field("trim(leading ' ' from {0})", text);
    }

    @Override
    public Field<?> substring(Field<?> text, Field<?> start, Field<?> length) {
        return DSL.field(
                "case when {2} >= 0 and {1} is not null then substr(left({0}, cast(least(greatest("
                        + "cast({1} as bigint) + {2} - 1, 0), 2147483647) as integer)), greatest({1}, 1)) end",
                text, start, length);
    }

    @Override
    public Field<?> inBinaryOrder(Field<?> text) {
        return text;
    }

    @Override
    public Field<?> plusSeconds(Field<?> timestamp, Field<?> seconds) {
        return DSL.field("({0} + ({1}) * interval '1' second)", typed(timestamp, SqlType.TIMESTAMP), seconds);
    }

    @Override
    public Field<?> datePart(String part, Field<?> date) {
        return typed(DSL.field("extract(" + part + " from {0})", date), SqlType.INT);
    }

    @Override
    public Condition like(Field<?> text, LikePattern pattern) {
        return matches(text, text("(?s)^" + pattern.regex() + end()));
    }

    @Override
    public Condition like(Field<?> text, Field<?> pattern) {
        return DSL.condition("{0} like {1} escape '!'", text, swapped(pattern, "!", "!!"));
    }
}
