package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.StoredText;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.Epoch;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * A write of few rows goes through DuckDB's Appender, which starts at once but is slow for each value. So rows are held
 * until there are too many for it, and the write then goes on as an {@link ArrowWrite}.
 */
final class AppenderWrite implements BulkWrite {
    static final int MOST_HELD_BYTES = 4 << 20;

    private final DuckDBConnection connection;
    private final String catalog;
    private final QualifiedName table;
    private final List<String> stored;
    private final List<Column> columns;
    private final List<@Nullable Object[]> held = new ArrayList<>();
    private long heldBytes;
    private @Nullable ArrowWrite large;

    /** @param stored all of the table's columns */
    AppenderWrite(
            DuckDBConnection connection,
            String catalog,
            QualifiedName table,
            List<String> stored,
            List<Column> columns) {
        this.connection = connection;
        this.catalog = catalog;
        this.table = table.in(DuckDBConnection.DEFAULT_SCHEMA);
        this.stored = stored;
        this.columns = columns;
    }

    @Override
    public void write(@Nullable Object[] row) throws SQLException {
        if (large != null) {
            large.write(row);
            return;
        }
        held.add(row);
        heldBytes += RowWriter.sizeOf(row);
        if (heldBytes > MOST_HELD_BYTES) {
            DuckDbDialect sql = new DuckDbDialect();
            large = new ArrowWrite(
                    connection,
                    sql.quote(catalog) + "." + sql.quoteTable(table.toString()) + " (" + sql.columnList(columns) + ")",
                    columns);
            for (@Nullable Object[] each : held) {
                large.write(each);
            }
            held.clear();
        }
    }

    @Override
    public void finish() throws SQLException {
        if (large != null) {
            large.finish();
            return;
        }
        int[] places = stored.stream().mapToInt(Sql.names(columns)::indexOf).toArray();
        try (DuckDBAppender appender = connection.createAppender(catalog, table.schema(), table.table())) {
            for (@Nullable Object[] row : held) {
                appender.beginRow();
                for (int place : places) {
                    Object value = place < 0 ? null : row[place];
                    if (value != null) {
                        append(appender, value, columns.get(place).type());
                    } else if (place < 0) {
                        appender.appendDefault();
                    } else {
                        appender.appendNull();
                    }
                }
                appender.endRow();
            }
            // Closing would swallow an error.
            appender.flush();
        }
    }

    private static void append(DuckDBAppender appender, Object value, SqlType type) throws SQLException {
        switch (type.family()) {
            case BOOLEAN -> appender.append((boolean) value);
            case INTEGER -> appendInteger(appender, ((Number) value).longValue(), type);
            case DECIMAL -> appender.append(((BigDecimal) value).setScale(type.scale()));
            case REAL -> appender.append((float) value);
            case DOUBLE -> appender.append((double) value);
            case DATE -> appender.append((LocalDate) value);
            case TIME -> appender.appendDayMicros(Epoch.micros((LocalTime) value));
            // The driver's own conversion rounds up before 1970.
            case TIMESTAMP -> appender.appendEpochMicros(Epoch.micros((LocalDateTime) value));
            case OFFSET_TIMESTAMP -> appender.appendEpochMicros(Epoch.micros((OffsetDateTime) value));
            case GUID -> appender.append((UUID) value);
            case TEXT -> appender.append(StoredText.escape((String) value));
            case BINARY -> appender.append((byte[]) value);
        }
    }

    private static void appendInteger(DuckDBAppender appender, long value, SqlType type) throws SQLException {
        if (type.kind() == SqlType.Kind.BIGINT) {
            appender.append(value);
        } else if (type.kind() == SqlType.Kind.INT) {
            appender.append(Math.toIntExact(value));
        } else if ((short) value == value) {
            appender.append((short) value);
        } else {
            throw new ArithmeticException("smallint overflow");
        }
    }

    @Override
    public void release() throws SQLException {
        if (large != null) {
            large.release();
        }
    }
}
