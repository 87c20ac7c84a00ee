package dev.hindsight.source.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerError;
import com.microsoft.sqlserver.jdbc.SQLServerException;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** An error of the server or the driver, judged by its number and never by its words, which may be in any language. */
final class ServerFailure extends Failure {
    static final int INVALID_COLUMN = 207;
    static final int OUTSIDE_RETAINED_RANGE = 313;

    private static final long serialVersionUID = 1;
    private static final int CANNOT_OPEN_DATABASE = 4060;
    private static final Set<Integer> DENIED = Set.of(229, 230, 262, 297, 300, 916);
    private static final Set<Integer> LOGIN_REFUSED = Set.of(18452, 18456, 18470, 18486, 18487, 18488, 40615);
    private static final Set<Integer> CDC_IS_OFF = Set.of(22901, 22910);
    /**
     * The errors that the driver itself calls transient, and some more: a killed session (596), data moved during a scan
     * (601), a replica that is changing its role (983), a deadlock (1205), a lock timeout (1222), DDL during a snapshot
     * transaction (3961) and a shutdown (6005).
     */
    private static final Set<Integer> TRANSIENT = Set.of(
            64, 233, 4060, 4221, 10053, 10054, 10928, 10929, 40020, 40143, 40166, 40197, 40501, 40540, 40613, 42108,
            42109, 49918, 49919, 49920, 596, 601, 983, 1205, 1222, 3961, 6005);
    /** From this severity on, the server ends the session. */
    private static final int FATAL = 20;

    private final int number;
    private final boolean transientError;

    private ServerFailure(ExitStatus status, String message, int number, boolean transientError) {
        // The driver's exception is left behind, since its text has not been cleared of secrets.
        super(status, message, null);
        this.number = number;
        this.transientError = transientError;
    }

    /** @param doing what the statement was for, as in "read the changes of dbo.customer" */
    static ServerFailure ofStatement(SQLException error, Connector connector, String doing) {
        int number = error.getErrorCode();
        String message = "Could not " + doing + " on " + connector + ": " + said(error, connector);
        boolean timedOut = error instanceof SQLTimeoutException || "HY008".equals(error.getSQLState());
        if (isConnectionLost(error) || (!timedOut && isPassing(error))) {
            return new ServerFailure(ExitStatus.FAILED, message, number, true);
        }
        if (DENIED.contains(number)) {
            return badInput(message + " Run hindsight doctor for the GRANT statements that the login needs.", number);
        }
        if (CDC_IS_OFF.contains(number)) {
            return badInput(
                    message + " Check databaseName in source.url, or run hindsight doctor for the statements that"
                            + " turn CDC on.",
                    number);
        }
        return new ServerFailure(
                ExitStatus.FAILED,
                message
                        + (timedOut
                                ? " Run again when the server is less busy, or raise source.query_timeout."
                                : " Run again; if it fails the same way, run hindsight doctor."),
                number,
                false);
    }

    static ServerFailure ofInterruption(Connector connector, String doing) {
        return new ServerFailure(
                ExitStatus.FAILED,
                "Could not " + doing + " on " + connector + ": another question needed the only connection that"
                        + " source.connections allows.",
                0,
                true);
    }

    /** @param workedBefore whether these settings have connected already, so that the trouble is the server's */
    static ServerFailure ofLogin(SQLException error, Connector connector, boolean workedBefore) {
        int number = error.getErrorCode();
        String message = "Could not connect to " + connector + ": " + said(error, connector);
        if (causedBy(error, CertificateException.class)) {
            return badInput(
                    message + " Its certificate is not trusted. Name a trustStore that holds the issuer in"
                            + " source.url, and hostNameInCertificate if the names differ: see docs/sql-server.md.",
                    number);
        }
        if (LOGIN_REFUSED.contains(number)) {
            return badInput(
                    message + " Check source.user and source.password, and databaseName in source.url.", number);
        }
        if (number == CANNOT_OPEN_DATABASE && !workedBefore) {
            return badInput(
                    message + " Check databaseName in source.url, that the database is online, and that the login"
                            + " has a user in it.",
                    number);
        }
        if (TRANSIENT.contains(number) || workedBefore) {
            return new ServerFailure(ExitStatus.FAILED, message, number, true);
        }
        if (number != 0 || isConnectionLost(error)) {
            String remedy = causedBy(error, SSLException.class)
                    ? " Check the TLS settings in source.url: see docs/sql-server.md."
                    : " Check source.url and that the server is up, and run again.";
            return new ServerFailure(ExitStatus.FAILED, message + remedy, number, false);
        }
        return badInput(message + " Check the properties in source.url: see docs/sql-server.md.", number);
    }

    private static ServerFailure badInput(String message, int number) {
        return new ServerFailure(ExitStatus.BAD_INPUT, message, number, false);
    }

    private static String said(SQLException error, Connector connector) {
        return (error.getErrorCode() == 0 ? "" : "error " + error.getErrorCode() + ", ") + connector.words(error);
    }

    /** A session that is killed may say so under any number, after another error, or by a flag with no number at all. */
    private static boolean isPassing(SQLException first) {
        for (SQLException error = first; error != null; error = error.getNextException()) {
            SQLServerError sent = error instanceof SQLServerException own ? own.getSQLServerError() : null;
            if (sent == null || sent.getErrorSeverity() >= FATAL || TRANSIENT.contains(error.getErrorCode())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isConnectionLost(SQLException error) {
        return String.valueOf(error.getSQLState()).startsWith("08");
    }

    private static boolean causedBy(@Nullable Throwable trouble, Class<?> kind) {
        return trouble != null && (kind.isInstance(trouble) || causedBy(trouble.getCause(), kind));
    }

    /** The vendor's error number; 0 if the driver raised it. */
    int number() {
        return number;
    }

    /** Whether trying again soon may help. */
    boolean isTransient() {
        return transientError;
    }

    boolean isDenied() {
        return DENIED.contains(number);
    }

    /** Whether the server answered, and will answer the same next time. */
    boolean isRefusal() {
        return number != 0 && !transientError && !LOGIN_REFUSED.contains(number) && number != CANNOT_OPEN_DATABASE;
    }
}
