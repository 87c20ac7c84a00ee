package dev.hindsight.erase;

import dev.hindsight.report.Failure;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An erasure's reason is kept for good, so it must not repeat a value that is erased. */
final class Reason {
    /** Shorter text turns up in a reason by chance. */
    private static final int SHORTEST_TELLING_TEXT = 3;

    private final String text;
    private final String folded;

    Reason(String text) {
        this.text = text;
        folded = fold(text);
    }

    /** Fails if the reason has the value as whole words. */
    void refuse(String column, @Nullable Object value) {
        String words = value instanceof String given ? given.strip() : "";
        // The plain search spares millions of values a pattern each.
        if (words.length() >= SHORTEST_TELLING_TEXT
                && words.length() <= text.length()
                && folded.contains(fold(words))
                && Pattern.compile("(?iuU)(?<!\\w)" + Pattern.quote(words) + "(?!\\w)")
                        .matcher(text)
                        .find()) {
            throw Failure.badInput("--reason repeats a value of " + column
                    + ", and the reason is kept for good. Word it without, as with the number of the request.");
        }
    }

    /** Letter by letter, as the pattern compares. */
    private static String fold(String text) {
        StringBuilder folded = new StringBuilder();
        text.codePoints()
                .forEach(letter -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(letter))));
        return folded.toString();
    }
}
