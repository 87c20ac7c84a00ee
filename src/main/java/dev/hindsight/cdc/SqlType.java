package dev.hindsight.cdc;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A SQL Server type.
 *
 * @param size the length of text or binary, {@link #MAX}, or a decimal's precision; otherwise 0
 * @param scale the digits after the point of a decimal or a time; otherwise 0
 */
public record SqlType(Kind kind, int size, int scale) {
    public static final int MAX = -1;

    /** A warehouse's records spell the same few types thousands of times. */
    private static final Map<String, SqlType> PARSED = new ConcurrentHashMap<>();

    public static final SqlType BIT = of("bit", 0, 0);
    public static final SqlType SMALLINT = of("smallint", 0, 0);
    public static final SqlType INT = of("int", 0, 0);
    public static final SqlType BIGINT = of("bigint", 0, 0);
    public static final SqlType LSN = of("binary", 10, 0);
    /** A time to the microsecond, which every engine holds. */
    public static final SqlType TIMESTAMP = of("datetime2", 0, 6);
    /** Text of any length. */
    public static final SqlType TEXT = of("nvarchar", MAX, 0);
    /** The type of a column about which nothing is known. It holds any text, and is no large object to CDC. */
    public static final SqlType UNTYPED = of("untyped", 0, 0);

    private static final int MOST_DIGITS = 38;
    private static final int MOST_FRACTION_DIGITS = 7;
    private static final Pattern DECLARATION = Pattern.compile(
            "\\[?([a-z_][a-z0-9_]*+)]?\\s*+(?:\\(\\s*+(max|\\d{1,9})\\s*+(?:,\\s*+(\\d{1,2})\\s*+)?\\))?");

    /** Types whose values share a Java class. */
    public enum Family {
        /** {@link Boolean}. */
        BOOLEAN,
        /** {@link Long}. */
        INTEGER,
        /** {@link BigDecimal}, at the type's scale. */
        DECIMAL,
        /** {@link Float}. */
        REAL,
        /** {@link Double}. */
        DOUBLE,
        /** {@link LocalDate}. */
        DATE,
        /** {@link LocalTime}. */
        TIME,
        /** {@link LocalDateTime}; a {@code datetime} is rounded to the millisecond, as the server prints it. */
        TIMESTAMP,
        /** {@link OffsetDateTime}. */
        OFFSET_TIMESTAMP,
        /** {@link UUID}. */
        GUID,
        /** {@link String}. */
        TEXT,
        /** {@code byte[]}. */
        BINARY
    }

    /** The types by their SQL Server names. */
    public enum Kind {
        BIT(Family.BOOLEAN),
        TINYINT(Family.INTEGER),
        SMALLINT(Family.INTEGER),
        INT(Family.INTEGER),
        BIGINT(Family.INTEGER),
        DECIMAL(Family.DECIMAL),
        SMALLMONEY(Family.DECIMAL),
        MONEY(Family.DECIMAL),
        REAL(Family.REAL),
        FLOAT(Family.DOUBLE),
        DATE(Family.DATE),
        TIME(Family.TIME),
        SMALLDATETIME(Family.TIMESTAMP),
        DATETIME(Family.TIMESTAMP),
        DATETIME2(Family.TIMESTAMP),
        DATETIMEOFFSET(Family.OFFSET_TIMESTAMP),
        UNIQUEIDENTIFIER(Family.GUID),
        CHAR(Family.TEXT),
        NCHAR(Family.TEXT),
        VARCHAR(Family.TEXT),
        NVARCHAR(Family.TEXT),
        TEXT(Family.TEXT),
        NTEXT(Family.TEXT),
        XML(Family.TEXT),
        JSON(Family.TEXT),
        VECTOR(Family.TEXT),
        SQL_VARIANT(Family.TEXT),
        UNTYPED(Family.TEXT),
        BINARY(Family.BINARY),
        VARBINARY(Family.BINARY),
        IMAGE(Family.BINARY),
        HIERARCHYID(Family.BINARY),
        GEOGRAPHY(Family.BINARY),
        GEOMETRY(Family.BINARY);

        private final Family family;

        Kind(Family family) {
            this.family = family;
        }
    }

    /** A type from the catalog's figures. Those that mean nothing for the type are ignored. */
    public static SqlType of(String name, int size, int scale) {
        String upper = name.toUpperCase(Locale.ROOT);
        return switch (upper) {
            case "NUMERIC", "DEC" -> of("decimal", size, scale);
            case "INTEGER" -> of("int", 0, 0);
            case "SYSNAME" -> of("nvarchar", 128, 0);
            case "TIMESTAMP", "ROWVERSION" -> of("binary", 8, 0);
            default -> of(kindNamed(upper), size, scale);
        };
    }

    private static Kind kindNamed(String upper) {
        try {
            return Kind.valueOf(upper);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(upper.toLowerCase(Locale.ROOT) + " is not a SQL Server type", e);
        }
    }

    private static SqlType of(Kind kind, int size, int scale) {
        return switch (kind) {
            case DECIMAL -> {
                require(
                        size >= 1 && size <= MOST_DIGITS && scale >= 0 && scale <= size,
                        "a decimal has 1 to 38 digits, and no more after the point");
                yield new SqlType(kind, size, scale);
            }
            case MONEY -> new SqlType(kind, 19, 4);
            case SMALLMONEY -> new SqlType(kind, 10, 4);
            case DATETIME -> new SqlType(kind, 0, 3);
            case TIME, DATETIME2, DATETIMEOFFSET -> {
                require(scale >= 0 && scale <= MOST_FRACTION_DIGITS, "a time has 0 to 7 digits after the point");
                yield new SqlType(kind, 0, scale);
            }
            case CHAR, NCHAR, VARCHAR, NVARCHAR, BINARY, VARBINARY -> {
                require(size == MAX || (size >= 1 && size <= 8000), "a length is 1 to 8000, or max");
                yield new SqlType(kind, size, 0);
            }
            default -> new SqlType(kind, 0, 0);
        };
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException(rule);
        }
    }

    /** Reads a type as T-SQL declares it, such as {@code decimal(10,2)}. Text without a length gets the longest. */
    public static SqlType parse(String text) {
        return PARSED.computeIfAbsent(text, SqlType::declaredAs);
    }

    private static SqlType declaredAs(String text) {
        Matcher parts = DECLARATION.matcher(text.strip().toLowerCase(Locale.ROOT));
        require(parts.matches(), "not a type: write it as T-SQL does, as in int, decimal(10,2) or nvarchar(50)");
        String name = parts.group(1);
        String first = parts.group(2);
        if (first == null) {
            int size = name.startsWith("dec") || name.equals("numeric") ? 18 : name.startsWith("n") ? 4000 : 8000;
            return of(name, size, name.contains("time") ? MOST_FRACTION_DIGITS : 0);
        }
        int size = first.equals("max") ? MAX : Integer.parseInt(first);
        if (name.equals("float")) {
            return of(size >= 1 && size <= 24 ? "real" : "float", 0, 0);
        }
        return of(
                name,
                size,
                name.contains("time") ? size : parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
    }

    public Family family() {
        return kind.family;
    }

    /** The most digits before the point of an exact number; 0 for any other type. */
    public int wholeDigits() {
        return switch (kind) {
            case BIT -> 1;
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INT -> 10;
            case BIGINT -> 19;
            case DECIMAL, MONEY, SMALLMONEY -> size - scale;
            default -> 0;
        };
    }

    /** Whether CDC may leave this type's value out of an image. */
    public boolean isLargeObject() {
        return size == MAX
                || isLegacyLargeObject()
                || switch (kind) {
                    case XML, JSON, GEOGRAPHY, GEOMETRY -> true;
                    default -> false;
                };
    }

    /** Whether CDC leaves this type's value out of every before image and delete. */
    public boolean isLegacyLargeObject() {
        return kind == Kind.TEXT || kind == Kind.NTEXT || kind == Kind.IMAGE;
    }

    /** As T-SQL declares it. The fixed tables store types in this spelling. */
    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT);
        return switch (kind) {
            case DECIMAL -> name + "(" + size + "," + scale + ")";
            case TIME, DATETIME2, DATETIMEOFFSET -> name + "(" + scale + ")";
            case CHAR, NCHAR, VARCHAR, NVARCHAR, BINARY, VARBINARY -> name + "(" + (size == MAX ? "max" : size) + ")";
            default -> name;
        };
    }
}
