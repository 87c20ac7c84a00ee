package dev.hindsight.config;

import java.util.regex.Pattern;

/** A {@code name=value} in a JDBC URL. Cutting out the text from {@code start} to {@code end} removes it. */
public record UrlProperty(String name, String value, int start, int end) {
    static final Pattern SECRET_WORD = Pattern.compile("(?i:password|pwd|secret|token)");

    private static final Pattern SECRET_NAME = Pattern.compile("(?s).*" + SECRET_WORD.pattern());

    public boolean isSecret() {
        return SECRET_NAME.matcher(name).matches();
    }

    /** Without the value, which may be a password. */
    @Override
    public String toString() {
        return name;
    }
}
