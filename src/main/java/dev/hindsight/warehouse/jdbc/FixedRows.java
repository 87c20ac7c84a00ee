package dev.hindsight.warehouse.jdbc;

import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The statements that put rows into a fixed table. */
final class FixedRows {
    /** SQL Server takes at most 1,000 rows in a VALUES list. */
    private static final int ROWS_A_STATEMENT = 500;

    private FixedRows() {}

    static void delete(Session session, SqlDialect sql, TableDefinition fixed, String key) {
        Column column = keyOf(fixed).get(0);
        session.execute(deletion(sql, fixed, List.of(List.of(sql.literalSql(key, column.type())))));
    }

    static void put(Session session, SqlDialect sql, TableDefinition fixed, List<@Nullable Object[]> rows) {
        List<String> names = Sql.names(fixed.columns());
        Map<List<String>, String> rowsByKey = new LinkedHashMap<>();
        for (@Nullable Object[] row : rows) {
            if (row.length != names.size()) {
                throw new IllegalArgumentException(row.length + " values for a row of " + fixed.name());
            }
            List<String> literals = IntStream.range(0, row.length)
                    .mapToObj(i -> sql.literalSql(row[i], fixed.columns().get(i).type()))
                    .toList();
            List<String> key = fixed.key().stream()
                    .map(name -> literals.get(names.indexOf(name)))
                    .toList();
            rowsByKey.put(key, bracketed(literals));
        }
        List<List<String>> keys = List.copyOf(rowsByKey.keySet());
        for (int from = 0; from < keys.size(); from += ROWS_A_STATEMENT) {
            List<List<String>> some = keys.subList(from, Math.min(from + ROWS_A_STATEMENT, keys.size()));
            session.execute(deletion(sql, fixed, some));
            session.execute("insert into " + sql.quoteTable(fixed.name()) + " (" + sql.quoted(names) + ") values "
                    + some.stream().map(rowsByKey::get).collect(Collectors.joining(", ")));
        }
    }

    /** Most puts are of one row, which needs no join. */
    private static String deletion(SqlDialect sql, TableDefinition fixed, List<List<String>> keys) {
        String delete = "delete from " + sql.quoteTable(fixed.name()) + " where ";
        if (keys.size() == 1) {
            return delete + hasKey(sql, fixed, keys.get(0));
        }
        return delete + "exists (select 1 from (values "
                + keys.stream().map(FixedRows::bracketed).collect(Collectors.joining(", "))
                + ") as k (" + sql.quoted(fixed.key()) + ") where "
                + hasKey(
                        sql,
                        fixed,
                        fixed.key().stream().map(name -> "k." + sql.quote(name)).toList()) + ")";
    }

    private static String hasKey(SqlDialect sql, TableDefinition fixed, List<String> values) {
        List<Column> key = keyOf(fixed);
        return IntStream.range(0, key.size())
                .mapToObj(i -> sql.equalSql(
                        values.get(i),
                        sql.quote(fixed.name()) + "." + sql.quote(key.get(i).name()),
                        key.get(i).type()))
                .collect(Collectors.joining(" and "));
    }

    private static List<Column> keyOf(TableDefinition fixed) {
        List<String> names = Sql.names(fixed.columns());
        return fixed.key().stream()
                .map(name -> fixed.columns().get(names.indexOf(name)))
                .toList();
    }

    private static String bracketed(List<String> values) {
        return "(" + String.join(", ", values) + ")";
    }
}
