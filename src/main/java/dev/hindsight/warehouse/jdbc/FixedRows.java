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
        Column column = fixed.columns()
                .get(Sql.names(fixed.columns()).indexOf(fixed.key().get(0)));
        session.execute("delete from " + sql.quoteTable(fixed.name()) + " where "
                + sql.equalSql(sql.quote(column.name()), sql.literalSql(key, column.type()), column.type()));
    }

    static void put(Session session, SqlDialect sql, TableDefinition fixed, List<@Nullable Object[]> rows) {
        List<String> names = fixed.columns().stream().map(Column::name).toList();
        Map<String, String> rowsByKey = new LinkedHashMap<>();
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
            rowsByKey.put("(" + String.join(", ", key) + ")", "(" + String.join(", ", literals) + ")");
        }
        String table = sql.quoteTable(fixed.name());
        String sameKey = fixed.columns().stream()
                .filter(column -> fixed.key().contains(column.name()))
                .map(column -> sql.equalSql(
                        "k." + sql.quote(column.name()),
                        sql.quote(fixed.name()) + "." + sql.quote(column.name()),
                        column.type()))
                .collect(Collectors.joining(" and "));
        List<String> keys = List.copyOf(rowsByKey.keySet());
        for (int from = 0; from < keys.size(); from += ROWS_A_STATEMENT) {
            List<String> some = keys.subList(from, Math.min(from + ROWS_A_STATEMENT, keys.size()));
            session.execute("delete from " + table + " where exists (select 1 from (values " + String.join(", ", some)
                    + ") as k (" + sql.quoted(fixed.key()) + ") where " + sameKey + ")");
            session.execute("insert into " + table + " (" + sql.quoted(names) + ") values "
                    + some.stream().map(rowsByKey::get).collect(Collectors.joining(", ")));
        }
    }
}
