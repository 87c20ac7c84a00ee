package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.jdbc.BinaryCursor;
import dev.hindsight.warehouse.jdbc.Epoch;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.ByteConverter;

/**
 * Streams a result in COPY's binary format, which spares both ends the printing and parsing of values. The server sends each row as
 * one message: a count of values, and then each value's length, or -1 for NULL, and its bytes.
 */
final class CopyRead extends BinaryCursor {
    /** A signature, flags, and the length of an extension, which no server has. It comes with the first row. */
    private static final int HEADER_BYTES = 19;

    private static final LocalDate ORIGIN = LocalDate.of(2000, 1, 1);
    private static final long ORIGIN_DAY = ORIGIN.toEpochDay();
    private static final long ORIGIN_MICROS = Epoch.micros(ORIGIN.atStartOfDay());

    private final Session session;
    private final CopyOut copy;
    private final int[] starts;
    private final int[] lengths;
    private ByteBuffer row = ByteBuffer.allocate(0);
    private int skipped = HEADER_BYTES;

    private CopyRead(Session session, CopyOut copy, List<SqlType> types) {
        super(types);
        this.session = session;
        this.copy = copy;
        starts = new int[types.size()];
        lengths = new int[types.size()];
    }

    static Cursor open(Session session, SqlDialect sql, String query, List<SqlType> types) {
        StringJoiner values = new StringJoiner(", ");
        StringJoiner names = new StringJoiner(", ");
        for (int i = 0; i < types.size(); i++) {
            names.add("c" + i);
            values.add("cast(c" + i + " as " + readable(types.get(i), sql) + ")");
        }
        String statement =
                "copy (select " + values + " from (" + query + ") as q (" + names + ")) to stdout (format binary)";
        return session.call(connection -> new CopyRead(
                session, connection.unwrap(PGConnection.class).getCopyAPI().copyOut(statement), types));
    }

    /** A type that rounds no number. */
    private static String readable(SqlType type, SqlDialect sql) {
        return switch (type.family()) {
            case INTEGER -> "bigint";
            case DECIMAL -> "numeric";
            default -> sql.typeName(type);
        };
    }

    @Override
    public boolean advance() {
        try {
            for (byte[] message = read(); message != null; message = read()) {
                row = ByteBuffer.wrap(message);
                int start = skipped;
                skipped = 0;
                // A count of -1 ends the rows, and the statement's outcome follows.
                if (row.getShort(start) >= 0) {
                    findValues(start + Short.BYTES);
                    return true;
                }
            }
            return false;
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    private byte @Nullable [] read() throws SQLException {
        return copy.isActive() ? copy.readFromCopy() : null;
    }

    private void findValues(int first) {
        int next = first;
        for (int i = 0; i < starts.length; i++) {
            lengths[i] = row.getInt(next);
            starts[i] = next + Integer.BYTES;
            next = starts[i] + Math.max(0, lengths[i]);
        }
    }

    @Override
    public boolean isNull(int column) {
        return lengths[column] < 0;
    }

    @Override
    public long number(int column) {
        int start = starts[column];
        return switch (family(column)) {
            case BOOLEAN -> row.get(start);
            case DATE -> row.getInt(start) + ORIGIN_DAY;
            case TIMESTAMP, OFFSET_TIMESTAMP -> row.getLong(start) + ORIGIN_MICROS;
            case DECIMAL -> digits(column);
            default -> row.getLong(start);
        };
    }

    private long digits(int column) {
        int scale = type(column).scale();
        OptionalLong digits = BinaryNumeric.read(row, starts[column], scale);
        return digits.isPresent()
                ? digits.getAsLong()
                : decimal(column).movePointRight(scale).longValueExact();
    }

    private BigDecimal decimal(int column) {
        if (ByteConverter.numeric(row.array(), starts[column], lengths[column]) instanceof BigDecimal number) {
            return number.setScale(type(column).scale());
        }
        throw session.failure(new SQLException("A decimal column holds NaN or infinity"));
    }

    @Override
    protected void locate(int column, Slice slice) {
        slice.set(row.array(), starts[column], lengths[column]);
    }

    @Override
    protected Object object(int column) {
        int start = starts[column];
        return switch (family(column)) {
            case REAL -> row.getFloat(start);
            case DOUBLE -> row.getDouble(start);
            case GUID -> new UUID(row.getLong(start), row.getLong(start + Long.BYTES));
            default -> decimal(column);
        };
    }

    /** The rest is read and dropped, since to cancel the statement would end a reader's transaction, and with it its snapshot. */
    @Override
    public void close() {
        try {
            byte[] dropped = read();
            while (dropped != null) {
                dropped = read();
            }
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }
}
