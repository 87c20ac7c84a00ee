package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.StoredText;
import dev.hindsight.warehouse.jdbc.Epoch;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/**
 * Streams a result from DuckDB's own chunks. A JDBC result set would copy 2,048 rows to the heap at once, however long
 * their values, and would pass offset times through the JVM's zone.
 */
final class ChunkRows implements Rows {
    private final Session session;
    private final DuckDBPreparedStatement statement;
    private final DuckDBChunkedResult result;
    private final SqlType[] types;
    private final DuckDBReadableVector[] vectors;
    private long size;
    private long at;
    private boolean ended;

    private ChunkRows(Session session, DuckDBPreparedStatement statement, List<SqlType> types) throws SQLException {
        this.session = session;
        this.statement = statement;
        this.types = types.toArray(SqlType[]::new);
        vectors = new DuckDBReadableVector[types.size()];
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

    /** A column as a type that a vector has a getter for. */
    private static String readable(String column, SqlType type, SqlDialect sql) {
        String typed = "cast(" + column + " as " + sql.typeName(type) + ")";
        return switch (type.family()) {
            case INTEGER -> "cast(" + column + " as bigint)";
            case TIME, TIMESTAMP, OFFSET_TIMESTAMP -> "epoch_us(" + typed + ")";
            case GUID -> "cast(" + column + " as text)";
            case BINARY -> "to_base64(" + typed + ")";
            default -> typed;
        };
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        while (at == size) {
            if (ended || !fetch()) {
                ended = true;
                return null;
            }
        }
        @Nullable Object[] row = new Object[types.length];
        for (int i = 0; i < row.length; i++) {
            row[i] = vectors[i].isNull(at) ? null : value(vectors[i], types[i]);
        }
        at++;
        return row;
    }

    private boolean fetch() {
        try {
            if (!result.nextChunk()) {
                return false;
            }
        } catch (RuntimeException e) {
            throw session.failure(new SQLException(e.getMessage(), e));
        }
        Arrays.setAll(vectors, i -> result.chunk().vector(i));
        size = result.chunk().rowCount();
        at = 0;
        return true;
    }

    private Object value(DuckDBReadableVector vector, SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> vector.getBoolean(at);
            case INTEGER -> vector.getLong(at);
            case DECIMAL -> vector.getBigDecimal(at);
            case REAL -> vector.getFloat(at);
            case DOUBLE -> vector.getDouble(at);
            case DATE -> vector.getLocalDate(at);
            case TIME -> Epoch.timestamp(vector.getLong(at)).toLocalTime();
            case TIMESTAMP -> Epoch.timestamp(vector.getLong(at));
            case OFFSET_TIMESTAMP -> Epoch.timestamp(vector.getLong(at)).atOffset(ZoneOffset.UTC);
            case GUID -> UUID.fromString(vector.getString(at));
            case TEXT -> StoredText.unescape(vector.getString(at));
            case BINARY -> Base64.getDecoder().decode(vector.getString(at));
        };
    }

    @Override
    public void close() {
        try {
            result.close();
            statement.close();
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }
}
