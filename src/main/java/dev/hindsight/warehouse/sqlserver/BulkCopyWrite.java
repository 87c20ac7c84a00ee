package dev.hindsight.warehouse.sqlserver;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.Session;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends rows through {@link SQLServerBulkCopy}, a bounded batch at a time, in the session's transaction. */
final class BulkCopyWrite implements BulkWrite {
    private static final long BATCH_BYTES = 16 << 20;
    /** About what the heap spends on a value, besides its content. */
    private static final int VALUE_BYTES = 48;

    private static final int LONGEST_TIME_TEXT = 36;
    private static final int NANOS_A_MILLI = 1_000_000;
    /** A datetime counts in 1/300 second, so its milliseconds end in these. */
    private static final Set<Integer> DATETIME_ENDINGS = Set.of(0, 3, 7);

    private final Session session;
    private final SqlServerDialect sql;
    private final TableDefinition table;
    private final List<Column> columns;
    private final List<@Nullable Object[]> batch = new ArrayList<>();
    private final boolean copyConverts;
    private long bytes;

    /** @param copyConverts whether the server's bulk copy converts text to a column's type. Babelfish stores garbage. */
    BulkCopyWrite(
            Session session, SqlServerDialect sql, TableDefinition table, List<Column> columns, boolean copyConverts) {
        this.copyConverts = copyConverts;
        this.session = session;
        this.sql = sql;
        this.table = table;
        this.columns = columns.stream()
                .map(column -> new Column(column.name(), SqlServerDialect.stored(column.type())))
                .toList();
    }

    @Override
    public void write(@Nullable Object[] row) throws SQLException {
        for (int i = 0; i < row.length; i++) {
            Object value = row[i];
            if (value != null) {
                row[i] = forDriver(value, columns.get(i));
            }
            bytes += VALUE_BYTES
                    + (value instanceof String text
                            ? 2L * text.length()
                            : value instanceof byte[] data ? data.length : 0);
        }
        batch.add(row);
        if (bytes >= BATCH_BYTES) {
            finish();
        }
    }

    /** Times go as text: the driver's own encoding passes through the JVM's zone and the Julian calendar. */
    private Object forDriver(Object value, Column column) {
        SqlType type = column.type();
        if (!fits(value, type)) {
            throw session.markRollbackOnly(Failure.badInput(
                    session.place() + " was given a value for column " + column.name() + " that its type, "
                            + type
                            + ", cannot hold unchanged. None of these rows were kept. Fix the export, or the type that is"
                            + " declared for the column."));
        }
        return switch (type.family()) {
            case INTEGER -> type.kind() == SqlType.Kind.INT ? (Object) ((Long) value).intValue() : value;
            case DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP, GUID -> SqlServerDialect.asText(value, type);
            default -> value;
        };
    }

    /** The driver would wrap a number around, and the server would pad bytes and round a time, all silently. */
    static boolean fits(Object value, SqlType type) {
        return switch (type.kind()) {
            case TINYINT -> (Long) value >>> Byte.SIZE == 0;
            case SMALLINT -> (Long) value == ((Long) value).shortValue();
            case INT -> (Long) value == ((Long) value).intValue();
            case NVARCHAR -> type.size() == SqlType.MAX || ((String) value).length() <= type.size();
            case VARBINARY -> type.size() == SqlType.MAX || ((byte[]) value).length <= type.size();
            case BINARY -> ((byte[]) value).length == type.size();
            case SMALLDATETIME -> ((LocalDateTime) value).getSecond() == 0;
            case DATETIME -> DATETIME_ENDINGS.contains(((LocalDateTime) value).getNano() / NANOS_A_MILLI % 10);
            default -> true;
        };
    }

    @Override
    public void finish() throws SQLException {
        if (batch.isEmpty()) {
            return;
        }
        if (copyConverts || columns.stream().noneMatch(BulkCopyWrite::goesAsText)) {
            copyTo(sql.quoteTable(table));
        } else {
            copyThroughText();
        }
        release();
    }

