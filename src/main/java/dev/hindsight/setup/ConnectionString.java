package dev.hindsight.setup;

import dev.hindsight.report.Failure;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JDBC URL as it was typed, with its password taken out. One written as {@code ${NAME}} is no secret, and stays. */
record ConnectionString(String url, @Nullable String password) {
    /** SQL Server's {@code ;name=value}, where braces guard a value. */
    private static final Pattern PROPERTY =
            Pattern.compile(";\\s*+(?<name>[^;=]*+)=\\s*+(?:\\{(?<braced>(?:[^}]|}})*+)}\\s*+|(?<bare>[^;]*+))");

    private static final Pattern PARAMETER = Pattern.compile("(?<=[?&])(?<name>[^&=]*+)=(?<bare>[^&]*+)&?");
    private static final Pattern SECRET_NAME = Pattern.compile("(?i).*(?:password|pwd|secret|token)");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{[A-Za-z_]\\w*+}");
    private static final Pattern LOGIN_BEFORE_HOST = Pattern.compile("//[^/;?]*@");

    /** {@code place} names the argument in a message, which never repeats the URL. */
    static ConnectionString of(String typed, String place) {
        String url = typed.strip();
        if (LOGIN_BEFORE_HOST.matcher(url).find()) {
            throw Failure.badInput(place
                    + ": a JDBC URL has no login before its host. Give user and password as properties after it.");
        }
        boolean sqlServer = url.regionMatches(true, 0, "jdbc:sqlserver:", 0, "jdbc:sqlserver:".length());
        Matcher property = (sqlServer ? PROPERTY : PARAMETER).matcher(url);
        StringBuilder kept = new StringBuilder();
        String password = null;
        while (property.find()) {
            String name = property.group("name").strip();
            String value = valueOf(property);
            if (!SECRET_NAME.matcher(name).matches()
                    || value.isEmpty()
                    || VARIABLE.matcher(value).matches()) {
                continue;
            }
            if (!name.equalsIgnoreCase("password")) {
                throw Failure.badInput(place + ": " + name
                        + " is a secret, and would be written to the configuration. Put it in an environment"
                        + " variable, and write " + name
                        + "=${NAME} in the URL, in single quotes so that the shell leaves it.");
            }
            password = sqlServer ? value : decoded(value, place);
            property.appendReplacement(kept, "");
        }
        return new ConnectionString(property.appendTail(kept).toString().replaceFirst("[?&]$", ""), password);
    }

    /** A property of a SQL Server URL. As in the driver, the last of two counts. */
    static Optional<String> property(String url, String name) {
        Matcher property = PROPERTY.matcher(url);
        String value = null;
        while (property.find()) {
            value = property.group("name").strip().equalsIgnoreCase(name) ? valueOf(property) : value;
        }
        return Optional.ofNullable(value);
    }

    private static String valueOf(Matcher property) {
        return property.group("bare") == null
                ? property.group("braced").replace("}}", "}")
                : property.group("bare").strip();
    }

    private static String decoded(String value, String place) {
        try {
            return URLDecoder.decode(value, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException quotesThePassword) {
            throw Failure.badInput(place + ": the password has a % that starts no escape. Write it as %25.");
        }
    }

    @Override
    public String toString() {
        return "a connection string";
    }
}
