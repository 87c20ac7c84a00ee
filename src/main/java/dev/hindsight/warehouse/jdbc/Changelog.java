package dev.hindsight.warehouse.jdbc;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.ChangelogReader;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.WarehouseFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.RuntimeEnvironment;
import liquibase.Scope;
import liquibase.changelog.ChangeLogHistoryServiceFactory;
import liquibase.changelog.ChangeLogIterator;
import liquibase.changelog.ChangeLogParameters;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.filter.ChangeSetFilter;
import liquibase.changelog.filter.ChangeSetFilterResult;
import liquibase.changelog.filter.ShouldRunChangeSetFilter;
import liquibase.changelog.visitor.UpdateVisitor;
import liquibase.database.Database;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.LiquibaseException;
import liquibase.executor.ExecutorService;
import liquibase.parser.core.yaml.YamlChangeLogParser;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.resource.ResourceAccessor;
import liquibase.ui.LoggerUIService;

/**
 * Has Liquibase apply the formats' change sets, each in a transaction. The warehouse's own lock stands in for Liquibase's
 * lock table, whose row would outlive a killed process.
 */
final class Changelog {
    /** Not the usual name, which a changelog that users run in the same schema would share. */
    static final String TABLE = "hindsight_changelog";

    /** Kept in a field, since the JVM forgets the level of a logger that nothing refers to. */
    private static final Logger LOG = Logger.getLogger("liquibase");

    private Changelog() {}

    /**
     * One at a time, as Liquibase keeps state for the whole JVM.
     *
     * @param hasTable whether the warehouse has {@link #TABLE}
     * @param engine makes Liquibase's class for the engine
     */
    static synchronized void apply(
            Session session,
            SqlDialect sql,
            Formats formats,
            int storedFormat,
            boolean hasTable,
            Supplier<Database> engine) {
        LOG.setLevel(Level.OFF);
        Connection connection = session.connection();
        Map<String, Object> settings =
                Map.of("liquibase.analytics.enabled", false, Scope.Attr.ui.name(), new LoggerUIService());
        try {
            Scope.child(settings, () -> update(connection, sql, formats, storedFormat, engine.get(), hasTable));
            connection.setAutoCommit(true);
        } catch (Exception e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof SQLException error) {
                    throw session.failure(error);
                }
            }
            throw Failure.tryAgain(session.place() + " could not get its tables: " + e.getMessage(), e);
        }
    }

    private static void update(
            Connection connection,
            SqlDialect sql,
            Formats formats,
            int storedFormat,
            Database database,
            boolean hasTable)
            throws Exception {
        database.setConnection(new JdbcConnection(connection));
        database.setDatabaseChangeLogTableName(TABLE);
        ChangelogHistory history = new ChangelogHistory(hasTable);
        history.setDatabase(database);
        ChangeLogHistoryServiceFactory histories =
                Scope.getCurrentScope().getSingleton(ChangeLogHistoryServiceFactory.class);
        histories.register(history);
        try (ResourceAccessor resources = new ClassLoaderResourceAccessor(Changelog.class.getClassLoader())) {
            Scope.child(
                    Map.of(Scope.Attr.database.name(), database, Scope.Attr.resourceAccessor.name(), resources), () -> {
                        history.init();
                        for (WarehouseFormat format : formats.all()) {
                            DatabaseChangeLog changelog = new YamlChangeLogParser()
                                    .parse(format.changelog(), parameters(sql, storedFormat, database), resources);
                            if (sql.namesSchema()) {
                                changelog
                                        .getChangeSets()
                                        .forEach(set -> set.addSqlVisitor(new FixedTableNamer(sql, formats)));
                            }
                            run(format, changelog, database);
                        }
                    });
        } finally {
            histories.resetAll();
            histories.unregister(history);
            Scope.getCurrentScope().getSingleton(ExecutorService.class).reset();
        }
    }

    /** Runs a format's change set unless Liquibase has a record of it. If it is stored without one, it is only recorded. */
    private static void run(WarehouseFormat format, DatabaseChangeLog changelog, Database database)
            throws LiquibaseException {
        ChangeSetFilter ofFormat = changeSet -> new ChangeSetFilterResult(
                changeSet.getId().equals(format.changeSetId()), format.changeSetId(), ChangeSetFilter.class);
        new ChangeLogIterator(changelog, ofFormat, new ShouldRunChangeSetFilter(database))
                .run(
                        new UpdateVisitor(database, null),
                        new RuntimeEnvironment(database, new Contexts(), new LabelExpression()));
    }

    private static ChangeLogParameters parameters(SqlDialect sql, int storedFormat, Database database) {
        ChangeLogParameters parameters = new ChangeLogParameters(database);
        ChangelogReader.TYPE_PROPERTIES.forEach((name, type) -> parameters.set(name, sql.typeName(type)));
        parameters.set("stored_format", String.valueOf(storedFormat));
        return parameters;
    }
}
