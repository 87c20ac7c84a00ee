package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.StoredText;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.Epoch;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A bulk write through DuckDB's Appender. */
final class AppenderWrite implements BulkWrite {
    private final Appenders appenders;
    /** For each column of the table, its place in a row, or -1. */
    private final int[] places;

    private final SqlType[] types;
    private final String[] lastTexts;
    private final byte[][] lastEncoded;
    private long rowBytes;

    AppenderWrite(
            DuckDBConnection connection, String catalog, QualifiedName table, List<String> stored, List<Column> columns)
            throws SQLException {
        List<String> names = columns.stream().map(Column::name).toList();
        places = stored.stream().mapToInt(names::indexOf).toArray();
        types = columns.stream().map(Column::type).toArray(SqlType[]::new);
        lastTexts = new String[types.length];
        lastEncoded = new byte[types.length][];
        appenders = new Appenders(connection, catalog, table, places.length);
    }

    @Override
    public void write(@Nullable Object[] row) throws SQLException {
        DuckDBAppender appender = appenders.beginRow();
        rowBytes = 0;
        for (int place : places) {
            if (place < 0) {
                appender.appendDefault();
                continue;
            }
            Object value = row[place];
            if (value == null) {
                appender.appendNull();
            } else {
                append(appender, value, place);
            }
        }
        appenders.endRow(rowBytes);
    }

    /** A jump on the column's type, which the JIT inlines where it could not inline a call to one of twelve lambdas. */
    private void append(DuckDBAppender appender, Object value, int place) throws SQLException {
        SqlType type = types[place];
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
            case TEXT -> appendBytes(appender, encoded((String) value, place));
            case BINARY -> appendBytes(appender, (byte[]) value);
        }
    }

    /** Readers hand on the very same string where a value repeats the one above it. */
    @SuppressWarnings("ReferenceEquality")
    private byte[] encoded(String text, int place) {
        if (text != lastTexts[place]) {
            lastTexts[place] = text;
            lastEncoded[place] = StoredText.escape(text).getBytes(StandardCharsets.UTF_8);
        }
        return lastEncoded[place];
    }

    private void appendBytes(DuckDBAppender appender, byte[] bytes) throws SQLException {
        rowBytes += bytes.length;
        appender.append(bytes);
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
    public void finish() throws SQLException {
        appenders.finish();
    }

    @Override
    public void release() throws SQLException {
        appenders.release();
    }
}
