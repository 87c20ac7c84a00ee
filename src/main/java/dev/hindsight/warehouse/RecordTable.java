package dev.hindsight.warehouse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A fixed table whose columns are a record's components, in order. Lists and nested records are kept as JSON. */
public final class RecordTable<R extends Record> {
    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new SimpleModule()
                    .addSerializer(SqlType.class, ToStringSerializer.instance)
                    .addDeserializer(SqlType.class, new TypeReader()));

    private final TableDefinition table;
    private final RecordComponent[] components;
    private final Constructor<R> constructor;

    public RecordTable(TableDefinition table, Class<R> type) {
        this.table = table;
        components = type.getRecordComponents();
        if (components.length != table.columns().size()) {
            throw new IllegalArgumentException(type + " does not fit " + table.name());
        }
        try {
            constructor = type.getDeclaredConstructor(
                    Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
        constructor.setAccessible(true);
        Arrays.stream(components).forEach(component -> component.getAccessor().setAccessible(true));
    }

    public List<R> read(Warehouse warehouse) {
        return warehouse.read(table).stream().map(this::record).toList();
    }

    /** The records that meet a condition, for a table that is too long to read whole. */
    public List<R> read(Warehouse warehouse, Condition condition) {
        List<Field<Object>> fields = table.columns().stream()
                .map(column -> DSL.field(DSL.name(column.name())))
                .toList();
        List<R> records = new ArrayList<>();
        Sql.forEach(
                warehouse,
                DSL.select(fields).from(warehouse.dialect().table(table.name())).where(condition),
                table.types(),
                row -> records.add(record(row)));
        return records;
    }

    /** Inside a transaction. */
    public void put(Warehouse warehouse, List<R> records) {
        if (!records.isEmpty()) {
            warehouse.put(
                    table, records.stream().<@Nullable Object[]>map(this::row).toList());
        }
    }

    /** The values that the table holds for a record. */
    public @Nullable Object[] row(R record) {
        @Nullable Object[] row = new Object[components.length];
        try {
            for (int i = 0; i < row.length; i++) {
                Object value = components[i].getAccessor().invoke(record);
                row[i] = value == null ? null : stored(value);
            }
        } catch (ReflectiveOperationException | JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
        return row;
    }

    private static Object stored(Object value) throws JsonProcessingException {
        if (value instanceof Integer number) {
            return number.longValue();
        } else if (value instanceof Lsn lsn) {
            return lsn.bytes();
        } else if (value instanceof Instant time) {
            return LocalDateTime.ofInstant(time.truncatedTo(ChronoUnit.MICROS), ZoneOffset.UTC);
        } else if (value instanceof LocalDateTime time) {
            return time.truncatedTo(ChronoUnit.MICROS);
        } else if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        } else if (value instanceof SqlType) {
            return value.toString();
        }
        return value instanceof List || value instanceof Record ? JSON.writeValueAsString(value) : value;
    }

    /** The reverse of {@link #row}. */
    public R record(@Nullable Object[] row) {
        @Nullable Object[] arguments = new Object[components.length];
        try {
            for (int i = 0; i < arguments.length; i++) {
                Object value = row[i];
                arguments[i] = value == null ? null : component(value, components[i]);
            }
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException | JsonProcessingException | IllegalArgumentException e) {
            throw new Failure(
                    ExitStatus.FAULT_FOUND,
                    "The warehouse's table " + table.name()
                            + " holds a row that Hindsight did not write. Restore that table from a backup.",
                    e);
        }
    }

    private static Object component(Object value, RecordComponent component) throws JsonProcessingException {
        Class<?> type = component.getType();
        if (type == int.class || type == Integer.class) {
            return ((Long) value).intValue();
        } else if (type == Lsn.class) {
            return Lsn.of((byte[]) value);
        } else if (type == Instant.class) {
            return ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
        } else if (type == SqlType.class) {
            return SqlType.parse((String) value);
        } else if (type.isEnum()) {
            return JSON.convertValue(((String) value).toUpperCase(Locale.ROOT), type);
        }
        return type == List.class || type.isRecord()
                ? JSON.readValue((String) value, JSON.constructType(component.getGenericType()))
                : value;
    }

    private static final class TypeReader extends FromStringDeserializer<SqlType> {
        private static final long serialVersionUID = 1;

        TypeReader() {
            super(SqlType.class);
        }

        @Override
        protected SqlType _deserialize(String text, DeserializationContext context) {
            return SqlType.parse(text);
        }
    }
}
