package dev.hindsight.auditor;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Reads a DuckDB or PostgreSQL warehouse. */
public final class JdbcTables {
    private JdbcTables() {}

    /** Every table and view, by name. The connection is closed again, so that a command can open the warehouse. */
    public static Map<String, List<Row>> read(String url) throws SQLException {
        return read(url, name -> true);
    }

    /** Only what the format describes, since a view fails once a table under it is gone. */
    public static Tables evidence(String url) throws SQLException {
        return read(url, name -> name.startsWith("hindsight_") || name.startsWith("archive_"))::get;
    }

    private static Map<String, List<Row>> read(String url, Predicate<String> wanted) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url)) {
            Map<String, List<Row>> tables = new TreeMap<>();
            String list = "select table_name from information_schema.tables where table_schema = current_schema()";
            for (Row table : query(connection, list)) {
                String name = table.text("table_name");
                if (wanted.test(name)) {
                    tables.put(name, query(connection, "select * from \"" + name + "\""));
                }
            }
            return tables;
        }
    }

    private static List<Row> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<Row> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, Object> cells = new LinkedHashMap<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    cells.put(result.getMetaData().getColumnName(i), cell(result, i));
                }
                rows.add(new Row(cells));
            }
            return rows;
        }
    }

    /** The classes of {@code java.sql} would shift a time by the JVM's zone, and an old date by the Julian calendar. */
    private static Object cell(ResultSet result, int column) throws SQLException {
        return switch (result.getMetaData().getColumnTypeName(column).toLowerCase(Locale.ROOT)) {
            case "date" -> result.getObject(column, LocalDate.class);
            case "time" -> result.getObject(column, LocalTime.class);
            case "timestamp" -> result.getObject(column, LocalDateTime.class);
            case "timestamptz", "timestamp with time zone" -> result.getObject(column, OffsetDateTime.class);
            case "blob", "bytea" -> result.getBytes(column);
            default -> result.getObject(column);
        };
    }
}
