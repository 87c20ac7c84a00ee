package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The catalog, and changes of columns and indexes. */
final class SqlServerTables {
    /** The longest key of a nonclustered index. */
    static final int INDEX_KEY_BYTES = 1700;

    private static final int INDEX_KEY_COLUMNS = 16;
    private static final String KEY_INDEX = "hindsight_key";
    private static final String LOOKUP_INDEX = "hindsight_lookup_";
    private static final String SEARCH_INDEX = "hindsight_search_";

    /** Babelfish's catalog adds to the end of an index's name. */
    private static final Pattern FINDER = Pattern.compile("(" + LOOKUP_INDEX + "|" + SEARCH_INDEX + ")\\p{XDigit}{8}");

    private final Session session;
    private final SqlServerDialect sql;
    private final DefaultSchema schema;

    SqlServerTables(Session session, SqlServerDialect sql, DefaultSchema schema) {
        this.session = session;
        this.sql = sql;
        this.schema = schema;
    }

    /** With the schema, as a bare name would also find a table in dbo. */
    String objectId(String name) {
        QualifiedName parts = QualifiedName.of(name);
        return "object_id(" + TsqlText.text(sql.quote(parts.schemaOr(schema.name())) + "." + sql.quote(parts.table()))
                + ")";
    }

    boolean hasSchema(String name) {
        return !session.rows("select 1 from sys.schemas where name = " + TsqlText.text(name))
                .isEmpty();
    }

    boolean exists(String name) {
        return !session.column("select " + objectId(name)).get(0).isEmpty();
    }

    /** As the catalog has it, for the heap or the clustered index. */
    long rows(String table) {
        return session
                .column("select [rows] from sys.partitions where index_id < 2 and object_id = " + objectId(table))
                .stream()
                .mapToLong(Long::parseLong)
                .sum();
    }

    /** A type that we never make is empty. */
    Map<String, Optional<SqlType>> columns(String table) {
        Map<String, Optional<SqlType>> columns = columns(table, "type_name(user_type_id)");
        columns.replaceAll((name, found) -> found.filter(type -> type.equals(SqlServerDialect.stored(type))));
        return columns;
    }

    /** With an alias as the type under it. A CLR type has none under it. */
    Map<String, Optional<SqlType>> declaredColumns(String table) {
        return columns(table, "coalesce(type_name(system_type_id), type_name(user_type_id))");
    }

    private Map<String, Optional<SqlType>> columns(String table, String typeName) {
        Map<String, Optional<SqlType>> columns = new LinkedHashMap<>();
        session.rows("select name, " + typeName + ", max_length, [precision], scale from sys.columns where object_id = "
                        + objectId(table) + " order by column_id")
                .forEach(column -> columns.put(column.get(0), type(column)));
        return schema.isBabelfish() && !columns.isEmpty() ? asSpelt(table, columns) : columns;
    }

    /** Babelfish's catalog has names in lower case. A query's result has their spelling. */
    private <T> Map<String, T> asSpelt(String table, Map<String, T> columns) {
        return session.call(unused -> {
            try (Statement statement = session.statement();
                    ResultSet none = statement.executeQuery("select top 0 * from " + sql.quoteTable(table))) {
                Map<String, T> spelt = new LinkedHashMap<>();
                for (T type : columns.values()) {
                    spelt.put(none.getMetaData().getColumnName(spelt.size() + 1), type);
                }
                return spelt;
            }
        });
    }

    private static Optional<SqlType> type(List<String> column) {
        String name = column.get(1);
        int bytes = Integer.parseInt(column.get(2));
        int size =
                switch (name) {
                    case "decimal", "numeric" -> Integer.parseInt(column.get(3));
                    case "nvarchar", "nchar" -> bytes == SqlType.MAX ? bytes : bytes / 2;
                    default -> bytes;
                };
        try {
            return Optional.of(SqlType.of(name, size, Integer.parseInt(column.get(4))));
        } catch (IllegalArgumentException usersOwnType) {
            return Optional.empty();
        }
    }

    /** Clusters a new table by its key, which users' foreign keys can then point at. */
    void cluster(TableDefinition table) {
        if (!table.key().isEmpty()) {
            session.execute("create unique clustered index " + KEY_INDEX + " on " + sql.quoteTable(table.name()) + " ("
                    + sql.quoted(table.key()) + ")");
        }
    }

    /** Lets the key's columns be dropped. */
    void uncluster(String table) {
        if (indexes(table).stream().anyMatch(index -> index.startsWith(KEY_INDEX))) {
            session.execute("drop index " + KEY_INDEX + " on " + sql.quoteTable(table));
        }
    }

