package dev.hindsight.standin;

import dev.hindsight.standin.sql.Column;
import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.Name;
import dev.hindsight.standin.sql.Namespace.Arguments;
import dev.hindsight.standin.sql.Relation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The server's system views, procedures and functions. Each is computed when a statement uses it,
 * and a second definition of a name replaces the first:
 *
 * <pre>{@code
 * catalog.view("sys.dm_server_services", "servicename nvarchar(256), status int",
 *     session -> Stream.of(row("SQL Server Agent", 4)));
 * catalog.function("SUSER_SNAME", "sysname", (session, arguments) -> session.login().name());
 * }</pre>
 */
public final class Catalog {
    record Scalar(DataType type, BiFunction<Session, Arguments, @Nullable Object> body) {}

    final Map<Name, Function<Session, Relation>> views = new ConcurrentHashMap<>();
    final Map<Name, BiFunction<Session, Arguments, Relation>> procedures = new ConcurrentHashMap<>();
    final Map<String, Scalar> functions = new ConcurrentHashMap<>();

    Catalog() {}

    public static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    public void view(String name, String columns, Function<Session, Stream<List<@Nullable Object>>> rows) {
        List<Column> parsed = Column.parseAll(columns);
        views.put(Name.parse(name), session -> relation(parsed, rows.apply(session)));
    }

    public void procedure(
            String name, String columns, BiFunction<Session, Arguments, Stream<List<@Nullable Object>>> rows) {
        List<Column> parsed = Column.parseAll(columns);
        procedures.put(Name.parse(name), (session, arguments) -> relation(parsed, rows.apply(session, arguments)));
    }

    /** A built-in's name is in upper case ({@code DB_NAME}, {@code @@VERSION}); others have a schema. */
    public void function(String name, String type, BiFunction<Session, Arguments, @Nullable Object> body) {
        functions.put(name, new Scalar(DataType.parse(type), body));
    }

    private static Relation relation(List<Column> columns, Stream<List<@Nullable Object>> rows) {
        return Relation.of(columns, rows.map(row -> typed(columns, row)).toList());
    }

    private static @Nullable Object[] typed(List<Column> columns, List<@Nullable Object> row) {
        @Nullable Object[] values = new Object[columns.size()];
        Arrays.setAll(values, i -> columns.get(i).type().convert(row.get(i)));
        return values;
    }
}
