package dev.hindsight.standin.sql;

import org.h2.engine.SessionLocal;
import org.h2.util.JSR310Utils;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.ValueToObjectConverter;
import org.h2.value.ValueUuid;
import org.h2.value.ValueVarbinary;
import org.jspecify.annotations.Nullable;

/** Carries T-SQL types and values into H2 and back. */
final class H2Types {
    private H2Types() {}

    static TypeInfo of(DataType type) {
        return switch (type.name()) {
            case "bit" -> TypeInfo.TYPE_BOOLEAN;
            case "tinyint", "smallint", "int" -> TypeInfo.TYPE_INTEGER;
            case "bigint" -> TypeInfo.TYPE_BIGINT;
            case "decimal", "numeric", "money", "smallmoney" ->
                TypeInfo.getTypeInfo(Value.NUMERIC, type.length(), type.scale(), null);
            case "real" -> TypeInfo.TYPE_REAL;
            case "float" -> TypeInfo.TYPE_DOUBLE;
            case "char", "varchar", "nchar", "nvarchar", "text", "ntext", "xml" ->
                TypeInfo.getTypeInfo(Value.VARCHAR, type.length() > 0 ? type.length() : -1, 0, null);
            case "uniqueidentifier" -> TypeInfo.TYPE_UUID;
            case "date" -> TypeInfo.TYPE_DATE;
            case "time" -> TypeInfo.getTypeInfo(Value.TIME, -1, type.scale(), null);
            case "datetime", "smalldatetime", "datetime2" ->
                TypeInfo.getTypeInfo(Value.TIMESTAMP, -1, type.scale(), null);
            case "datetimeoffset" -> TypeInfo.getTypeInfo(Value.TIMESTAMP_TZ, -1, type.scale(), null);
            default -> TypeInfo.TYPE_VARBINARY;
        };
    }

    /** The T-SQL type of an expression, which has none declared. */
    static DataType nearest(TypeInfo type) {
        long size = type.getPrecision();
        return DataType.parse(
                switch (type.getValueType()) {
                    case Value.BOOLEAN -> "bit";
                    case Value.NULL, Value.TINYINT, Value.SMALLINT, Value.INTEGER -> "int";
                    case Value.BIGINT -> "bigint";
                    case Value.NUMERIC -> "decimal(38, " + Math.min(type.getScale(), 18) + ")";
                    case Value.REAL, Value.DOUBLE, Value.DECFLOAT -> "float";
                    case Value.BINARY, Value.VARBINARY -> "varbinary(max)";
                    case Value.UUID -> "uniqueidentifier";
                    case Value.DATE -> "date";
                    case Value.TIME -> "time";
                    case Value.TIMESTAMP -> "datetime2";
                    case Value.TIMESTAMP_TZ -> "datetimeoffset";
                    default -> size > 0 && size <= 4000 ? "nvarchar(" + size + ")" : "nvarchar(max)";
                });
    }

    static Value toValue(SessionLocal session, @Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return ValueVarbinary.getNoCopy(bytes);
        }
        return value == null ? ValueNull.INSTANCE : ValueToObjectConverter.objectToValue(session, value, Value.UNKNOWN);
    }

    static @Nullable Object toJava(SessionLocal session, Value value) {
        return switch (value.getValueType()) {
            case Value.NULL -> null;
            case Value.BOOLEAN -> value.getBoolean();
            case Value.TINYINT, Value.SMALLINT, Value.INTEGER -> value.getInt();
            case Value.BIGINT -> value.getLong();
            case Value.NUMERIC -> value.getBigDecimal();
            case Value.REAL -> value.getFloat();
            case Value.DOUBLE, Value.DECFLOAT -> value.getDouble();
            case Value.BINARY, Value.VARBINARY -> value.getBytesNoCopy();
            case Value.UUID -> ((ValueUuid) value).getUuid();
            case Value.DATE -> JSR310Utils.valueToLocalDate(value, session);
            case Value.TIME -> JSR310Utils.valueToLocalTime(value, session);
            case Value.TIMESTAMP -> JSR310Utils.valueToLocalDateTime(value, session);
            case Value.TIMESTAMP_TZ -> JSR310Utils.valueToOffsetDateTime(value, session);
            default -> value.getString();
        };
    }
}
