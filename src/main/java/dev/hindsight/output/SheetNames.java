package dev.hindsight.output;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Names for one workbook's sheets. Excel calls a file damaged if a single one breaks its rules. */
final class SheetNames {
    private static final int MAX_LENGTH = 31;
    private static final Pattern FORBIDDEN = Pattern.compile("[\\[\\]:*?/\\\\\\p{C}\\p{Zl}\\p{Zp}]");
    private static final Pattern EDGES = Pattern.compile("^[' ]+|[' ]+$");

    /** Excel would decode it, and the proper escape may not fit. */
    private static final Pattern LIKE_AN_ESCAPE = Pattern.compile("_(?=[xX]\\p{XDigit}{1,4}_)");

    private final Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    SheetNames() {
        // Excel keeps it for tracked changes.
        taken.add("History");
    }

    /** The legal and unused name that is nearest to the wanted one. */
    String claim(String wanted) {
        String legal = FORBIDDEN.matcher(wanted).replaceAll("_");
        legal = LIKE_AN_ESCAPE.matcher(legal).replaceAll("-");
        // The library does not double an apostrophe where it quotes the name for the filter's range.
        legal = EDGES.matcher(legal).replaceAll("").replace('\'', '’');
        if (legal.isBlank()) {
            legal = "Sheet";
        }
        String name = cut(legal, MAX_LENGTH);
        for (int number = 2; !taken.add(name); number++) {
            String suffix = " (" + number + ")";
            name = cut(legal, MAX_LENGTH - suffix.length()) + suffix;
        }
        return name;
    }

    private static String cut(String name, int length) {
        if (name.length() <= length) {
            return name;
        }
        return name.substring(0, Character.isHighSurrogate(name.charAt(length - 1)) ? length - 1 : length);
    }
}
