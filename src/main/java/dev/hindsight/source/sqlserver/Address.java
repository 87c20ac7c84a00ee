package dev.hindsight.source.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server to reach and the login to use. This is the only class that sees a secret. */
final class Address {
    private static final Pattern URL = Pattern.compile(
            "jdbc:sqlserver://(?<server>[^;:@/?=&,\\s]*+(?::\\d{1,5})?)\\s*+(?<properties>;.*+)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern SECRET = Pattern.compile(
            "(?:password|pwd|secret|token)\\s*+=\\s*+(?:\\{(?<braced>(?:[^}]|}})*+)}|(?<bare>[^;]*+))",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern CONNECTION_ID = Pattern.compile("\\s*ClientConnectionId:\\S+");
    private static final Duration LONGEST_TIMEOUT = Duration.ofSeconds(65_000);
    private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(15);
    /** Held here because a logger that nobody holds forgets its level. */
    private static final Logger DRIVER_LOG = Logger.getLogger("com.microsoft.sqlserver.jdbc");

    static {
        if (DRIVER_LOG.getLevel() == null) {
            DRIVER_LOG.setLevel(Level.OFF);
        }
    }

    private final String server;
    private final String url;
    private final Properties overrides = new Properties();
    private final List<String> secrets = new ArrayList<>();

    Address(SourceSettings.Server settings) {
        Matcher parts = URL.matcher(settings.url().strip());
        if (!parts.matches()) {
            // The driver would repeat the part that it cannot read, which may be a password.
            throw Failure.badInput("source.url cannot be read. Write the server as host, host:port or host\\instance,"
                    + " and each property after a semicolon, as in"
                    + " jdbc:sqlserver://db.example.com:1433;databaseName=Shop.");
        }
        server = parts.group("server");
        String properties = Objects.requireNonNullElse(parts.group("properties"), "");
        // The driver takes the last of two values, so the URL's own win over the defaults.
        url = "jdbc:sqlserver://" + server + defaults(settings.queryTimeout()) + properties;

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
            secrets.add(settings.password());
        }
        for (Matcher secret = SECRET.matcher(properties); secret.find(); ) {
            String braced = secret.group("braced");
            secrets.add(braced == null ? secret.group("bare").strip() : braced.replace("}}", "}"));
        }
        secrets.removeIf(String::isEmpty);
    }

    private static String defaults(Duration queryTimeout) {
        long seconds = Math.max(1, Math.min(queryTimeout.toSeconds(), LONGEST_TIMEOUT.toSeconds()));
        // The query timeout ends with the first row. The lock and socket timeouts cover the rows after it.
        return ";applicationName=Hindsight;encrypt=true;trustServerCertificate=false;loginTimeout=15;packetSize=16000"
                + ";queryTimeout=" + seconds
                + ";lockTimeout=" + seconds * 1000
                + ";socketTimeout=" + CANCEL_TIMEOUT.plusSeconds(seconds).toMillis();
    }

    Connection connect() throws SQLException {
        return new SQLServerDriver().connect(url, overrides);
    }

    /** What the driver or the server said, as a sentence without secrets. */
    String words(Throwable trouble) {
        String text = CONNECTION_ID.matcher(String.valueOf(trouble.getMessage())).replaceAll("");
        for (String secret : secrets) {
            text = text.replace(secret, "***");
        }
        return text.strip().replaceFirst("[.\\s]*$", ".");
    }

    @Override
    public String toString() {
        return server.isEmpty() ? "SQL Server" : "SQL Server at " + server;
    }
}
