package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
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
import liquibase.changelog.ChangeLogHistoryService;
import liquibase.changelog.ChangeLogHistoryServiceFactory;
import liquibase.changelog.ChangeLogIterator;
import liquibase.changelog.ChangeLogParameters;
import liquibase.changelog.DatabaseChangeLog;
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
 * Applies the Liquibase changelog in {@code warehouse-schema}. The warehouse's own lock stands in for Liquibase's lock
 * table, whose row would outlive a killed process.
 */
public final class Changelog {
    private static final String PATH = "warehouse-schema/changelog.yaml";
    /** Held, since the JVM forgets the level of a logger that nothing refers to. */
    private static final Logger LOG = Logger.getLogger("liquibase");
    /** The properties that the changelog writes types as. */
    private static final Map<String, String> TYPES = Map.of(
            "flag", "bit",
            "name", "nvarchar(256)",
            "text", "nvarchar(max)",
            "time", "datetime2(6)",
            "lsn", "binary(10)",
            "digest", "binary(32)",
            "bytes", "varbinary(max)");

    private Changelog() {}

    /**
     * One at a time, as Liquibase keeps state for the whole JVM.
     *
     * @param engine makes Liquibase's class for the engine
     */
    public static synchronized void apply(
            Session session, SqlDialect sql, int storedFormat, Supplier<Database> engine) {
        LOG.setLevel(Level.OFF);
        Connection connection = session.connection();
        Map<String, Object> settings =
                Map.of("liquibase.analytics.enabled", false, Scope.Attr.ui.name(), new LoggerUIService());
        try {
            Scope.child(settings, () -> update(connection, sql, storedFormat, engine.get()));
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

    private static void update(Connection connection, SqlDialect sql, int storedFormat, Database database)
            throws Exception {
        database.setConnection(new JdbcConnection(connection));
        // Apart from the history of any changelog that users run in the same schema.
        database.setDatabaseChangeLogTableName("hindsight_changelog");
        ChangeLogHistoryServiceFactory histories =
                Scope.getCurrentScope().getSingleton(ChangeLogHistoryServiceFactory.class);
        try (ResourceAccessor resources = new ClassLoaderResourceAccessor(Changelog.class.getClassLoader())) {
            Scope.child(
                    Map.of(Scope.Attr.database.name(), database, Scope.Attr.resourceAccessor.name(), resources), () -> {
                        ChangeLogHistoryService history = histories.getChangeLogService(database);
                        history.init();
                        new ChangeLogIterator(
                                        parse(sql, storedFormat, database, resources),
                                        new ShouldRunChangeSetFilter(database))
                                .run(
                                        new UpdateVisitor(database, null),
                                        new RuntimeEnvironment(database, new Contexts(), new LabelExpression()));
                    });
        } finally {
            histories.resetAll();
            Scope.getCurrentScope().getSingleton(ExecutorService.class).reset();
        }
    }

    private static DatabaseChangeLog parse(
            SqlDialect sql, int storedFormat, Database database, ResourceAccessor resources) throws LiquibaseException {
        ChangeLogParameters parameters = new ChangeLogParameters(database);
        TYPES.forEach((name, type) -> parameters.set("type." + name, sql.typeName(SqlType.parse(type))));
        parameters.set("stored_format", String.valueOf(storedFormat));
        return new YamlChangeLogParser().parse(PATH, parameters, resources);
    }
}
