package dev.hindsight.source.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.config.SqlServerUrl;
import dev.hindsight.report.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Opens connections to the source, with the driver settings that a load depends on. */
final class Connector {
    private static final Duration LONGEST_TIMEOUT = Duration.ofSeconds(65_000);
    private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(15);
    /** Held here because a logger that nobody holds forgets its level. */
    private static final Logger DRIVER_LOG = Logger.getLogger("com.microsoft.sqlserver.jdbc");

    static {
        if (DRIVER_LOG.getLevel() == null) {
            DRIVER_LOG.setLevel(Level.OFF);
        }
    }

    private final SqlServerUrl server;
    private final String url;
    private final Properties overrides = new Properties();
    private volatile boolean hasConnected;

    Connector(SourceSettings.Server settings) {
        server = new SqlServerUrl(
                "source.url",
                settings.url(),
                Stream.ofNullable(settings.password()).toList());
        url = server.withDefaults(defaults(settings.queryTimeout()));

        overrides.setProperty("responseBuffering", "adaptive");
        overrides.setProperty("selectMethod", "direct");
        overrides.setProperty("sendStringParametersAsUnicode", "true");
        // Left to itself the driver would reconnect unseen, perhaps to a replica that is further behind.
        overrides.setProperty("connectRetryCount", "0");
        if (settings.user() != null) {
            overrides.setProperty("user", settings.user());
        }
        if (settings.password() != null) {
            overrides.setProperty("password", settings.password());
        }
    }

    private static String defaults(Duration queryTimeout) {
        long seconds = Math.max(1, Math.min(queryTimeout.toSeconds(), LONGEST_TIMEOUT.toSeconds()));
        // The query timeout ends with the first row. The lock and socket timeouts cover the rows after it.
        return ";applicationName=Hindsight;encrypt=true;trustServerCertificate=false;loginTimeout=15;packetSize=16000"
                + ";queryTimeout=" + seconds
                + ";lockTimeout=" + seconds * 1000
                + ";socketTimeout=" + CANCEL_TIMEOUT.plusSeconds(seconds).toMillis();
    }

    Connection connect() {
        try {
            Connection connection = new SQLServerDriver().connect(url, overrides);
            hasConnected = true;
            return connection;
        } catch (SQLException error) {
            throw ServerFailure.ofLogin(error, this, hasConnected);
        } catch (NoClassDefFoundError missing) {
            throw Failure.badInput("The authentication in source.url needs a library that is not installed: "
                    + words(missing) + " docs/sql-server.md says how to add it.");
        }
    }

    /** What the driver or the server said, as a sentence without secrets. */
    String words(Throwable trouble) {
        return server.words(trouble);
    }

    @Override
    public String toString() {
        return server.toString();
    }
}
