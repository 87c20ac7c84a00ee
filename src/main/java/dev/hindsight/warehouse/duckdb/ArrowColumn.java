package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.StoredText;
import dev.hindsight.warehouse.jdbc.Epoch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * One column's values in Arrow's layout. They are appended straight to its buffers, since the library's vectors take several
 * times as long to set each one.
 */
final class ArrowColumn implements AutoCloseable {
    private static final int LONG_DIGITS = 18;
    private static final int WIDEST = 16;
    private static final byte[] ZEROS = new byte[Long.SIZE * WIDEST];

    private final SqlType type;
    private final SqlType.Family family;
    private final int width;
    private final Growing validity;
    /** The values themselves, or where each text or binary one ends. */
    private final Growing fixed;

    private final @Nullable Growing contents;
    private int rows;
    private int nulls;
    private long valid;
    private long truths;

    /** A buffer that doubles when it is full. */
    private static final class Growing {
        private static final int FIRST_BYTES = 4096;

        private final BufferAllocator memory;
        private ArrowBuf owned;
        private ByteBuffer view;

        Growing(BufferAllocator memory) {
            this.memory = memory;
            owned = memory.buffer(FIRST_BYTES);
            view = viewOf(owned);
        }

        private static ByteBuffer viewOf(ArrowBuf buffer) {
            return buffer.nioBuffer(0, Math.toIntExact(buffer.capacity())).order(ByteOrder.LITTLE_ENDIAN);
        }

        ByteBuffer withRoom(int bytes) {
            if (view.remaining() < bytes) {
                ArrowBuf larger = memory.buffer(2L * view.position() + bytes);
                view = viewOf(larger).put(view.flip());
                owned.close();
                owned = larger;
            }
            return view;
        }

        ArrowBuf filled() {
            return owned.writerIndex(view.position());
        }
    }

    ArrowColumn(BufferAllocator memory, SqlType type) {
        this.type = type;
        family = type.family();
        width = widthOf(type);
        validity = new Growing(memory);
        fixed = new Growing(memory);
        contents = family == SqlType.Family.TEXT || family == SqlType.Family.BINARY ? new Growing(memory) : null;
        clear();
    }

