package dev.hindsight.setup;

import java.util.Collection;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes text into YAML so that it is read back as that text, and stays on one line. */
final class Yaml {
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)\\z)[\\p{L}_][\\p{L}\\p{N}_./-]*+");

    private Yaml() {}

    static String text(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        if (text.codePoints().allMatch(Yaml::isVisible)) {
            return "'" + text.replace("'", "''") + "'";
        }
        return text.codePoints()
                .mapToObj(point -> isVisible(point) && point != '"' && point != '\\'
                        ? Character.toString(point)
                        : String.format(Locale.ROOT, "\\U%08X", point))
                .collect(Collectors.joining("", "\"", "\""));
    }

    static String list(Collection<String> texts) {
        return texts.stream().map(Yaml::text).collect(Collectors.joining(", ", "[", "]"));
    }

    private static boolean isVisible(int point) {
        return switch (Character.getType(point)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.UNASSIGNED,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> point == ' ' || !Character.isSpaceChar(point);
        };
    }
}