    /** Indexes as many of the lookup columns as fit in a key. The index's name says which they are. */
    void indexLookup(TableDefinition table) {
        List<String> indexed = fitting(columns(table.name()), table.lookup());
        if (!finders(table.name(), LOOKUP_INDEX).contains(name(LOOKUP_INDEX, indexed))) {
            dropFinders(table.name(), LOOKUP_INDEX);
            index(table.name(), LOOKUP_INDEX, indexed);
        }
    }

    /** Indexes columns, unless the key or the lookup starts with them. */
    void indexSearch(TableDefinition table, List<String> columns) {
        Map<String, Optional<SqlType>> stored = columns(table.name());
        List<String> indexed = fitting(stored, columns);
        boolean served = Stream.of(table.key(), fitting(stored, table.lookup()))
                .anyMatch(index -> index.stream().limit(indexed.size()).toList().containsAll(indexed));
        if (!served && !finders(table.name(), SEARCH_INDEX).contains(name(SEARCH_INDEX, indexed))) {
            index(table.name(), SEARCH_INDEX, indexed);
        }
    }

    private static List<String> fitting(Map<String, Optional<SqlType>> stored, List<String> columns) {
        List<String> indexed = new ArrayList<>();
        int room = INDEX_KEY_BYTES;
        for (String column : columns) {
            int bytes = stored.getOrDefault(column, Optional.empty())
                    .map(SqlServerDialect::bytes)
                    .orElse(Integer.MAX_VALUE);
            if (bytes <= room && indexed.size() < INDEX_KEY_COLUMNS && !indexed.contains(column)) {
                indexed.add(column);
                room -= bytes;
            }
        }
        return indexed;
    }

    private static String name(String kind, List<String> columns) {
        return kind + HexFormat.of().toHexDigits(columns.hashCode());
    }

    private void index(String table, String kind, List<String> columns) {
        if (!columns.isEmpty()) {
            session.execute("create index " + name(kind, columns) + " on " + sql.quoteTable(table) + " ("
                    + sql.quoted(columns) + ")");
        }
    }

    /** Drops our indexes other than the key, which would keep columns from changing. A search makes its own again. */
    void dropFinders(String table) {
        dropFinders(table, "");
    }

    private void dropFinders(String table, String kind) {
        finders(table, kind)
                .forEach(index -> session.execute("drop index " + sql.quote(index) + " on " + sql.quoteTable(table)));
    }

    private List<String> indexes(String table) {
        return session.column("select name from sys.indexes where object_id = " + objectId(table));
    }

    private List<String> finders(String table, String kind) {
        return indexes(table).stream()
                .map(FINDER::matcher)
                .filter(Matcher::lookingAt)
                .map(Matcher::group)
                .filter(name -> name.startsWith(kind))
                .toList();
    }

    /** Changes a column in place, so that it keeps its position and its grants. */
    void widen(String table, Column from, Column to) {
        dropFinders(table);
        if (to.type().family() == SqlType.Family.TEXT && from.type().family() != SqlType.Family.TEXT) {
            // ALTER COLUMN would write the server's own text: floats cut to six digits, bytes read as letters.
            String name = sql.quote(to.name());
            Column spare = new Column("__widening", to.type());
            String update = "update " + sql.quoteTable(table) + " set ";
            session.execute("alter table " + sql.quoteTable(table) + " add " + sql.declaration(spare));
            session.execute(update + sql.quote(spare.name()) + " = " + sql.conversion(name, from.type(), to.type())
                    + ", " + name + " = null");
            alter(table, to);
            session.execute(update + name + " = " + sql.quote(spare.name()));
            drop(table, spare.name());
            return;
        }
        if (from.type().kind() == SqlType.Kind.DATETIME) {
            // Straight to a finer type, .003 would become .0033333.
            alter(table, new Column(to.name(), SqlType.parse("datetime2(3)")));
        }
        alter(table, to);
    }

    void alter(String table, Column to) {
        session.execute("alter table " + sql.quoteTable(table) + " alter column " + sql.declaration(to));
    }

    void drop(String table, String column) {
        session.execute("alter table " + sql.quoteTable(table) + " drop column " + sql.quote(column));
    }

    /** The foreign keys that point at a table, each as its name, its table and its ON DELETE action, 0 for none. */
    List<List<String>> references(String table) {
        return session.rows(
                "select name, object_name(parent_object_id), case is_disabled when 0 then delete_referential_action else 0 end"
                        + " from sys.foreign_keys"
                        + " where referenced_object_id = " + objectId(table));
    }
}