    Field field(String name) {
        ArrowType arrow =
                switch (family) {
                    case BOOLEAN -> ArrowType.Bool.INSTANCE;
                    case INTEGER -> new ArrowType.Int(width * Byte.SIZE, true);
                    case DECIMAL -> new ArrowType.Decimal(type.size(), type.scale(), WIDEST * Byte.SIZE);
                    case REAL -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
                    case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
                    case DATE -> new ArrowType.Date(DateUnit.DAY);
                    case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, Long.SIZE);
                    case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
                    case OFFSET_TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
                    case GUID -> new ArrowType.FixedSizeBinary(WIDEST);
                    case TEXT -> ArrowType.Utf8.INSTANCE;
                    case BINARY -> ArrowType.Binary.INSTANCE;
                };
        Map<String, String> extension =
                family == SqlType.Family.GUID ? Map.of("ARROW:extension:name", "arrow.uuid") : Map.of();
        return new Field(name, new FieldType(true, arrow, null, extension), List.of());
    }

    /** Of a value of a fixed size, in bytes. */
    private static int widthOf(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN, TEXT, BINARY -> 0;
            case INTEGER ->
                type.kind() == SqlType.Kind.BIGINT
                        ? Long.BYTES
                        : type.kind() == SqlType.Kind.INT ? Integer.BYTES : Short.BYTES;
            case REAL, DATE -> Integer.BYTES;
            case DOUBLE, TIME, TIMESTAMP, OFFSET_TIMESTAMP -> Long.BYTES;
            case DECIMAL, GUID -> WIDEST;
        };
    }

    /** Adds the value at one place in each of some rows, which end no later than a word of 64 does. Gives the bytes that they take. */
    int add(List<@Nullable Object[]> block, int place) {
        int count = block.size();
        long present = 0;
        for (int i = 0; i < count; i++) {
            present |= block.get(i)[place] == null ? 0 : 1L << i;
        }
        ByteBuffer out = fixed.withRoom(count * WIDEST);
        int taken = contents == null ? addFixed(block, place, out, present) : addContents(block, place, out, contents);
        valid |= present << rows;
        nulls += count - Long.bitCount(present);
        rows += count;
        if (rows % Long.SIZE == 0) {
            putBits();
        }
        return taken;
    }

    private static int addContents(List<@Nullable Object[]> block, int place, ByteBuffer ends, Growing contents) {
        int before = contents.view.position();
        for (int i = 0; i < block.size(); i++) {
            Object value = block.get(i)[place];
            if (value != null) {
                byte[] bytes = bytesOf(value);
                contents.withRoom(bytes.length).put(bytes);
            }
            ends.putInt(contents.view.position());
        }
        return block.size() * Integer.BYTES + contents.view.position() - before;
    }

    private int addFixed(List<@Nullable Object[]> block, int place, ByteBuffer out, long present) {
        if (present == 0) {
            out.put(ZEROS, 0, block.size() * width);
        } else {
            for (int i = 0; i < block.size(); i++) {
                Object value = block.get(i)[place];
                if (value == null) {
                    out.put(ZEROS, 0, width);
                } else {
                    put(out, value, rows + i);
                }
            }
        }
        return block.size() * width;
    }

    private void put(ByteBuffer out, Object value, int row) {
        switch (family) {
            case BOOLEAN -> truths |= (boolean) value ? 1L << row : 0;
            case INTEGER -> putInteger(out, ((Number) value).longValue());
            case DECIMAL -> putDecimal(out, ((BigDecimal) value).setScale(type.scale()));
            case REAL -> out.putFloat((float) value);
            case DOUBLE -> out.putDouble((double) value);
            case DATE -> out.putInt((int) ((LocalDate) value).toEpochDay());
            case TIME -> out.putLong(Epoch.micros((LocalTime) value));
            case TIMESTAMP -> out.putLong(Epoch.micros((LocalDateTime) value));
            case OFFSET_TIMESTAMP -> out.putLong(Epoch.micros((OffsetDateTime) value));
            case GUID ->
                out.putLong(Long.reverseBytes(((UUID) value).getMostSignificantBits()))
                        .putLong(Long.reverseBytes(((UUID) value).getLeastSignificantBits()));
            case TEXT, BINARY -> throw new IllegalStateException(type + " has no fixed size");
        }
    }

    private void putInteger(ByteBuffer out, long value) {
        if (type.kind() == SqlType.Kind.BIGINT) {
            out.putLong(value);
        } else if (type.kind() == SqlType.Kind.INT) {
            out.putInt(Math.toIntExact(value));
        } else if ((short) value == value) {
            out.putShort((short) value);
        } else {
            throw new ArithmeticException("smallint overflow");
        }
    }

    /** DuckDB does not check the precision of what it reads. */
    private void putDecimal(ByteBuffer out, BigDecimal value) {
        if (value.precision() > type.size()) {
            throw new ArithmeticException("decimal overflow");
        }
        if (value.precision() <= LONG_DIGITS) {
            long digits = value.scaleByPowerOfTen(value.scale()).longValue();
            out.putLong(digits).putLong(digits < 0 ? -1 : 0);
        } else {
            BigInteger digits = value.unscaledValue();
            out.putLong(digits.longValue()).putLong(digits.shiftRight(Long.SIZE).longValue());
        }
    }

    private static byte[] bytesOf(Object value) {
        return value instanceof String text ? StoredText.escape(text).getBytes(StandardCharsets.UTF_8) : (byte[]) value;
    }

    private void putBits() {
        validity.withRoom(Long.BYTES).putLong(valid);
        if (family == SqlType.Family.BOOLEAN) {
            fixed.withRoom(Long.BYTES).putLong(truths);
        }
        valid = 0;
        truths = 0;
    }

    /** Ends the column, and adds its buffers to a batch's. */
    ArrowFieldNode finish(List<ArrowBuf> buffers) {
        if (rows % Long.SIZE != 0) {
            putBits();
        }
        parts().forEach(part -> buffers.add(part.filled()));
        return new ArrowFieldNode(rows, nulls);
    }

    private List<Growing> parts() {
        return contents == null ? List.of(validity, fixed) : List.of(validity, fixed, contents);
    }

    /** Forgets the values, and keeps their memory for the next. */
    void clear() {
        parts().forEach(part -> part.view.clear());
        if (contents != null) {
            fixed.view.putInt(0);
        }
        rows = 0;
        nulls = 0;
    }

    @Override
    public void close() {
        parts().forEach(part -> part.owned.close());
    }
}
