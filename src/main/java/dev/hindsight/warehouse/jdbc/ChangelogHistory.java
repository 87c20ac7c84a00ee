package dev.hindsight.warehouse.jdbc;

import liquibase.Scope;
import liquibase.changelog.StandardChangeLogHistoryService;
import liquibase.database.Database;
import liquibase.exception.DatabaseException;
import liquibase.executor.ExecutorService;
import liquibase.statement.core.CreateDatabaseChangeLogTableStatement;

/**
 * Liquibase's record of change sets, which is told whether its table exists. Liquibase's own survey of the catalog
 * respells a schema's name, and fails on Babelfish.
 */
final class ChangelogHistory extends StandardChangeLogHistoryService {
    private boolean hasTable;

    ChangelogHistory(boolean hasTable) {
        this.hasTable = hasTable;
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
        return hasTable;
    }

    @Override
    public void init() throws DatabaseException {
        if (!hasTable) {
            Scope.getCurrentScope()
                    .getSingleton(ExecutorService.class)
                    .getExecutor("jdbc", getDatabase())
                    .execute(new CreateDatabaseChangeLogTableStatement());
            getDatabase().commit();
            hasTable = true;
        }
    }
}
