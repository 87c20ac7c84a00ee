package dev.hindsight.standin.sql;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A T-SQL type.
 *
 * @param length characters, bytes or a decimal's precision; {@link #MAX} for {@code (max)}
 * @param scale digits after the point, of a decimal or a time
 */
public record DataType(String name, int length, int scale) {
    public static final int MAX = -1;

    private static final Set<String> OLD_LARGE = Set.of("text", "ntext", "image");

    public static DataType parse(String text) {
        return parse(Token.parse(text));
    }

    /** Reads the type that the tokens begin with. */
    public static DataType parse(List<Token> tokens) {
        String name = tokens.get(0).text().toLowerCase(Locale.ROOT);
        List<Token> size = tokens.size() > 1 ? tokens.get(1).inner() : List.of();
        return switch (name) {
            case "sysname" -> new DataType("nvarchar", 128, 0);
            case "rowversion", "timestamp" -> new DataType("timestamp", 8, 0);
            case "decimal", "numeric" -> new DataType(name, size(size, 0, 18), size(size, 2, 0));
            case "money" -> new DataType(name, 19, 4);
            case "smallmoney" -> new DataType(name, 10, 4);
            case "time", "datetime2", "datetimeoffset" -> new DataType(name, 0, size(size, 0, 7));
            case "datetime" -> new DataType(name, 0, 3);
            case "xml", "geography", "geometry" -> new DataType(name, MAX, 0);
            case "hierarchyid" -> new DataType(name, 892, 0);
            case "char", "varchar", "nchar", "nvarchar", "binary", "varbinary" ->
                new DataType(name, size(size, 0, 1), 0);
            default -> new DataType(name, 0, 0);
        };
    }

    private static int size(List<Token> size, int index, int unstated) {
        if (index >= size.size()) {
            return unstated;
        }
        return size.get(index).is("max")
                ? MAX
                : Integer.parseInt(size.get(index).text());
    }

    /** Whether this is {@code text}, {@code ntext} or {@code image}. */
    public boolean isOldLarge() {
        return OLD_LARGE.contains(name);
    }

    /** The value as a column of this type holds it. Text is parsed, so tests can write literals. */
    public @Nullable Object convert(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (name) {
            case "bit" -> value instanceof Boolean ? value : number(value).signum() != 0;
            case "tinyint", "smallint", "int" ->
                value instanceof Integer ? value : (Object) number(value).intValueExact();
            case "bigint" ->
                value instanceof Long ? value : (Object) number(value).longValueExact();
            case "decimal", "numeric", "money", "smallmoney" -> number(value).setScale(scale, RoundingMode.HALF_UP);
            case "real" -> Float.valueOf(value.toString());
            case "float" ->
                value instanceof Number n ? n.doubleValue() : number(value).doubleValue();
            case "char", "nchar" -> String.format("%-" + length + "s", text(value));
            case "varchar", "nvarchar", "text", "ntext", "xml" -> text(value);
            case "binary", "timestamp" -> Arrays.copyOf(bytes(value), length);
            case "varbinary", "image", "hierarchyid", "geography", "geometry", "sql_variant" -> bytes(value);
            case "uniqueidentifier" -> value instanceof UUID ? value : UUID.fromString((String) value);
            case "date" -> value instanceof LocalDate ? value : dateTime(value).toLocalDate();
            case "time" -> cut(value instanceof LocalTime t ? t : LocalTime.parse((String) value));
            case "datetime2" -> cut(dateTime(value));
            case "datetime" -> toTicks(dateTime(value));
            case "smalldatetime" -> dateTime(value).plusSeconds(30).truncatedTo(ChronoUnit.MINUTES);
            case "datetimeoffset" -> cut(value instanceof OffsetDateTime t ? t : OffsetDateTime.parse((String) value));
            default -> throw new ServerError(243, "Type " + name + " is not a defined system type.");
        };
    }

    /** A value of this type as {@code CAST} to a character type writes it. */
    public String format(Object value) {
        String fraction = scale == 0 ? "" : "." + "S".repeat(scale);
        if (value instanceof OffsetDateTime time) {
            return time.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss" + fraction + " xxx"));
        }
        if (value instanceof LocalDateTime time) {
            return time.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss" + fraction));
        }
        if (value instanceof LocalTime time) {
            return time.format(DateTimeFormatter.ofPattern("HH:mm:ss" + fraction));
        }
        if (value instanceof Boolean bit) {
            return bit ? "1" : "0";
        }
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        return value instanceof UUID ? value.toString().toUpperCase(Locale.ROOT) : value.toString();
    }

    private String text(Object value) {
        String text = format(value);
        if (length > 0 && text.length() > length) {
            throw new ServerError(8152, "String or binary data would be truncated.");
        }
        return text;
    }

    private Temporal cut(Temporal time) {
        int nanos = time.get(ChronoField.NANO_OF_SECOND);
        return time.with(ChronoField.NANO_OF_SECOND, nanos - nanos % (int) Math.pow(10, 9 - scale));
    }

    /** A datetime counts in 300ths of a second, and shows them as rounded milliseconds. */
    private static LocalDateTime toTicks(LocalDateTime time) {
        long ticks = Math.round(time.getNano() * 3e-7);
        return time.withNano(0).plus(Math.round(ticks * 10 / 3.0), ChronoUnit.MILLIS);
    }

    private static BigDecimal number(Object value) {
        if (value instanceof Boolean bit) {
            return bit ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        return value instanceof BigDecimal number
                ? number
                : new BigDecimal(value.toString().strip());
    }

    private static byte[] bytes(Object value) {
        return value instanceof String hex ? HexFormat.of().parseHex(hex.replaceFirst("^0x", "")) : (byte[]) value;
    }

    private static LocalDateTime dateTime(Object value) {
        if (value instanceof LocalDateTime time) {
            return time;
        }
        String text = value.toString().replace(' ', 'T');
        return text.contains("T")
                ? LocalDateTime.parse(text)
                : LocalDate.parse(text).atStartOfDay();
    }
}
