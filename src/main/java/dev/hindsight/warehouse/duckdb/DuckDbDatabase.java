package dev.hindsight.warehouse.duckdb;

import liquibase.database.AbstractJdbcDatabase;
import liquibase.database.DatabaseConnection;
import org.jspecify.annotations.Nullable;

/** What Liquibase needs to know of DuckDB. */
final class DuckDbDatabase extends AbstractJdbcDatabase {
    DuckDbDatabase() {
        currentDateTimeFunction = "now()";
        unquotedObjectsAreUppercased = false;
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
        return "main";
    }
}
