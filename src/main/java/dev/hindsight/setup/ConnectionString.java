package dev.hindsight.setup;

import dev.hindsight.config.SqlServerUrl;
import dev.hindsight.config.UrlProperty;
import dev.hindsight.report.Failure;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JDBC URL as it was typed, with its password taken out. One written as {@code ${NAME}} is no secret, and stays. */
record ConnectionString(String url, @Nullable String password) {
    /** Other drivers take properties as a web address does. */
    private static final Pattern PARAMETER = Pattern.compile("(?<=[?&])([^&=]*+)=([^&]*+)&?");

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{[A-Za-z_]\\w*+}");
    private static final Pattern LOGIN_BEFORE_HOST = Pattern.compile("//[^/;?]*@");

    /** {@code place} names the argument in a message, which never repeats the URL. */
    static ConnectionString of(String typed, String place) {
        String url = typed.strip();
        if (LOGIN_BEFORE_HOST.matcher(url).find()) {
            throw Failure.badInput(place
                    + ": a JDBC URL has no login before its host. Give user and password as properties after it.");
        }
        boolean sqlServer = SqlServerUrl.hasScheme(url);
        StringBuilder kept = new StringBuilder();
        int copiedUpTo = 0;
        String password = null;
        for (UrlProperty property : sqlServer ? SqlServerUrl.properties(url) : parameters(url)) {
            String name = property.name();
            String value = property.value();
            if (!property.isSecret()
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
            kept.append(url, copiedUpTo, property.start());
            copiedUpTo = property.end();
        }
        kept.append(url.substring(copiedUpTo));
        return new ConnectionString(kept.toString().replaceFirst("[?&]$", ""), password);
    }

    private static List<UrlProperty> parameters(String url) {
        return PARAMETER
                .matcher(url)
                .results()
                .map(found ->
                        new UrlProperty(found.group(1).strip(), found.group(2).strip(), found.start(), found.end()))
                .toList();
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