    private void copyThroughText() throws SQLException {
        String texts = "#hindsight_texts";
        List<String> declarations = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (Column column : columns) {
            String name = sql.quote(column.name());
            declarations.add(
                    goesAsText(column) ? name + " varchar(" + LONGEST_TIME_TEXT + ")" : sql.declaration(column));
            values.add(goesAsText(column) ? "cast(" + name + " as " + column.type() + ")" : name);
        }
        session.execute("drop table if exists " + texts);
        session.execute("create table " + texts + " (" + String.join(", ", declarations) + ")");
        copyTo(sql.quote(texts));
        session.execute("insert into " + sql.quoteTable(table) + " (" + sql.columnList(columns) + ") select "
                + String.join(", ", values) + " from " + texts);
        session.execute("drop table " + texts);
    }

    private static boolean goesAsText(Column column) {
        return Batch.jdbcType(column.type()) == Types.VARCHAR;
    }

    private void copyTo(String quotedDestination) throws SQLException {
        SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
        options.setBulkCopyTimeout(0);
        // Otherwise a user's DEFAULT would replace NULL, and a user's constraints would become untrusted.
        options.setKeepNulls(true);
        options.setCheckConstraints(true);
        options.setTableLock(table.role() == TableDefinition.Role.STAGE);
        try (SQLServerBulkCopy copy = new SQLServerBulkCopy(session.connection())) {
            copy.setBulkCopyOptions(options);
            copy.setDestinationTableName(quotedDestination);
            for (int i = 0; i < columns.size(); i++) {
                copy.addColumnMapping(i + 1, columns.get(i).name());
            }
            copy.writeToServer(new Batch(columns, batch.iterator()));
        }
    }

    @Override
    public void release() {
        batch.clear();
        bytes = 0;
    }

    /** Rows as the driver pulls them. Columns count from 1. */
    @SuppressWarnings("serial")
    private record Batch(List<Column> columns, Iterator<@Nullable Object[]> rows) implements ISQLServerBulkData {
        @Override
        public Set<Integer> getColumnOrdinals() {
            return IntStream.rangeClosed(1, columns.size()).boxed().collect(Collectors.toCollection(TreeSet::new));
        }

        @Override
        public String getColumnName(int column) {
            return columns.get(column - 1).name();
        }

        @Override
        public int getColumnType(int column) {
            return jdbcType(columns.get(column - 1).type());
        }

        static int jdbcType(SqlType type) {
            return switch (type.family()) {
                case BOOLEAN -> Types.BIT;
                case INTEGER ->
                    switch (type.kind()) {
                        case TINYINT -> Types.TINYINT;
                        case SMALLINT -> Types.SMALLINT;
                        case INT -> Types.INTEGER;
                        default -> Types.BIGINT;
                    };
                case DECIMAL -> Types.DECIMAL;
                case REAL -> Types.REAL;
                case DOUBLE -> Types.DOUBLE;
                case TEXT -> Types.NVARCHAR;
                case BINARY -> type.kind() == SqlType.Kind.BINARY ? Types.BINARY : Types.VARBINARY;
                case DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP, GUID -> Types.VARCHAR;
            };
        }

        @Override
        public int getPrecision(int column) {
            int size = columns.get(column - 1).type().size();
            return getColumnType(column) == Types.VARCHAR
                    ? LONGEST_TIME_TEXT
                    : size == SqlType.MAX ? Integer.MAX_VALUE : size;
        }

        @Override
        public int getScale(int column) {
            return getColumnType(column) == Types.DECIMAL
                    ? columns.get(column - 1).type().scale()
                    : 0;
        }

        @Override
        @SuppressWarnings("NullAway") // The driver is not annotated, and takes null for NULL.
        public @Nullable Object[] getRowData() {
            return rows.next();
        }

        @Override
        public boolean next() {
            return rows.hasNext();
        }
    }
}
