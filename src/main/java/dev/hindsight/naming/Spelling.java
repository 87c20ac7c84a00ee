package dev.hindsight.naming;

import java.util.Locale;
import java.util.regex.Pattern;

/** How a dimension spells its own name and those of its columns. A refusal is an {@link IllegalArgumentException}. */
public enum Spelling {
    SNAKE_CASE,
    /** As the mapping or the source has them. */
    EXACT;

    private static final String LONGEST_VIEW_SUFFIX = "_current";
    private static final Pattern BRACKETED = Pattern.compile("^\\[(.*)]$");
    private static final Pattern OUR_OWN = Pattern.compile("(?is)(hindsight|archive)_.*");

    public static Spelling parse(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "snake_case" -> SNAKE_CASE;
            case "exact" -> EXACT;
            default -> throw new IllegalArgumentException("write exact or snake_case");
        };
    }

    /** A dimension's name, with a dot after its schema if it has one. */
    public String table(String typed) {
        if (this == SNAKE_CASE && typed.contains(".")) {
            throw new IllegalArgumentException(
                    "a dimension lives in the warehouse's own schema. Write its name with no dot, or add names: exact");
        }
        String[] parts = this == EXACT ? typed.split("\\.", -1) : new String[] {WarehouseNames.snakeCase(typed)};
        if (parts.length > 2) {
            throw new IllegalArgumentException("write NAME or SCHEMA.NAME, with no other dot");
        }
        for (int i = 0; i < parts.length; i++) {
            parts[i] = part(parts[i], i == parts.length - 1 ? LONGEST_VIEW_SUFFIX : "");
        }
        if (OUR_OWN.matcher(parts[parts.length - 1]).matches()) {
            throw new IllegalArgumentException(
                    "names that start with hindsight_ or archive_ are Hindsight's own. Choose another, such as dim_customer");
        }
        return String.join(".", parts);
    }

    /** The warehouse's own schema, which always keeps its spelling. */
    public static String schema(String typed) {
        if (typed.contains(".")) {
            throw new IllegalArgumentException(
                    "write the schema's name alone, with no dot. The URL names the database");
        }
        return part(typed, "");
    }

    private static String part(String typed, String suffix) {
        String name = BRACKETED.matcher(typed.strip()).replaceFirst("$1");
        requirePrintable(name);
        requireRoom(name, suffix);
        return name;
    }

    /** The name of a dimension's column, which may still be one that {@link #requireUsable} refuses. */
    public String column(String typed) {
        return this == EXACT ? typed : WarehouseNames.column(typed);
    }

    public static boolean isUsable(String column) {
        try {
            return requireUsable(column).equals(column);
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    /** Returns a column's name, if every engine can hold it. */
    public static String requireUsable(String column) {
        requirePrintable(column);
        requireRoom(column, "");
        if (column.startsWith("_") || WarehouseNames.isReserved(column)) {
            throw new IllegalArgumentException("the name " + column + " is kept for an internal column");
        }
        return column;
    }

    private static void requirePrintable(String name) {
        if (name.isEmpty() || !name.equals(name.strip()) || name.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    "a name cannot be empty, start or end with a space, or hold a control character");
        }
    }

    private static void requireRoom(String name, String suffix) {
        int room = WarehouseNames.MOST_BYTES - suffix.length();
        if (!WarehouseNames.shortened(name, room).equals(name)) {
            throw new IllegalArgumentException("the name is too long: "
                    + (suffix.isEmpty() ? "" : "with " + suffix + ", for its view, ") + "it must fit "
                    + WarehouseNames.MOST_BYTES + " bytes. Shorten it to " + room);
        }
    }
}
