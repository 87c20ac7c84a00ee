package dev.hindsight.cdc;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Pattern;

/** How source names become warehouse names. */
public final class WarehouseNames {
    private static final Pattern WORD_START = Pattern.compile("(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
    private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");

    private WarehouseNames() {}

    /** Lower snake case: {@code CustomerID} becomes {@code customer_id}. No result starts with or doubles "_". */
    public static String snakeCase(String name) {
        String words = SEPARATORS.matcher(WORD_START.matcher(name).replaceAll(" ")).replaceAll(" ").strip();
        return words.isEmpty() ? "column" : words.replace(' ', '_').toLowerCase(Locale.ROOT);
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
