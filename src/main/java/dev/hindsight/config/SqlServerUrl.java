package dev.hindsight.config;

import dev.hindsight.report.Failure;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JDBC URL for SQL Server, with the secrets that go with it, so that messages can be cleared of them. The static
 * methods also take a URL whose server cannot be read, such as one that still has its {@code ${NAME}} variables.
 */
public final class SqlServerUrl {
    private static final String SCHEME = "jdbc:sqlserver:";
    private static final String PREFIX = SCHEME + "//";
    private static final Pattern URL = Pattern.compile(
            PREFIX + "(?<server>[^;:@/?=&,\\s]*+(?::\\d{1,5})?)\\s*+(?<properties>;.*+)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    /** Braces let a value hold a semicolon. Inside them, a closing brace is doubled. */
    private static final Pattern PROPERTY =
            Pattern.compile(";\\s*+(?<name>[^;=]*+)=\\s*+(?:\\{(?<braced>(?:[^}]|}})*+)}\\s*+|(?<bare>[^;]*+))");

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
        addSecretsIn(properties);
        secrets.removeIf(String::isEmpty);
    }

    /** Wherever a secret's name stands, since a mistyped separator leaves it inside a value, as in "user=sa,password=x". */
    private void addSecretsIn(String text) {
        for (Matcher name = UrlProperty.SECRET_WORD.matcher(text); name.find(); ) {
            Matcher property = PROPERTY.matcher(";" + text.substring(name.start()));
            if (property.lookingAt()) {
                UrlProperty found = parsed(property);
                if (found.isSecret()) {
                    secrets.add(found.value());
                }
            }
        }
    }

    /** Whether a URL is meant for SQL Server's driver, however it goes on. */
    public static boolean hasScheme(String url) {
        return url.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    }

    /** Whether a URL is right up to the server's name. */
    public static boolean hasPrefix(String url) {
        return url.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    /** In the order in which they are written. */
    public static List<UrlProperty> properties(String url) {
        List<UrlProperty> found = new ArrayList<>();
        for (Matcher property = PROPERTY.matcher(url); property.find(); ) {
            found.add(parsed(property));
        }
        return found;
    }

    private static UrlProperty parsed(Matcher property) {
        String braced = property.group("braced");
        String value = braced == null ? property.group("bare").strip() : braced.replace("}}", "}");
        return new UrlProperty(property.group("name").strip(), value, property.start(), property.end());
    }

    /** A property's value. As in the driver, the last of two counts. */
    public static Optional<String> property(String url, String name) {
        return properties(url).stream()
                .filter(property -> property.name().equalsIgnoreCase(name))
                .map(UrlProperty::value)
                .reduce((earlier, later) -> later);
    }

    /** The URL for the driver, which takes the last of two values: the URL's own win over these. */
    public String withDefaults(String defaults) {
        return PREFIX + server + defaults + properties;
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
