package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.report.Failure;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Selects a column and decodes it, avoiding each of the driver's lossy conversions. */
final class ColumnReader {
    private static final int LONGEST_NVARCHAR = 4000;

    private static final Set<Kind> UTF_16 = Set.of(Kind.NCHAR, Kind.NVARCHAR, Kind.NTEXT);

    private final SourceColumn column;
    private final SqlType type;
    private final @Nullable String castTo;
    private boolean sentAsUtf16 = true;
    private byte[] lastUnits = {};
    private String lastText = "";

    /** @param bytes the most that the column holds where it is read, or {@link SqlType#MAX} */
    ColumnReader(SourceColumn column, int bytes) {
        this.column = column;
        type = column.type();
        castTo = switch (type.kind()) {
            // The server knows every code page, and Java's lack some characters.
            case CHAR, VARCHAR -> bytes == SqlType.MAX || bytes > LONGEST_NVARCHAR ? "nvarchar(max)" : "nvarchar(4000)";
            case TEXT, NTEXT, XML, JSON, VECTOR -> "nvarchar(max)";
            // The driver takes this type through the Julian calendar, which moves days before 1582.
            case DATETIMEOFFSET -> "varchar(34)";
            default -> null;
        };
    }

    /** The select list's item for this column, which has the given name in the table {@code c}. */
    String selection(String name) {
        String quoted = "c." + Tsql.quote(name);
        return castTo == null ? quoted : "CAST(" + quoted + " AS " + castTo + ")";
    }

    /** Refuses a column that was altered since the catalog was read, if decoding it as before could lose something. */
    void checkType(ResultSetMetaData result, int index, TableName table) throws SQLException {
        if (castTo != null || type.kind() == Kind.SQL_VARIANT) {
            return;
        }
        SqlType sent = SentTypes.of(result, index).orElse(null);
        if (sent == null || sent.family() != type.family() || sent.scale() > type.scale()) {
            throw Failure.tryAgain(
                    table + ": column " + column.name() + " is no longer " + type + ", as CDC's catalog had it a moment"
                            + " ago. Run again once capture has passed the ALTER TABLE.",
                    null);
        }
        sentAsUtf16 = UTF_16.contains(sent.kind());
    }

    @Nullable
    Object read(ResultSet row, int index) throws SQLException {
        return switch (type.family()) {
            case INTEGER -> {
                long number = row.getLong(index);
                yield number == 0 && row.wasNull() ? null : (Object) number;
            }
            case TEXT -> type.kind() == Kind.SQL_VARIANT ? VariantText.read(row, index) : text(row, index);
            case DECIMAL -> {
                BigDecimal number = row.getBigDecimal(index);
                yield number == null ? null : number.setScale(type.scale());
            }
            case BOOLEAN -> row.getObject(index, Boolean.class);
            case REAL -> row.getObject(index, Float.class);
            case DOUBLE -> row.getObject(index, Double.class);
            case DATE -> row.getObject(index, LocalDate.class);
            case TIME -> row.getObject(index, LocalTime.class);
            case TIMESTAMP -> row.getObject(index, LocalDateTime.class);
            case OFFSET_TIMESTAMP -> {
                String text = row.getString(index);
                yield text == null ? null : ValueText.parse(text, type);
            }
            case GUID -> row.getObject(index, UUID.class);
            case BINARY -> row.getBytes(index);
        };
    }

    /** Reuses the last string if the value is the same, as most of an after image is. */
    private @Nullable String text(ResultSet row, int index) throws SQLException {
        if (!sentAsUtf16) {
            return row.getString(index);
        }
        // SQL Server stores half a surrogate pair, as LEFT may leave one, and the driver's decoder replaces it.
        byte[] units = row.getBytes(index);
        if (units == null) {
            return null;
        }
        if (!Arrays.equals(units, lastUnits)) {
            char[] text = new char[units.length / 2];
            for (int i = 0; i < text.length; i++) {
                text[i] = (char) (units[2 * i + 1] << Byte.SIZE | Byte.toUnsignedInt(units[2 * i]));
            }
            lastText = new String(text);
            lastUnits = units;
        }
        return lastText;
    }
}
