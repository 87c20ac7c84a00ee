package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.StoredText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Converts between our values and those of Spark's rows. */
final class Values {
    /** Of one width, so that the text sorts and compares as the time does. */
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);

    private Values() {}

    /** The column's type may be wider than the value's. */
    static @Nullable Object toStored(@Nullable Object value, SqlType type, Type column) {
        if (value == null) {
            return null;
        }
        return switch (type.family()) {
            case BOOLEAN, INTEGER, DECIMAL, REAL, DOUBLE -> number(value, column);
            case DATE -> column instanceof Types.DateType ? value : ((LocalDate) value).atStartOfDay();
            case TIME -> TIME.format((LocalTime) value);
            case TIMESTAMP -> ((LocalDateTime) value).truncatedTo(ChronoUnit.MICROS);
            case OFFSET_TIMESTAMP -> ((OffsetDateTime) value).toInstant().truncatedTo(ChronoUnit.MICROS);
            case GUID -> value.toString();
            case TEXT -> StoredText.escape((String) value);
            case BINARY -> value;
        };
    }

    private static Object number(Object value, Type column) {
        return switch (column.typeId()) {
            case INTEGER -> Math.toIntExact(asNumber(value).longValue());
            case LONG -> asNumber(value).longValue();
            case DECIMAL -> decimal(value).setScale(((Types.DecimalType) column).scale());
            case DOUBLE -> asNumber(value).doubleValue();
            default -> value;
        };
    }

    /** Also takes the values of Iceberg's records. */
    static @Nullable Object fromStored(@Nullable Object value, SqlType type) {
        if (value == null) {
            return null;
        }
        return switch (type.family()) {
            case BOOLEAN -> value instanceof Number number ? number.longValue() != 0 : value;
            case INTEGER ->
                value instanceof BigDecimal sum
                        ? sum.longValueExact()
                        : asNumber(value).longValue();
            case DECIMAL -> decimal(value).setScale(type.scale());
            case REAL -> asNumber(value).floatValue();
            case DOUBLE -> asNumber(value).doubleValue();
            case DATE -> value instanceof LocalDateTime time ? time.toLocalDate() : value;
            case TIME -> LocalTime.parse((String) value);
            case TIMESTAMP -> value instanceof LocalDate date ? date.atStartOfDay() : value;
            case OFFSET_TIMESTAMP -> value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
            case GUID -> UUID.fromString((String) value);
            case TEXT -> StoredText.unescape(value.toString());
            case BINARY -> value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : value;
        };
    }

    private static Number asNumber(Object value) {
        return value instanceof Boolean bit ? (Number) (bit ? 1 : 0) : (Number) value;
    }

    private static BigDecimal decimal(Object value) {
        return value instanceof BigDecimal number
                ? number
                : BigDecimal.valueOf(asNumber(value).longValue());
    }
}
