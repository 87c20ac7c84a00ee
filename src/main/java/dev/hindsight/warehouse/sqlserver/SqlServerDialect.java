package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.QueryPart;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** SQL Server's types, literals, conversions and exact comparison. */
final class SqlServerDialect extends SqlDialect {
    private static final int LONGEST_NVARCHAR = 4000;
    private static final int MICROSECOND_DIGITS = 6;
    private static final int MOST_FRACTION_DIGITS = 7;

    /** By scale. Each cuts a longer fraction, which the server would round. */
    private static final List<DateTimeFormatter> TIMES = timeFormats("", "");

    private static final List<DateTimeFormatter> TIMESTAMPS = timeFormats("uuuu-MM-dd'T'", "");
    private static final List<DateTimeFormatter> OFFSET_TIMESTAMPS = timeFormats("uuuu-MM-dd'T'", "xxx");

    SqlServerDialect() {}

    /** No statement sets a session's default schema. */
    SqlServerDialect(@Nullable String schema) {
        super(schema);
    }

    private static List<DateTimeFormatter> timeFormats(String before, String after) {
        return IntStream.rangeClosed(0, MOST_FRACTION_DIGITS)
                .mapToObj(scale -> before + "HH:mm:ss" + (scale == 0 ? "" : "." + "S".repeat(scale)) + after)
                .map(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ROOT))
                .toList();
    }

    /**
     * The source's own type, unless that would change a value or could not be compared. A code page turns what it
     * lacks into "?", {@code nchar} pads, {@code xml} rewrites, and the legacy and CLR types have no equality.
     */
    static SqlType stored(SqlType type) {
        return switch (type.family()) {
            case TEXT ->
                SqlType.of(
                        "nvarchar", type.size() > 0 && type.size() <= LONGEST_NVARCHAR ? type.size() : SqlType.MAX, 0);
            case BINARY -> type.size() > 0 ? type : SqlType.of("varbinary", SqlType.MAX, 0);
            default -> type;
        };
    }

    /** At most how many bytes a value takes; more than any index allows for a large object. */
    static int bytes(SqlType type) {
        SqlType stored = stored(type);
        if (stored.size() == SqlType.MAX) {
            return Short.MAX_VALUE;
        }
        return switch (stored.family()) {
            case TEXT -> 2 * stored.size();
            case BINARY -> stored.size();
            default -> 17;
        };
    }

    @Override
    public boolean holds(SqlType type, String text) {
        return stored(type).size() == SqlType.MAX || text.length() <= type.size();
    }

    @Override
    public String typeName(SqlType type) {
        return stored(type).toString();
    }

    @Override
    public String quote(String name) {
        return TsqlText.name(name);
    }

    @Override
    public String render(QueryPart part) {
        return TsqlText.fromPostgres(super.render(part));
    }

    @Override
    public String render(QueryPart part, String defaultSchema) {
        return TsqlText.fromPostgres(super.render(part, defaultSchema));
    }

    @Override
    public String literalSql(@Nullable Object value, SqlType type) {
        if (value == null) {
            return cast("null", type);
        }
        return switch (type.family()) {
            // With no cast, which would silently cut a long value down to someone else's key.
            case TEXT -> TsqlText.text((String) value);
            case BINARY -> ValueText.format(value);
            case BOOLEAN -> cast((Boolean) value ? "1" : "0", type);
            case INTEGER, DECIMAL -> cast(ValueText.format(value), type);
            case REAL, DOUBLE -> {
                // Only with an exponent is a number read as a float.
                String digits = Double.toString(((Number) value).doubleValue());
                yield cast(digits.contains("E") ? digits : digits + "E0", type);
            }
            case DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP, GUID -> cast(TsqlText.text(asText(value, type)), type);
        };
    }

    /** A date, time or GUID in the form that the server reads alike in every language. */
    static String asText(Object value, SqlType type) {
        return switch (type.family()) {
            case TIME -> TIMES.get(type.scale()).format((TemporalAccessor) value);
            case TIMESTAMP -> TIMESTAMPS.get(type.scale()).format((TemporalAccessor) value);
            case OFFSET_TIMESTAMP -> OFFSET_TIMESTAMPS.get(type.scale()).format((TemporalAccessor) value);
            default -> value.toString();
        };
    }

    private String cast(String value, SqlType type) {
        return "cast(" + value + " as " + typeName(type) + ")";
    }

    @Override
    public Field<Object> convert(Field<?> value, SqlType from, SqlType to) {
        return DSL.field(conversion("{0}", from, to), value);
    }

    /** As {@link #convert}, on text. */
    String conversion(String value, SqlType from, SqlType to) {
        if (typeName(from).equals(typeName(to))) {
            return value;
        }
        // A datetime that prints as .003 would become .0033333.
        String source = from.kind() == Kind.DATETIME ? "cast(" + value + " as datetime2(3))" : value;
        return cast(to.family() == Family.TEXT ? text(source, from) : source, to);
    }

    /** Follows {@link ValueText#format}, but for floating-point numbers of over six digits. */
    private static String text(String value, SqlType from) {
        return switch (from.family()) {
            case BOOLEAN -> "case %s when 1 then N'true' when 0 then N'false' end".formatted(value);
            // Money would print with two of its four places.
            case DECIMAL -> "cast(%s as decimal(%d,%d))".formatted(value, from.size(), from.scale());
            case REAL, DOUBLE ->
                ("case when cast(%2$s as %3$s) <> %1$s then convert(nvarchar(30), %1$s, 3)"
                                + " when %2$s like N'%%.%%' or %2$s like N'%%e%%' then %2$s else %2$s + N'.0' end")
                        .formatted(value, "cast(" + value + " as nvarchar(30))", from);
            case TIME -> shortTime("cast(" + value + " as time(7))");
            case TIMESTAMP -> shortTime("cast(" + value + " as datetime2(7))");
            case OFFSET_TIMESTAMP -> shortTime("cast(switchoffset(" + value + ", 0) as datetime2(7))") + " + N'Z'";
            case GUID -> "lower(cast(" + value + " as nvarchar(36)))";
            case BINARY -> "convert(nvarchar(max), " + value + ", 1)";
            case INTEGER, DATE, TEXT -> value;
        };
    }

    /** ISO 8601 with no zeros at the end of the fraction. */
    private static String shortTime(String value) {
        return trimmed(trimmed("replace(cast(" + value + " as nvarchar(27)), N' ', N'T')", '0'), '.');
    }

    /** Before SQL Server 2022, RTRIM takes only spaces. */
    private static String trimmed(String text, char ending) {
        return "replace(rtrim(replace(%s, N'%2$c', N' ')), N' ', N'%2$c')".formatted(text, ending);
    }

    /** LEN leaves out trailing spaces. Binary goes through its hex digits. */
    @Override
    public Field<Object> resized(Field<?> value, SqlType to, boolean fill) {
        boolean text = to.family() == Family.TEXT;
        String units = text ? "{0}" : "convert(nvarchar(max), {0}, 2)";
        String needed = text ? "len({0})" : "(len(replace(" + units + ", N'0', N' ')) + 1) / 2 * 2";
        int length = text ? to.size() : 2 * to.size();
        String filler = "replicate(cast(N'" + (text ? ' ' : '0') + "' as nvarchar(max)), " + (fill ? length : 0) + ")";
        String resized = "left(" + units + " + " + filler + ", case when " + needed + " > " + length + " then " + needed
                + " else " + length + " end)";
        return DSL.field(text ? resized : "convert(varbinary(max), " + resized + ", 2)", value);
    }

    @Override
    public Field<Object> wholeNumber(Field<?> text) {
        return DSL.field(
                "coalesce(cast(try_cast({0} as bigint) as nvarchar(40)),"
                        + " cast(try_cast(replace({0}, N'.', N'x') as decimal(38,0)) as nvarchar(40)), rtrim({0}))",
                text);
    }

    /** Every collation ignores trailing spaces, and a binary comparison trailing zeros, so the length counts too. */
    @Override
    public List<Field<?>> exact(Field<?> value, SqlType type) {
        Field<?> length = DSL.field("datalength({0})", value);
        if (type.family() == Family.TEXT) {
            Field<?> units = DSL.field("({0}) collate Latin1_General_BIN2", value);
            // The plain value decides nothing, but it is what an index can find.
            return bytes(type) <= SqlServerTables.INDEX_KEY_BYTES
                    ? List.of(value, units, length)
                    : List.of(units, length);
        }
        return type.family() == Family.BINARY ? List.of(value, length) : List.of(value);
    }

    @Override
    public String equalSql(String left, String right, SqlType type) {
        return super.render(Sql.pairwise(
                exact(DSL.field("{0}", DSL.raw(left)), type),
                exact(DSL.field("{0}", DSL.raw(right)), type),
                (one, other) -> Sql.untyped(one).eq(Sql.untyped(other))));
    }

    /** IS DISTINCT FROM needs SQL Server 2022. The first half is the form that the optimizer can seek and hash. */
    @Override
    public Condition same(Field<?> left, Field<?> right) {
        return DSL.condition(
                "({0} = {1} or {0} is null and {1} is null)"
                        + " and ({0} is not null and {1} is not null or {0} is null and {1} is null)",
                left, right);
    }

    @Override
    public Field<?> toMicroseconds(Field<?> value, SqlType type) {
        return type.scale() > MICROSECOND_DIGITS && type.family() != Family.DECIMAL
                ? DSL.field("dateadd(nanosecond, -(datepart(nanosecond, {0}) % 1000), {0})", value)
                : value;
    }

    @Override
    public Field<?> folded(Field<?> text) {
        return DSL.field("(upper(rtrim({0}))" + TsqlScalars.BINARY_COLLATION + ")", text);
    }

    @Override
    public Condition contains(Field<?> text, String part) {
        return DSL.condition("charindex({0}, {1}) > 0", folded(literal(part, SqlType.TEXT)), folded(text));
    }

    @Override
    public Scalars scalars() {
        return new TsqlScalars(this);
    }
}
