package dev.hindsight.expression;

import org.jspecify.annotations.Nullable;

/**
 * A column as the mapping spells it, without brackets.
 *
 * @param join null for a column of the mapping's source
 */
public record ColumnName(@Nullable String join, String column) {
    /** With brackets only where they are needed. */
    @Override
    public String toString() {
        return (join == null ? "" : readable(join) + ".") + readable(column);
    }

    private static String readable(String name) {
        return Tokens.isPlainName(name) ? name : bracketed(name);
    }

    static String bracketed(String name) {
        return "[" + name.replace("]", "]]") + "]";
    }
}
