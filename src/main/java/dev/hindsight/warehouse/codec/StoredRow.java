package dev.hindsight.warehouse.codec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.TableDefinition;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row of a fixed table, by column name, with the values that the engine holds. Reading a value that no codec can have
 * written throws {@link IllegalArgumentException}.
 */
public final class StoredRow {
    private static final Object UNSET = new Object();

    private final TableDefinition table;
    private final @Nullable Object[] values;

    StoredRow(TableDefinition table, @Nullable Object[] values) {
        this.table = table;
        this.values = values;
    }

    static StoredRow unset(TableDefinition table) {
        @Nullable Object[] values = new Object[table.columns().size()];
        Arrays.fill(values, UNSET);
        return new StoredRow(table, values);
    }

    void requireEveryColumn() {
        int unset = Arrays.asList(values).indexOf(UNSET);
        if (unset >= 0) {
            throw new IllegalStateException("The codec of " + table.name() + " leaves out "
                    + table.columns().get(unset).name());
        }
    }

    /** In the order of the table's columns. */
    public @Nullable Object[] values() {
        return values;
    }

    /** Takes a value of any type that a method below reads. */
    public StoredRow set(String column, @Nullable Object value) {
        values[place(column)] = value == null ? null : stored(value);
        return this;
    }

    /** Times are cut here and not by the engine, so that a seal covers just what is read back. */
    private static Object stored(Object value) {
        if (value instanceof Integer number) {
            return number.longValue();
        } else if (value instanceof Lsn lsn) {
            return lsn.bytes();
        } else if (value instanceof Instant time) {
            return LocalDateTime.ofInstant(time.truncatedTo(ChronoUnit.MICROS), ZoneOffset.UTC);
        } else if (value instanceof LocalDateTime time) {
            return time.truncatedTo(ChronoUnit.MICROS);
        } else if (value instanceof JsonNode json) {
            return StoredJson.text(json);
        } else if (value instanceof Long
                || value instanceof String
                || value instanceof Boolean
                || value instanceof byte[]) {
            return value;
        }
        throw new IllegalStateException("A codec must spell out a " + value.getClass());
    }

    /** For a column that may be NULL, as in {@code row.orNull("start_time", row::utcTime)}. */
    public <T> @Nullable T orNull(String column, Function<String, T> reader) {
        return values[place(column)] == null ? null : reader.apply(column);
    }

    public int integer(String column) {
        return (int) bigint(column);
    }

    public long bigint(String column) {
        return (Long) present(column);
    }

    public boolean flag(String column) {
        return (Boolean) present(column);
    }

    public String text(String column) {
        return read(column, String.class::cast);
    }

    public byte[] bytes(String column) {
        return read(column, byte[].class::cast);
    }

    public Lsn lsn(String column) {
        return read(column, value -> Lsn.of((byte[]) value));
    }

    public LocalDateTime localTime(String column) {
        return read(column, LocalDateTime.class::cast);
    }

    public Instant utcTime(String column) {
        return read(column, value -> ((LocalDateTime) value).toInstant(ZoneOffset.UTC));
    }

    /** Text that spells a value. */
    public <T> T parsed(String column, Function<String, T> parser) {
        return read(column, value -> parser.apply((String) value));
    }

    /** Text that is the label of one of these constants. */
    public <T> T oneOf(String column, T[] constants, Function<T, String> label) {
        return parsed(column, text -> StoredJson.oneOf(text, constants, label));
    }

    public <T> T json(String column, Function<JsonNode, T> decoder) {
        return parsed(column, text -> decoder.apply(StoredJson.parse(text)));
    }

    /** A NULL that someone put in by hand is passed on, so that {@code verify} gets to name the altered record. */
    @SuppressWarnings("NullAway")
    private <T> T read(String column, Function<Object, T> conversion) {
        Object value = values[place(column)];
        return value == null ? null : conversion.apply(value);
    }

    private Object present(String column) {
        Object value = values[place(column)];
        if (value == null) {
            throw new IllegalArgumentException(column + " is NULL");
        }
        return value;
    }

    private int place(String column) {
        for (int i = 0; i < values.length; i++) {
            if (table.columns().get(i).name().equals(column)) {
                return i;
            }
        }
        throw new IllegalStateException(table.name() + " has no column " + column);
    }
}
