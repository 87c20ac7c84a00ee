package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.jdbc.BinaryCursor;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/**
 * Streams a result from DuckDB's own chunks. A JDBC result set would copy 2,048 rows to the heap at once, however long
 * their values, and would pass offset times through the JVM's zone.
 */
final class ChunkRows extends BinaryCursor {
    private static final int HUGE_BYTES = 2 * Long.BYTES;

    private final Session session;
    private final DuckDBPreparedStatement statement;
    private final DuckDBChunkedResult result;
    private final ChunkVector[] vectors;
    private @Nullable ByteBuffer chunk;
    private int size;
    private int at = -1;
    private boolean ended;

    private ChunkRows(Session session, DuckDBPreparedStatement statement, List<SqlType> types) throws SQLException {
        super(types);
        this.session = session;
        this.statement = statement;
        vectors = types.stream().map(ChunkRows::width).map(ChunkVector::new).toArray(ChunkVector[]::new);
        result = statement.query();
    }

    static Rows open(Session session, SqlDialect sql, String query, List<SqlType> types) {
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < types.size(); i++) {
            values.add(readable("#" + (i + 1), types.get(i), sql));
        }
        return session.call(connection -> {
            // A projection keeps the order of its input.
            DuckDBPreparedStatement statement =
                    connection.unwrap(DuckDBConnection.class).prepare("select " + values + " from (" + query + ")");
            try {
                return new ChunkRows(session, statement, types);
            } catch (SQLException e) {
                statement.close();
                throw e;
            }
        });
    }

    /** A column in a type whose layout {@link #width} knows. */
    private static String readable(String column, SqlType type, SqlDialect sql) {
        String typed = "cast(" + column + " as " + sql.typeName(type) + ")";
        return switch (type.family()) {
            case INTEGER -> "cast(" + column + " as bigint)";
            case DECIMAL ->
                isShort(type) ? "cast(" + typed + " as decimal(" + SHORT_DIGITS + "," + type.scale() + "))" : typed;
            default -> typed;
        };
    }

    private static int width(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> Byte.BYTES;
            case REAL, DATE -> Integer.BYTES;
            case INTEGER, DOUBLE, TIME, TIMESTAMP, OFFSET_TIMESTAMP -> Long.BYTES;
            case DECIMAL -> isShort(type) ? Long.BYTES : HUGE_BYTES;
            case GUID -> HUGE_BYTES;
            case TEXT, BINARY -> ChunkVector.STRING_BYTES;
        };
    }

    @Override
    public boolean advance() {
        while (!ended && ++at >= size) {
            ended = !fetch();
        }
        return !ended;
    }

    private boolean fetch() {
        releaseChunk();
        ByteBuffer next;
        try {
            next = DriverInternals.fetch(result);
        } catch (SQLException e) {
            throw session.failure(e);
        }
        if (next == null) {
            return false;
        }
        chunk = next;
        size = (int) DriverInternals.rows(next);
        at = -1;
        for (int i = 0; size > 0 && i < vectors.length; i++) {
            vectors[i].read(next, i, size);
        }
        return true;
    }

    private void releaseChunk() {
        if (chunk != null) {
            Arrays.stream(vectors).forEach(ChunkVector::release);
            DriverInternals.destroy(chunk);
            chunk = null;
        }
    }

    @Override
    public boolean isNull(int column) {
        return vectors[column].isNull(at);
    }

    @Override
    public long number(int column) {
        return vectors[column].bits(at);
    }

    @Override
    protected void locate(int column, Slice slice) {
        vectors[column].locate(at, slice);
    }

    @Override
    protected Object object(int column) {
        ChunkVector vector = vectors[column];
        return switch (family(column)) {
            case REAL -> Float.intBitsToFloat((int) vector.bits(at));
            case DOUBLE -> Double.longBitsToDouble(vector.bits(at));
            // Its highest bit is stored flipped, so that it sorts as its text does.
            case GUID -> new UUID(vector.upperHalf(at) ^ Long.MIN_VALUE, vector.bits(at));
            default ->
                decimal(vector.upperHalf(at), vector.bits(at), type(column).scale());
        };
    }

    private static BigDecimal decimal(long upper, long lower, int scale) {
        if (upper == lower >> Long.SIZE - 1) {
            return BigDecimal.valueOf(lower, scale);
        }
        return new BigDecimal(
                new BigInteger(ByteBuffer.allocate(HUGE_BYTES)
                        .putLong(upper)
                        .putLong(lower)
                        .array()),
                scale);
    }

    @Override
    public void close() {
        releaseChunk();
        try {
            result.close();
            statement.close();
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }
}
