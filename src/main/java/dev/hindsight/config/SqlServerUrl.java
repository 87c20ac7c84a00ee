package dev.hindsight.config;

import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JDBC URL for SQL Server, with the secrets that go with it, so that messages can be cleared of them. */
public final class SqlServerUrl {
    private static final Pattern URL = Pattern.compile(
            "jdbc:sqlserver://(?<server>[^;:@/?=&,\\s]*+(?::\\d{1,5})?)\\s*+(?<properties>;.*+)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern SECRET = Pattern.compile(
            "(?:password|pwd|secret|token)\\s*+=\\s*+(?:\\{(?<braced>(?:[^}]|}})*+)}|(?<bare>[^;]*+))",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern CONNECTION_ID = Pattern.compile("\\s*ClientConnectionId:\\S+");

    private final String server;
    private final String properties;
    private final List<String> secrets = new ArrayList<>();

    /**
     * @param setting where the URL was written, such as {@code source.url}
     * @param otherSecrets those that are given beside the URL
     */
    public SqlServerUrl(String setting, String url, List<String> otherSecrets) {
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches()) {
            // The driver would repeat the part that it cannot read, which may be a password.
            throw Failure.badInput(setting + " cannot be read. Write the server as host, host:port or host\\instance,"
                    + " and each property after a semicolon, as in"
                    + " jdbc:sqlserver://db.example.com:1433;databaseName=Shop.");
        }
        server = parts.group("server");
        properties = Objects.requireNonNullElse(parts.group("properties"), "");
        secrets.addAll(otherSecrets);
        for (Matcher secret = SECRET.matcher(properties); secret.find(); ) {
            String braced = secret.group("braced");
            secrets.add(braced == null ? secret.group("bare").strip() : braced.replace("}}", "}"));
        }
        secrets.removeIf(String::isEmpty);
    }

    /** The URL for the driver, which takes the last of two values: the URL's own win over these. */
    public String withDefaults(String defaults) {
        return "jdbc:sqlserver://" + server + defaults + properties;
    }

    /** What the driver or the server said, as a sentence without secrets. */
    public String words(Throwable trouble) {
        String text =
                CONNECTION_ID.matcher(String.valueOf(trouble.getMessage())).replaceAll("");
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
