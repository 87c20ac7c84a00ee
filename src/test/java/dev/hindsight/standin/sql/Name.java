package dev.hindsight.standin.sql;

import java.util.List;

/** A two-part name. Letter case counts, as it does under a case-sensitive collation. */
public record Name(String schema, String object) {
    /** Reads {@code dbo.customer} or {@code [odd schema].[odd]]name]}. */
    public static Name parse(String text) {
        List<Token> tokens = Token.parse(text);
        if (tokens.size() != 3 || !tokens.get(1).is(".")) {
            throw new IllegalArgumentException("Expected schema.object, but got " + text);
        }
        return new Name(tokens.get(0).text(), tokens.get(2).text());
    }

    public static String quote(String identifier) {
        return "[" + identifier.replace("]", "]]") + "]";
    }

    public String quoted() {
        return quote(schema) + "." + quote(object);
    }

    @Override
    public String toString() {
        return schema + "." + object;
    }
}
