package dev.hindsight.cdc;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A source table's name, spelled as it was given. */
public record TableName(String schema, String table) {
    /** Takes those for the same that {@link #matches} does. */
    public static final Comparator<TableName> IN_ANY_CASE = Comparator.comparing(
                    TableName::table, String.CASE_INSENSITIVE_ORDER)
            .thenComparing(TableName::schema, String.CASE_INSENSITIVE_ORDER);

    private static final String PART = "(\\[(?:[^\\]]|\\]\\])++\\]|\"(?:[^\"]|\"\")++\"|[^.\\[\"][^.]*+)";
    private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);
    private static final int LONGEST = 600;

    /** Reads {@code schema.table}, with brackets or quotes where a part has a dot. The schema defaults to dbo. */
    public static TableName parse(String text) {
        Matcher name = NAME.matcher(text.strip());
        if (text.length() > LONGEST || !name.matches()) {
            throw new IllegalArgumentException("not a table name: write schema.table, as in dbo.customer");
        }
        return new TableName(name.group(1) == null ? "dbo" : unquoted(name.group(1)), unquoted(name.group(2)));
    }

    private static String unquoted(String part) {
        if (part.startsWith("[")) {
            return part.substring(1, part.length() - 1).replace("]]", "]");
        }
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }

    private static String quotedIfNeeded(String part) {
        boolean plain = !part.contains(".") && !part.startsWith("[") && !part.startsWith("\"");
        return plain && part.equals(part.strip()) ? part : "[" + part.replace("]", "]]") + "]";
    }

    /** Whether both name one table, in any letter case. */
    public boolean matches(TableName other) {
        return table.equalsIgnoreCase(other.table) && schema.equalsIgnoreCase(other.schema);
    }

    @Override
    public String toString() {
        return quotedIfNeeded(schema) + "." + quotedIfNeeded(table);
    }
}
