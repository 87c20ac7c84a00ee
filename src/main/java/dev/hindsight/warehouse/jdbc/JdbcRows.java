package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.StoredText;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Streams a result set as the values of source types. */
public final class JdbcRows implements Rows {
    private final Session session;
    private final Statement statement;
    private final ResultSet result;
    private final List<Reader> readers;
    private final Runnable afterClose;

    /** Reads one column of the current row. What it returns for NULL is ignored. */
    public interface Reader {
        @Nullable
        Object read(ResultSet result, int column) throws SQLException;
    }

    private JdbcRows(
            Session session, Statement statement, ResultSet result, List<Reader> readers, Runnable afterClose) {
        this.session = session;
        this.statement = statement;
        this.result = result;
        this.readers = readers;
        this.afterClose = afterClose;
    }

    /** @param afterClose also runs if the query fails */
    public static Rows open(Session session, String sql, int fetchSize, List<Reader> readers, Runnable afterClose) {
        return session.call(unused -> {
            Statement statement = session.statement();
            try {
                statement.setFetchSize(fetchSize);
                return new JdbcRows(session, statement, statement.executeQuery(sql), readers, afterClose);
            } catch (SQLException e) {
                statement.close();
                afterClose.run();
                throw e;
            }
        });
    }

    /** For a driver that gives {@code java.time} values exactly, and text under {@link StoredText}. */
    public static Reader reader(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> ResultSet::getBoolean;
            case INTEGER -> ResultSet::getLong;
            case DECIMAL ->
                (result, column) -> {
                    BigDecimal number = result.getBigDecimal(column);
                    return number == null ? null : number.setScale(type.scale());
                };
            case REAL -> ResultSet::getFloat;
            case DOUBLE -> ResultSet::getDouble;
            case DATE -> as(LocalDate.class);
            case TIME -> as(LocalTime.class);
            case TIMESTAMP -> as(LocalDateTime.class);
            case OFFSET_TIMESTAMP -> as(OffsetDateTime.class);
            case GUID -> as(UUID.class);
            case TEXT ->
                (result, column) -> {
                    String stored = result.getString(column);
                    return stored == null ? null : StoredText.unescape(stored);
                };
            case BINARY -> ResultSet::getBytes;
        };
    }

    private static Reader as(Class<?> type) {
        return (result, column) -> result.getObject(column, type);
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        try {
            if (!result.next()) {
                return null;
            }
            @Nullable Object[] row = new Object[readers.size()];
            for (int i = 0; i < row.length; i++) {
                Object value = readers.get(i).read(result, i + 1);
                row[i] = result.wasNull() ? null : value;
            }
            return row;
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    @Override
    public void close() {
        try {
            statement.close();
        } catch (SQLException e) {
            throw session.failure(e);
        } finally {
            afterClose.run();
        }
    }
}
