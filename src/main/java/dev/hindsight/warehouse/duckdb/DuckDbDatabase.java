package dev.hindsight.warehouse.duckdb;

import liquibase.database.AbstractJdbcDatabase;
import liquibase.database.DatabaseConnection;
import org.jspecify.annotations.Nullable;

/** What Liquibase needs to know of DuckDB. */
final class DuckDbDatabase extends AbstractJdbcDatabase {
    private final DuckDbDialect sql;

    DuckDbDatabase(DuckDbDialect sql) {
        this.sql = sql;
        currentDateTimeFunction = "now()";
        unquotedObjectsAreUppercased = false;
    }

    @Override
    public String escapeTableName(String catalog, String schema, String table) {
        return sql.quoteTable(table);
    }

    @Override
    protected String getDefaultDatabaseProductName() {
        return "DuckDB";
    }

    @Override
    public boolean isCorrectDatabaseImplementation(DatabaseConnection connection) {
        return true;
    }

    @Override
    public @Nullable String getDefaultDriver(String url) {
        return null;
    }

    @Override
    public String getShortName() {
        return "duckdb";
    }

    @Override
    public @Nullable Integer getDefaultPort() {
        return null;
    }

    @Override
    public boolean supportsInitiallyDeferrableColumns() {
        return false;
    }

    @Override
    public boolean supportsTablespaces() {
        return false;
    }

    @Override
    public int getPriority() {
        return PRIORITY_DEFAULT;
    }

    @Override
    protected String getConnectionSchemaName() {
        return sql.ownSchema();
    }
}
