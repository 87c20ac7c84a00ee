package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.StoredText;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.Epoch;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.util.ByteConverter;

/** A bulk write in COPY's binary format, which spares both ends the printing and parsing of values. */
final class CopyWrite implements BulkWrite {
    private static final byte[] SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(StandardCharsets.ISO_8859_1);
    private static final int BUFFER_BYTES = 1 << 17;
    /** Room for a value's length and a GUID, or for a short decimal. */
    private static final int MOST_FIXED_BYTES = Math.max(Integer.BYTES + 2 * Long.BYTES, BinaryNumeric.MOST_BYTES);

    private static final LocalDate ORIGIN = LocalDate.of(2000, 1, 1);
    private static final long ORIGIN_DAY = ORIGIN.toEpochDay();
    private static final long ORIGIN_MICROS = Epoch.micros(ORIGIN.atStartOfDay());

    private final CopyIn copy;
    private final SqlType[] types;
    private final LongConsumer whenWritten;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);

    /** @param whenWritten is told the number of rows, once the connection is free again */
    CopyWrite(CopyIn copy, List<Column> columns, LongConsumer whenWritten) {
        this.copy = copy;
        this.whenWritten = whenWritten;
        types = columns.stream().map(Column::type).toArray(SqlType[]::new);
        // No flags, and no extension of the header.
        buffer.put(SIGNATURE).putInt(0).putInt(0);
    }

    @Override
    public void write(@Nullable Object[] row) throws SQLException {
        makeRoom(Short.BYTES);
        buffer.putShort((short) types.length);
        for (int i = 0; i < types.length; i++) {
            makeRoom(MOST_FIXED_BYTES);
            Object value = row[i];
            if (value == null) {
                buffer.putInt(-1);
            } else {
                put(value, types[i]);
            }
        }
    }

    private void put(Object value, SqlType type) throws SQLException {
        switch (type.family()) {
            case BOOLEAN -> buffer.putInt(1).put((byte) ((boolean) value ? 1 : 0));
            case INTEGER -> putInteger(((Number) value).longValue(), type);
            case DECIMAL -> putDecimal(((BigDecimal) value).setScale(type.scale()));
            case REAL -> buffer.putInt(Float.BYTES).putFloat((float) value);
            case DOUBLE -> buffer.putInt(Double.BYTES).putDouble((double) value);
            case DATE -> buffer.putInt(Integer.BYTES).putInt((int) (((LocalDate) value).toEpochDay() - ORIGIN_DAY));
            case TIME -> putLong(Epoch.micros((LocalTime) value));
            case TIMESTAMP -> putLong(Epoch.micros((LocalDateTime) value) - ORIGIN_MICROS);
            case OFFSET_TIMESTAMP -> putLong(Epoch.micros((OffsetDateTime) value) - ORIGIN_MICROS);
            case GUID -> {
                UUID id = (UUID) value;
                buffer.putInt(2 * Long.BYTES)
                        .putLong(id.getMostSignificantBits())
                        .putLong(id.getLeastSignificantBits());
            }
            case TEXT -> putBytes(StoredText.escape((String) value).getBytes(StandardCharsets.UTF_8));
            case BINARY -> putBytes((byte[]) value);
        }
    }

    private void putInteger(long value, SqlType type) {
        if (type.kind() == SqlType.Kind.BIGINT) {
            putLong(value);
        } else if (type.kind() == SqlType.Kind.INT) {
            buffer.putInt(Integer.BYTES).putInt(Math.toIntExact(value));
        } else if ((short) value == value) {
            buffer.putInt(Short.BYTES).putShort((short) value);
        } else {
            throw new ArithmeticException("smallint overflow");
        }
    }

    private void putDecimal(BigDecimal value) throws SQLException {
        if (!BinaryNumeric.write(value, buffer)) {
            putBytes(ByteConverter.numeric(value));
        }
    }

    private void putLong(long value) {
        buffer.putInt(Long.BYTES).putLong(value);
    }

    private void putBytes(byte[] bytes) throws SQLException {
        buffer.putInt(bytes.length);
        makeRoom(bytes.length);
        if (bytes.length > BUFFER_BYTES) {
            copy.writeToCopy(bytes, 0, bytes.length);
        } else {
            buffer.put(bytes);
        }
    }

    private void makeRoom(int bytes) throws SQLException {
        if (buffer.remaining() < bytes) {
            send();
        }
    }

    private void send() throws SQLException {
        copy.writeToCopy(buffer.array(), 0, buffer.position());
        buffer.clear();
    }

    @Override
    public void finish() throws SQLException {
        makeRoom(Short.BYTES);
        buffer.putShort((short) -1);
        send();
        whenWritten.accept(copy.endCopy());
    }

    @Override
    public void release() throws SQLException {
        if (copy.isActive()) {
            copy.cancelCopy();
        }
    }
}
