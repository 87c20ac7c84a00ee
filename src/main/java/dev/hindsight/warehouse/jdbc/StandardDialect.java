package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.warehouse.StoredText;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The types, literals and conversions that DuckDB and PostgreSQL write alike. */
public abstract class StandardDialect extends SqlDialect {
    protected StandardDialect() {}

    protected StandardDialect(@Nullable String schema) {
        super(schema);
    }

    /** A template that gives the upper-case hex digits of the binary value {@code {0}}. */
    protected abstract String hexTemplate();

    /** The bytes that an expression's hex digits stand for. */
    protected abstract String unhex(String digits);

    @Override
    public String typeName(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> "boolean";
            case INTEGER ->
                switch (type.kind()) {
                    case BIGINT -> "bigint";
                    case INT -> "integer";
                    default -> "smallint";
                };
            case DECIMAL -> "decimal(" + type.size() + "," + type.scale() + ")";
            case REAL -> "real";
            case DOUBLE -> "double precision";
            case DATE -> "date";
            case TIME -> "time";
            case TIMESTAMP -> "timestamp";
            case OFFSET_TIMESTAMP -> "timestamptz";
            case GUID -> "uuid";
            case TEXT -> "text";
            case BINARY -> "bytea";
        };
    }

    /** The widest source type that a column of this engine type holds, if Hindsight makes such columns. */
    public static Optional<SqlType> storedType(String engineType) {
        String name = engineType.toLowerCase(Locale.ROOT);
        String declaration =
                switch (name) {
                    case "boolean" -> "bit";
                    case "smallint", "integer", "bigint", "date" -> name;
                    case "real", "float" -> "real";
                    case "double", "double precision" -> "float";
                    case "time", "time without time zone" -> "time(6)";
                    case "timestamp", "timestamp without time zone" -> "datetime2(6)";
                    case "timestamp with time zone" -> "datetimeoffset(6)";
                    case "uuid" -> "uniqueidentifier";
                    case "text", "varchar" -> "nvarchar(max)";
                    case "bytea", "blob" -> "varbinary(max)";
                    default -> name.matches("(decimal|numeric)\\(([12]?\\d|3[0-8]),\\d+\\)") ? name : null;
                };
        return Optional.ofNullable(declaration).map(SqlType::parse);
    }

    @Override
    public String literalSql(@Nullable Object value, SqlType type) {
        if (value instanceof byte[] bytes) {
            return unhex(text(HexFormat.of().formatHex(bytes)));
        }
        return "cast(" + (value == null ? "null" : text(plain(value))) + " as " + typeName(type) + ")";
    }

    /** Text in quotes, with no escape of ours: for names in the catalog. */
    public static String text(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    private static String plain(Object value) {
        if (value instanceof String text) {
            return StoredText.escape(text);
        } else if (value instanceof LocalTime time) {
            return ValueText.format(time.truncatedTo(ChronoUnit.MICROS));
        } else if (value instanceof LocalDateTime time) {
            return withoutSign(ValueText.format(time.truncatedTo(ChronoUnit.MICROS)));
        } else if (value instanceof OffsetDateTime time) {
            return offsetTime(time.truncatedTo(ChronoUnit.MICROS));
        }
        return ValueText.format(value);
    }

    /** In UTC, SQL Server's first instants could fall in the year 0, which engines write in different ways. */
    private static String offsetTime(OffsetDateTime time) {
        OffsetDateTime shown = time.getYear() < 1 ? time.withOffsetSameInstant(ZoneOffset.ofHours(15)) : time;
        return withoutSign(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(shown));
    }

    /** Java puts a plus before the year 10000. */
    private static String withoutSign(String time) {
        return time.startsWith("+") ? time.substring(1) : time;
    }

    @Override
    public Field<Object> convert(Field<?> value, SqlType from, SqlType to) {
        if (typeName(from).equals(typeName(to))) {
            return DSL.field("{0}", value);
        }
        if (to.family() == SqlType.Family.TEXT) {
            return DSL.field(textTemplate(from), value);
        }
        String source = from.family() == SqlType.Family.BOOLEAN ? "cast({0} as integer)" : "{0}";
        return DSL.field("cast(" + source + " as " + typeName(to) + ")", value);
    }

    /** Follows {@link ValueText#format}, but for the exponents of floating-point numbers. Sessions are in UTC. */
    private String textTemplate(SqlType from) {
        String text = "cast({0} as text)";
        return switch (from.family()) {
            case BINARY -> "('0x' || " + hexTemplate() + ")";
            case TIMESTAMP -> "replace(" + text + ", ' ', 'T')";
            case OFFSET_TIMESTAMP -> "replace(replace(" + text + ", ' ', 'T'), '+00', 'Z')";
            case REAL, DOUBLE -> "regexp_replace(" + text + ", '^(-?[0-9]+)$', '\\1.0')";
            // DuckDB leaves the zero out of 0.5 where the type has no digit before the point.
            case DECIMAL -> from.size() == from.scale() ? "regexp_replace(" + text + ", '^(-?)[.]', '\\10.')" : text;
            default -> text;
        };
    }

    @Override
    public Field<Object> resized(Field<?> value, SqlType to, boolean fill) {
        int added = fill ? to.size() : 0;
        String template = to.family() == SqlType.Family.TEXT
                ? "left({0} || repeat(' ', " + added + "), greatest(" + to.size() + ", length(rtrim({0}, ' '))))"
                : unhex("left(" + hexTemplate() + " || repeat('00', " + added + "), greatest(" + 2 * to.size()
                        + ", length(regexp_replace(" + hexTemplate() + ", '(00)+$', ''))))");
        return DSL.field(template, value);
    }

    @Override
    public Field<Object> wholeNumber(Field<?> text) {
        return DSL.field(
                "regexp_replace(regexp_replace(rtrim({0}, ' '), '^ *[+-]?0*$', '0'),"
                        + " '^ *(?:[+]|(-))?0*([1-9][0-9]*)$', '\\1\\2')",
                text);
    }

    @Override
    public Condition same(Field<?> left, Field<?> right) {
        return DSL.condition("({0}) is not distinct from ({1})", left, right);
    }
}
