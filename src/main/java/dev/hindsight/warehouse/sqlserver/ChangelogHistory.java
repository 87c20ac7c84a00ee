package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.jdbc.Changelog;
import dev.hindsight.warehouse.jdbc.Session;
import liquibase.Scope;
import liquibase.changelog.ChangeLogHistoryServiceFactory;
import liquibase.changelog.StandardChangeLogHistoryService;
import liquibase.database.Database;
import liquibase.database.core.MSSQLDatabase;
import liquibase.exception.DatabaseException;
import liquibase.executor.ExecutorService;
import liquibase.statement.core.CreateDatabaseChangeLogTableStatement;

/** Liquibase's record of change sets, found by its name. Liquibase's own survey of the catalog fails on Babelfish. */
final class ChangelogHistory extends StandardChangeLogHistoryService {
    private final SqlServerTables tables;

    private ChangelogHistory(SqlServerTables tables) {
        this.tables = tables;
    }

    static void upgrade(
            Session session, SqlServerDialect sql, SqlServerTables tables, Formats formats, int storedFormat) {
        ChangelogHistory history = new ChangelogHistory(tables);
        ChangeLogHistoryServiceFactory histories =
                Scope.getCurrentScope().getSingleton(ChangeLogHistoryServiceFactory.class);
        try {
            Changelog.apply(session, sql, formats, storedFormat, () -> {
                history.setDatabase(new MSSQLDatabase());
                histories.register(history);
                return history.getDatabase();
            });
        } finally {
            histories.unregister(history);
        }
    }

    @Override
    public int getPriority() {
        return super.getPriority() + 1;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean supports(Database database) {
        return database == getDatabase();
    }

    @Override
    public boolean hasDatabaseChangeLogTable() {
        return tables.exists(getDatabaseChangeLogTableName());
    }

    @Override
    public void init() throws DatabaseException {
        if (!hasDatabaseChangeLogTable()) {
            Scope.getCurrentScope()
                    .getSingleton(ExecutorService.class)
                    .getExecutor("jdbc", getDatabase())
                    .execute(new CreateDatabaseChangeLogTableStatement());
            getDatabase().commit();
        }
    }
}
