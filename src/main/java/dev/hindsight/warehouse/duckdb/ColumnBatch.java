package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.StoredText;
import dev.hindsight.warehouse.jdbc.Epoch;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Rows as Arrow's columns, outside the heap, where DuckDB reads them with no call for each value. */
final class ColumnBatch implements AutoCloseable {
    private static final int FIRST_CAPACITY = 64;
    private static final int LONG_DIGITS = 18;
    private static final int GUID_BYTES = 16;

    private final BufferAllocator memory;
    private final VectorSchemaRoot root;
    private final Filler[] fillers;
    private int rows;

    /** Sets one column's values. */
    private interface Filler {
        void set(int row, Object value);
    }

    ColumnBatch(BufferAllocator memory, List<Column> columns) {
        this.memory = memory;
        root = VectorSchemaRoot.create(
                new Schema(IntStream.range(0, columns.size())
                        .mapToObj(i -> field("c" + i, columns.get(i).type()))
                        .toList()),
                memory);
        fillers = new Filler[columns.size()];
        for (int i = 0; i < fillers.length; i++) {
            root.getVector(i).setInitialCapacity(FIRST_CAPACITY);
            root.getVector(i).allocateNew();
            fillers[i] = filler(root.getVector(i), columns.get(i).type());
        }
    }

    private static Field field(String name, SqlType type) {
        ArrowType arrow =
                switch (type.family()) {
                    case BOOLEAN -> ArrowType.Bool.INSTANCE;
                    case INTEGER -> new ArrowType.Int(bits(type), true);
                    case DECIMAL -> new ArrowType.Decimal(type.size(), type.scale(), 128);
                    case REAL -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
                    case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
                    case DATE -> new ArrowType.Date(DateUnit.DAY);
                    case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, Long.SIZE);
                    case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
                    case OFFSET_TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
                    case GUID -> new ArrowType.FixedSizeBinary(GUID_BYTES);
                    case TEXT -> ArrowType.Utf8.INSTANCE;
                    case BINARY -> ArrowType.Binary.INSTANCE;
                };
        Map<String, String> extension =
                type.family() == SqlType.Family.GUID ? Map.of("ARROW:extension:name", "arrow.uuid") : Map.of();
        return new Field(name, new FieldType(true, arrow, null, extension), List.of());
    }

    private static int bits(SqlType integer) {
        return switch (integer.kind()) {
            case BIGINT -> Long.SIZE;
            case INT -> Integer.SIZE;
            default -> Short.SIZE;
        };
    }

    private static Filler filler(FieldVector vector, SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> (row, value) -> ((BitVector) vector).setSafe(row, (boolean) value ? 1 : 0);
            case INTEGER ->
                switch (bits(type)) {
                    case Long.SIZE -> (row, value) -> ((BigIntVector) vector).setSafe(row, whole(value));
                    case Integer.SIZE ->
                        (row, value) -> ((IntVector) vector).setSafe(row, Math.toIntExact(whole(value)));
                    default -> (row, value) -> ((SmallIntVector) vector).setSafe(row, toShortExact(whole(value)));
                };
            case DECIMAL -> (row, value) -> setDecimal((DecimalVector) vector, row, (BigDecimal) value);
            case REAL -> (row, value) -> ((Float4Vector) vector).setSafe(row, (float) value);
            case DOUBLE -> (row, value) -> ((Float8Vector) vector).setSafe(row, (double) value);
            case DATE -> (row, value) -> ((DateDayVector) vector).setSafe(row, (int) ((LocalDate) value).toEpochDay());
            case TIME -> (row, value) -> ((TimeMicroVector) vector).setSafe(row, Epoch.micros((LocalTime) value));
            case TIMESTAMP ->
                (row, value) -> ((TimeStampVector) vector).setSafe(row, Epoch.micros((LocalDateTime) value));
            case OFFSET_TIMESTAMP ->
                (row, value) -> ((TimeStampVector) vector).setSafe(row, Epoch.micros((OffsetDateTime) value));
            case GUID -> (row, value) -> ((FixedSizeBinaryVector) vector).setSafe(row, bytesOf((UUID) value));
            case TEXT ->
                (row, value) -> ((BaseVariableWidthVector) vector)
                        .setSafe(row, StoredText.escape((String) value).getBytes(StandardCharsets.UTF_8));
            case BINARY -> (row, value) -> ((BaseVariableWidthVector) vector).setSafe(row, (byte[]) value);
        };
    }

    private static long whole(Object value) {
        return ((Number) value).longValue();
    }

    private static short toShortExact(long value) {
        if ((short) value != value) {
            throw new ArithmeticException("smallint overflow");
        }
        return (short) value;
    }

    /** DuckDB does not check the precision of what it reads. */
    private static void setDecimal(DecimalVector vector, int row, BigDecimal value) {
        BigDecimal scaled = value.setScale(vector.getScale());
        if (scaled.precision() > vector.getPrecision()) {
            throw new ArithmeticException("decimal overflow");
        }
        if (scaled.precision() <= LONG_DIGITS) {
            vector.setSafe(row, scaled.scaleByPowerOfTen(scaled.scale()).longValue());
        } else {
            vector.setSafe(row, scaled);
        }
    }

    private static byte[] bytesOf(UUID id) {
        return ByteBuffer.allocate(GUID_BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array();
    }

    void add(@Nullable Object[] row) {
        for (int i = 0; i < fillers.length; i++) {
            Object value = row[i];
            if (value != null) {
                fillers[i].set(rows, value);
            }
        }
        rows++;
    }

    int rows() {
        return rows;
    }

    /** Gives the rows as a stream of one batch, which shares their memory. */
    void exportTo(ArrowArrayStream stream) {
        root.setRowCount(rows);
        Data.exportArrayStream(
                memory,
                new ArrowReader(memory) {
                    private boolean read;

                    @Override
                    protected Schema readSchema() {
                        return root.getSchema();
                    }

                    @Override
                    public boolean loadNextBatch() throws IOException {
                        if (read) {
                            return false;
                        }
                        read = true;
                        prepareLoadNextBatch();
                        loadRecordBatch(new VectorUnloader(root).getRecordBatch());
                        return true;
                    }

                    @Override
                    public long bytesRead() {
                        return 0;
                    }

                    @Override
                    protected void closeReadSource() {}
                },
                stream);
    }

    /** Forgets the rows, and keeps their memory for the next. */
    void clear() {
        root.getFieldVectors().forEach(FieldVector::reset);
        rows = 0;
    }

    @Override
    public void close() {
        root.close();
    }
}
