package dev.hindsight.warehouse.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.hindsight.config.SqlServerUrl;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.WarehouseBusy;
import dev.hindsight.warehouse.jdbc.Session;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Connects, and explains SQL Server's errors by their numbers. */
final class SqlServerSession extends Session {
    /** Held, since the JVM forgets the level of a logger that nothing refers to. */
    private static final Logger DRIVER_LOG = Logger.getLogger("com.microsoft.sqlserver.jdbc");

    private static final Pattern SECRET_PROPERTY =
            Pattern.compile("password|pwd|secret|token", Pattern.CASE_INSENSITIVE);
    private static final String DEFAULTS = ";applicationName=Hindsight;encrypt=true;trustServerCertificate=false"
            + ";loginTimeout=30;lockTimeout=60000;packetSize=16000";
    private static final Map<String, String> REQUIRED = Map.of(
            // Left to itself the driver would reconnect unseen, without the lock.
            "connectRetryCount", "0",
            "responseBuffering", "adaptive",
            "selectMethod", "direct",
            "cacheBulkCopyMetadata", "false");

    private static final int LOCK_TIMEOUT = 1222;
    private static final int DEADLOCK = 1205;
    /** Their messages quote a value: failed conversions, overflows, duplicate keys and truncation. */
    private static final Set<Integer> QUOTING = Set.of(220, 232, 244, 245, 248, 1505, 2601, 2627, 2628);

    private final SqlServerUrl url;
    private @Nullable Statement latest;

    SqlServerSession(Connection connection, SqlServerUrl url, String place) {
        super(connection, place);
        this.url = url;
    }

    static SqlServerSession connect(WarehouseSettings settings) {
        DRIVER_LOG.setLevel(Level.OFF);
        Properties properties = new Properties();
        properties.putAll(settings.properties());
        properties.putAll(REQUIRED);
        if (settings.user() != null) {
            properties.setProperty("user", settings.user());
        }
        if (settings.password() != null) {
            properties.setProperty("password", settings.password());
        }
        List<String> secrets = properties.stringPropertyNames().stream()
                .filter(SECRET_PROPERTY.asPredicate())
                .map(properties::getProperty)
                .toList();
        SqlServerUrl url = new SqlServerUrl("warehouse.url", settings.url(), secrets);
        String place = settings.place("The warehouse on " + url);
        try {
            return new SqlServerSession(
                    new SQLServerDriver().connect(url.withDefaults(DEFAULTS), properties), url, place);
        } catch (SQLException e) {
            throw e.getErrorCode() == 0 && !isCut(e)
                    ? Failure.badInput(
                            place + " cannot be opened: " + url.words(e) + " Check the properties in warehouse.url.")
                    : explain(place, url, e);
        }
    }

    @Override
    public Statement statement() throws SQLException {
        latest = super.statement();
        return latest;
    }

    /** An error that follows a count, as one in a user's trigger may, is raised only when it is reached. */
    @Override
    protected long finish(Statement statement) throws SQLException {
        long rows = statement.getLargeUpdateCount();
        while (statement.getMoreResults() || statement.getLargeUpdateCount() != -1) {
            rows = statement.getLargeUpdateCount();
        }
        return rows;
    }

    /** Stops the query that is being read. Closing it would read it to its end. */
    void cancel() {
        call(unused -> {
            Objects.requireNonNull(latest).cancel();
            return true;
        });
    }

    @Override
    protected Failure explain(SQLException error) {
        return explain(place(), url, error);
    }

    /** The driver's exception is left behind, since its text may hold secrets and values. */
    private static Failure explain(String place, SqlServerUrl url, SQLException thrown) {
        // Bulk copy wraps what the server said.
        SQLException error =
                thrown.getErrorCode() == 0 && thrown.getCause() instanceof SQLException inner ? inner : thrown;
        int number = error.getErrorCode();
        String cause = ": " + (number == 0 ? "" : "error " + number + ", ")
                + (QUOTING.contains(number) ? "a value or key does not fit." : url.words(error)) + " ";
        if (isUntrusted(error)) {
            return Failure.badInput(place + " has a certificate that is not trusted" + cause + "Name a trustStore that"
                    + " holds its issuer in warehouse.url, and hostNameInCertificate if the names differ.");
        }
        return switch (number) {
            case 18452, 18456, 18470, 18486, 18487, 18488, 40615 ->
                Failure.badInput(place + " refused the login" + cause
                        + "Check warehouse.user, warehouse.password and warehouse.url.");
            case 911, 916, 4060 ->
                Failure.badInput(place + " cannot open the database" + cause
                        + "Create it, give the login a user in it, or fix databaseName in warehouse.url.");
            case 229, 230, 262, 297, 300, 1088, 2760, 15165, 15247 ->
                Failure.badInput(
                        place + " denied a permission" + cause + "The grants are in docs/sql-server-warehouse.md.");
            case 3906 -> Failure.badInput(place + " is read-only" + cause + "Name the primary in warehouse.url.");
            case 2714, 3726, 3729, 4711, 4712, 4922, 5074 ->
                Failure.badInput(
                        place + " has an object in the way" + cause + "Nothing was changed. Drop it and run again.");
            case 515, 547, 1505, 2601, 2627 ->
                Failure.badInput(place + " refused rows" + cause
                        + "Fix the rows that the constraint or index guards, or drop it.");
            case 511, 1701, 1702, 8618, 8623, 8631, 8632 ->
                Failure.badInput(
                        place + " has reached a limit of SQL Server" + cause + "Leave columns out with `exclude`.");
            case 1101, 1105, 9002, 40544 ->
                Failure.tryAgain(
                        place + " has run out of space" + cause + "Make room on the server and run again.", null);
            case LOCK_TIMEOUT ->
                new WarehouseBusy(
                        place + " is locked by another session" + cause + "Run again when that has ended.", null);
            case DEADLOCK, 3961 ->
                Failure.tryAgain(
                        place + " undid the work to end a conflict with another session" + cause + "Run again.", null);
            default ->
                Failure.tryAgain(
                        isCut(error)
                                ? place + " cannot be reached, or the connection was cut" + cause
                                        + "Check the server and warehouse.url, and run again."
                                : place + " reported trouble" + cause.stripTrailing(),
                        null);
        };
    }

    private static boolean isCut(SQLException error) {
        return String.valueOf(error.getSQLState()).startsWith("08");
    }

    private static boolean isUntrusted(@Nullable Throwable trouble) {
        return trouble != null && (trouble instanceof CertificateException || isUntrusted(trouble.getCause()));
    }
}
