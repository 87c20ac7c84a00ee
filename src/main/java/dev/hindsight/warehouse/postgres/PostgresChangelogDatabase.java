package dev.hindsight.warehouse.postgres;

import liquibase.database.core.PostgresDatabase;
import liquibase.exception.DatabaseException;

/** Leaves the schema to the session's search path. Liquibase would put a name such as {@code SHOP} in lower case. */
final class PostgresChangelogDatabase extends PostgresDatabase {
    @Override
    public String escapeTableName(String catalog, String schema, String table) {
        return new PostgresDialect().quoteTable(table);
    }

    /** Without setting the search path anew. */
    @Override
    public void rollback() throws DatabaseException {
        getConnection().rollback();
    }
}
