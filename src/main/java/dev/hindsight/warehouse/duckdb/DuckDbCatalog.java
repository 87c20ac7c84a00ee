package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The file's tables and views, and the tables' columns. They are read once, all together: nobody else can write the file
 * while it is open, and each question to the engine takes as long as a small batch does.
 */
final class DuckDbCatalog {
    private final Session session;
    private final DuckDbDialect sql;
    private @Nullable Set<QualifiedName> names;

    /** It lacks views, and the tables that have been changed since. */
    private @Nullable Map<QualifiedName, Map<String, Optional<SqlType>>> columns;

    private boolean hasChanged;

    DuckDbCatalog(Session session, DuckDbDialect sql) {
        this.session = session;
        this.sql = sql;
    }

    /** Starts from what another session knows. */
    void copy(DuckDbCatalog other) {
        names = other.names == null ? null : new HashSet<>(other.names);
        columns = other.columns == null ? null : new HashMap<>(other.columns);
    }

    /** Once another session has ended. */
    void follow(DuckDbCatalog other) {
        if (other.hasChanged) {
            forget();
        }
    }

    boolean has(String name) {
        if (names == null) {
            names = new DuckDbUsersObjects(session, sql)
                    .tables().stream().map(DuckDbCatalog::key).collect(Collectors.toCollection(HashSet::new));
        }
        return names.contains(key(name));
    }

    /** In their order; none if there is no such table. A type that we never make is empty. */
    Map<String, Optional<SqlType>> columnsOf(String table) {
        if (!has(table)) {
            return Map.of();
        }
        if (columns == null) {
            columns = allColumns();
        }
        return Collections.unmodifiableMap(columns.computeIfAbsent(key(table), unused -> describe(table)));
    }

    private Map<QualifiedName, Map<String, Optional<SqlType>>> allColumns() {
        Map<QualifiedName, Map<String, Optional<SqlType>>> all = new HashMap<>();
        Map<String, Optional<SqlType>> types = new HashMap<>();
        // One row a table is several times quicker to fetch. None of our names holds NUL.
        for (List<String> table : session.rows("select schema_name, table_name,"
                + " string_agg(column_name || chr(0) || data_type, chr(0) order by column_index) from duckdb_columns()"
                + " where database_name = current_database() and table_oid not in (select view_oid from duckdb_views())"
                + " group by all")) {
            Map<String, Optional<SqlType>> ofTable = new LinkedHashMap<>();
            String[] words = table.get(2).split("\0");
            for (int i = 0; i + 1 < words.length; i += 2) {
                ofTable.put(words[i], types.computeIfAbsent(words[i + 1], StandardDialect::storedType));
            }
            all.put(key(table), ofTable);
        }
        return all;
    }

    private Map<String, Optional<SqlType>> describe(String table) {
        Map<String, Optional<SqlType>> described = new LinkedHashMap<>();
        // pragma_table_info would lose a quote inside a name.
        session.rows("describe " + sql.quoteTable(table))
                .forEach(column -> described.put(column.get(0), StandardDialect.storedType(column.get(1))));
        return described;
    }

    /** After a table or view has been made or altered. */
    void changed(String name) {
        hasChanged = true;
        if (names != null) {
            names.add(key(name));
        }
        if (columns != null) {
            columns.remove(key(name));
        }
    }

    /** After any other change, a rollback included. */
    void forget() {
        hasChanged = true;
        names = null;
        columns = null;
    }

    private QualifiedName key(String name) {
        return DuckDbNames.folded(sql.fullName(name));
    }

    private static QualifiedName key(List<String> schemaAndName) {
        return DuckDbNames.folded(new QualifiedName(schemaAndName.get(0), schemaAndName.get(1)));
    }
}
