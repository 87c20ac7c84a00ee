package dev.hindsight.warehouse.duckdb;

import static dev.hindsight.warehouse.jdbc.StandardDialect.text;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.ForeignTable.Reading;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import dev.hindsight.warehouse.jdbc.StandardReadings;
import dev.hindsight.warehouse.jdbc.UsersObjects;
import java.util.List;

record DuckDbUsersObjects(Session session, DuckDbDialect sql) implements UsersObjects {
    @Override
    public List<List<String>> tables() {
        return session.rows(
                "select schema_name, table_name from duckdb_tables() where database_name = current_database() union all"
                        + " select schema_name, view_name from duckdb_views() where database_name = current_database() and not internal");
    }

    @Override
    public List<Reading> readings(String table) {
        return session.rows("describe " + sql.quoteTable(table)).stream()
                .map(column -> StandardReadings.of(sql, column.get(0), nearest(column.get(1)), "{0}"))
                .toList();
    }

    private static SqlType nearest(String type) {
        return switch (type) {
            case "TINYINT", "UTINYINT" -> SqlType.SMALLINT;
            case "USMALLINT" -> SqlType.INT;
            case "UINTEGER" -> SqlType.BIGINT;
            case "UBIGINT", "HUGEINT", "UHUGEINT" -> SqlType.parse("decimal(38,0)");
            case "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> SqlType.TIMESTAMP;
            default -> StandardDialect.storedType(type).orElse(SqlType.TEXT);
        };
    }

    /** A key needs a primary key that the user added. It stays within one schema, and has no action. */
    @Override
    public List<Reference> referencesTo(String table) {
        QualifiedName name = QualifiedName.of(table);
        return UsersObjects.references(
                session.rows("select constraint_name, schema_name, table_name, 0, unnest(constraint_column_names),"
                        + " unnest(referenced_column_names) from duckdb_constraints()"
                        + " where database_name = current_database() and constraint_type = 'FOREIGN KEY'"
                        + " and lower(schema_name) = lower(" + text(name.schemaOr(sql.ownSchema()))
                        + ") and lower(referenced_table) = lower(" + text(name.table()) + ")"),
                sql.ownSchema());
    }

    @Override
    public List<String> obstaclesToReplacing(TableDefinition table) {
        return referencesTo(table.name()).stream()
                .map(key -> "The foreign key " + key.name() + " of " + key.table() + " points at " + table.name()
                        + ", which DuckDB cannot replace under a key. Make " + key.table() + " again without it.")
                .toList();
    }
}
