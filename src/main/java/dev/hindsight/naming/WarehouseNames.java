package dev.hindsight.naming;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** How source names become warehouse names. */
public final class WarehouseNames {
    private static final Pattern WORD_START =
            Pattern.compile("(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
    private static final Pattern ALREADY_SNAKE = Pattern.compile("[a-z0-9]++(?:_[a-z0-9]++)*+");
    private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");

    /** PostgreSQL keeps these for columns of its own, quoted or not. Names are the same on every engine. */
    private static final Map<String, String> RESERVED = Map.of(
            "xmin",
            "x_min",
            "xmax",
            "x_max",
            "cmin",
            "c_min",
            "cmax",
            "c_max",
            "ctid",
            "ct_id",
            "tableoid",
            "table_oid");

    /** PostgreSQL's limit, which every engine keeps to so that they agree. */
    public static final int MOST_BYTES = 63;

    /** Leaves room for a number, and for a suffix such as {@code __100ns}. */
    private static final int STEM_BYTES = 50;

    private WarehouseNames() {}

    /** The name of a dimension's column. */
    public static String column(String sourceName) {
        return shortened(snakeCase(sourceName), MOST_BYTES);
    }

    /** The name for a source column whose usual one a dimension has for a column of its own, such as {@code valid_from}. */
    public static String besideOwn(String sourceName) {
        return column("source " + snakeCase(sourceName));
    }

    /** A name for a dimension's column: the wanted one if it is free, or else that with a number, cut so that the number fits. */
    public static String freeColumn(String wanted, Predicate<String> taken) {
        String usual = column(wanted);
        String name = usual;
        for (int n = 2; taken.test(name) || name.endsWith("_"); n++) {
            String suffix = "_" + n;
            name = shortened(usual, MOST_BYTES - suffix.length()).replaceFirst("_$", "") + suffix;
        }
        return name;
    }

    /** The name of an archive table or column: the first of {@code stem}, {@code stem_2} and so on that is free. */
    public static String unused(String sourceName, Predicate<String> taken) {
        String stem = shortened(snakeCase(sourceName), STEM_BYTES);
        String name = stem;
        for (int n = 2; taken.test(name); n++) {
            name = stem + "_" + n;
        }
        return name;
    }

    /** Lower snake case: {@code CustomerID} becomes {@code customer_id}. No result starts with or doubles "_". */
    public static String snakeCase(String name) {
        String words = ALREADY_SNAKE.matcher(name).matches()
                ? name
                : SEPARATORS
                        .matcher(WORD_START.matcher(name).replaceAll(" "))
                        .replaceAll(" ")
                        .strip();
        String snake = words.isEmpty() ? "column" : words.replace(' ', '_').toLowerCase(Locale.ROOT);
        return RESERVED.getOrDefault(snake, snake);
    }

    static boolean isReserved(String column) {
        return RESERVED.containsKey(column);
    }

    /** The longest start of a name that fits so many UTF-8 bytes. */
    public static String shortened(String name, int bytes) {
        String start = name;
        while (start.getBytes(StandardCharsets.UTF_8).length > bytes) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start;
    }
}
