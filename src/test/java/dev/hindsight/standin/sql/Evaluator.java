package dev.hindsight.standin.sql;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.command.CommandInterface;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.result.ResultInterface;
import org.h2.schema.Schema;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** Runs one connection's SELECT and EXEC statements, in an H2 database of its own. */
public final class Evaluator implements AutoCloseable {
    private static final String URL = "jdbc:h2:mem:;MODE=MSSQLServer;DATABASE_TO_UPPER=FALSE;LAZY_QUERY_EXECUTION=TRUE"
            + ";QUERY_CACHE_SIZE=0;OPTIMIZE_REUSE_RESULTS=FALSE;NON_KEYWORDS=VALUE,DAY,MONTH,YEAR"
            + ";DB_CLOSE_ON_EXIT=FALSE";
    private static final ThreadLocal<Evaluator> RUNNING = new ThreadLocal<>();

    private final JdbcConnection h2;
    private final SessionLocal session;
    private final Namespace namespace;
    private final Map<String, JavaTable> tables = new HashMap<>();
    private Translation translation;

    public Evaluator(Namespace namespace) {
        this.namespace = namespace;
        try {
            h2 = (JdbcConnection) DriverManager.getConnection(URL);
            // H2 streams a result only if every function in it is deterministic.
            h2.createStatement()
                    .execute("CREATE ALIAS CALL_JAVA DETERMINISTIC FOR '" + Evaluator.class.getName() + ".callJava'");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        session = (SessionLocal) h2.getSession();
        translation = translation(Map.of());
    }

    /** H2 comes here for every function of the {@link Namespace}. */
    public static Value callJava(int call, Value... arguments) {
        Evaluator running = RUNNING.get();
        return H2Types.toValue(
                running.session, running.translation.calls.get(call).apply(arguments));
    }

    /** The statement's rows, computed as they are fetched and good until the next statement. */
    public Relation evaluate(List<Token> statement, Map<String, @Nullable Object> variables) {
        translation = translation(variables);
        if (statement.get(0).is("EXEC") || statement.get(0).is("EXECUTE")) {
            if (statement.size() < 4 || !statement.get(2).is(".")) {
                throw new ServerError(2812, "Could not find the stored procedure; name its schema.");
            }
            return namespace.procedure(
                    new Name(statement.get(1).text(), statement.get(3).text()),
                    translation.arguments(statement.subList(4, statement.size())));
        }
        try {
            return query(translation.rewrite(statement));
        } catch (DbException e) {
            throw asServerError(e);
        }
    }

    private Translation translation(Map<String, @Nullable Object> variables) {
        return new Translation(namespace, variables, value -> H2Types.toJava(session, value));
    }

    private Relation query(String sql) {
        RUNNING.set(this);
        Schema schema = session.getDatabase().getMainSchema();
        tables.values().forEach(schema::remove);
        tables.clear();
        translation.tables.forEach((name, rows) -> tables.put(name, new JavaTable(schema, name, rows)));
        tables.values().forEach(schema::add);

        CommandInterface command = session.prepareCommand(sql, 0);
        for (int i = 0; i < translation.parameters.size(); i++) {
            Value value = H2Types.toValue(session, translation.parameters.get(i));
            command.getParameters().get(i).setValue(value, true);
        }
        ResultInterface result = command.executeQuery(0, false);
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < result.getVisibleColumnCount(); i++) {
            JavaTable table = tables.get(result.getTableName(i));
            // H2 names an expression by its text, where SQL Server leaves it nameless.
            String label = result.getAlias(i);
            columns.add(
                    table == null
                            ? new Column(label.contains("(") ? "" : label, H2Types.nearest(result.getColumnType(i)))
                            : new Column(label, table.typeOf(result.getColumnName(i))));
        }
        return Relation.of(columns, () -> rows(result, columns.size()));
    }

    private Iterator<@Nullable Object[]> rows(ResultInterface result, int width) {
        return Stream.generate(() -> next(result, width))
                .takeWhile(Objects::nonNull)
                .iterator();
    }

    private @Nullable Object @Nullable [] next(ResultInterface result, int width) {
        try {
            if (!result.next()) {
                result.close();
                return null;
            }
        } catch (DbException e) {
            throw asServerError(e);
        }
        @Nullable Object[] row = new Object[width];
        for (int i = 0; i < width; i++) {
            row[i] = H2Types.toJava(session, result.currentRow()[i]);
        }
        return row;
    }

    private static ServerError asServerError(DbException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ServerError error) {
                return error;
            }
        }
        int number =
                switch (failure.getErrorCode()) {
                    case ErrorCode.COLUMN_NOT_FOUND_1 -> 207;
                    case ErrorCode.AMBIGUOUS_COLUMN_NAME_1 -> 209;
                    case ErrorCode.FUNCTION_NOT_FOUND_1 -> 195;
                    case ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1,
                            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
                            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1 -> 208;
                    default -> 102;
                };
        return new ServerError(number, String.valueOf(failure.getMessage()));
    }

    @Override
    public void close() {
        RUNNING.remove();
        try {
            h2.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
