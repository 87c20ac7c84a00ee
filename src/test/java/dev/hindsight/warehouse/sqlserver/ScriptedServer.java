package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.config.SqlServerUrl;
import dev.hindsight.report.Reporter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.h2.tools.SimpleResultSet;

/** A connection that runs nothing. It records each statement, and answers as it was told to. */
final class ScriptedServer {
    final List<String> statements = new ArrayList<>();
    /** By a part of the statement. The latest that matches counts. */
    private final Deque<Map.Entry<String, Object>> answers = new ArrayDeque<>();

    ScriptedServer() {
        answer("db_name()", "history,dbo,1,0,Microsoft");
        answer("select count_big(*) from [#", "0");
        answer("sp_getapplock", "0");
        answer("select object_id(", "");
    }

    /** @param rows each with commas between its values */
    ScriptedServer answer(String part, String... rows) {
        answers.push(Map.entry(part, rows));
        return this;
    }

    ScriptedServer fail(String part, int number, String message) {
        answers.push(Map.entry(part, new SQLException(message, "S0001", number)));
        return this;
    }

    SqlServerWarehouse open(boolean writable, Reporter reporter) {
        return SqlServerWarehouse.enter(session(), null, writable, reporter);
    }

    SqlServerSession session() {
        Connection connection = proxy(Connection.class, (self, method, arguments) -> switch (method.getName()) {
            case "createStatement" -> statement();
            case "commit", "rollback" -> statements.add(method.getName());
            default -> null;
        });
        SqlServerUrl url = new SqlServerUrl("warehouse.url", "jdbc:sqlserver://scripted", List.of());
        return new SqlServerSession(connection, url, "The warehouse on " + url);
    }

    private Statement statement() {
        return proxy(Statement.class, (self, method, arguments) -> switch (method.getName()) {
            case "executeQuery" -> run((String) arguments[0]);
            case "execute" -> run((String) arguments[0]) == null;
            case "getMoreResults" -> false;
            case "getLargeUpdateCount" -> -1L;
            default -> null;
        });
    }

    private ResultSet run(String sql) throws SQLException {
        statements.add(sql);
        Object answer = answers.stream()
                .filter(entry -> sql.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(new String[0]);
        if (answer instanceof SQLException error) {
            throw error;
        }
        SimpleResultSet result = new SimpleResultSet();
        for (String row : (String[]) answer) {
            Object[] values = row.split(",", -1);
            while (result.getColumnCount() < values.length) {
                result.addColumn(null, Types.VARCHAR, 0, 0);
            }
            result.addRow(values);
        }
        return result;
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(ScriptedServer.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
