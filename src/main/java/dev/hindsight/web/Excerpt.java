package dev.hindsight.web;

import dev.hindsight.output.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a text that a page shows. Of a long one, those are a marked stretch and a little on either side.
 *
 * <pre>
 * 5,000 x, then "10 kg", beside the same with "12 kg":   [4,961 characters] xxxxxxxx1 «0» kg
 * </pre>
 */
final class Excerpt {
    /** Up to so many characters, a text is shown whole. */
    static final int LONGEST = 240;

    private static final int CONTEXT = 40;
    private static final int END_OF_A_STRETCH = 60;

    private final String text;
    private final List<Piece> pieces = new ArrayList<>();

    /** @param style null for the text's own characters, "marked" for those that matter, "sign" and "fold" for stand-ins */
    record Piece(String text, @Nullable String style) {}

    private Excerpt(String text) {
        this.text = text;
    }

    static List<Piece> whole(String text) {
        return new Excerpt(text).show(0, text.length(), null).pieces;
    }

    static List<Piece> start(String text) {
        return new Excerpt(text).show(0, LONGEST / 2, null).fold(LONGEST / 2, text.length(), "").pieces;
    }

    /** From its first difference to its last. */
    static List<Piece> differing(String text, String other) {
        int shorter = Math.min(text.length(), other.length());
        int first = 0;
        while (first < shorter && text.charAt(first) == other.charAt(first)) {
            first++;
        }
        int sameEnd = 0;
        while (sameEnd < shorter - first
                && text.charAt(text.length() - 1 - sameEnd) == other.charAt(other.length() - 1 - sameEnd)) {
            sameEnd++;
        }
        return around(text, first, text.length() - sameEnd, ", which may differ too");
    }

    static List<Piece> holding(String text, String sought) {
        Matcher found = Pattern.compile(sought, Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                .matcher(text);
        return found.find() ? around(text, found.start(), found.end(), "") : start(text);
    }

    private static List<Piece> around(String text, int from, int to, String ofItsMiddle) {
        Excerpt excerpt = new Excerpt(text).fold(0, from - CONTEXT, "").show(from - CONTEXT, from, null);
        if (to - from <= 3 * END_OF_A_STRETCH) {
            excerpt.show(from, to, "marked");
        } else {
            excerpt.show(from, from + END_OF_A_STRETCH, "marked")
                    .fold(from + END_OF_A_STRETCH, to - END_OF_A_STRETCH, ofItsMiddle)
                    .show(to - END_OF_A_STRETCH, to, "marked");
        }
        return excerpt.show(to, to + CONTEXT, null).fold(to + CONTEXT, text.length(), "").pieces;
    }

    /** A character that would not show gets a sign, which no text can imitate. */
    private Excerpt show(int from, int to, @Nullable String style) {
        StringBuilder plain = new StringBuilder();
        text.substring(place(from), place(to)).codePoints().forEach(c -> {
            if (Text.isHidden(c)) {
                add(plain, style);
                pieces.add(new Piece(signOf(c), style == null ? "sign" : "sign " + style));
            } else {
                plain.appendCodePoint(c);
            }
        });
        add(plain, style);
        return this;
    }

    private void add(StringBuilder plain, @Nullable String style) {
        if (!plain.isEmpty()) {
            pieces.add(new Piece(plain.toString(), style));
            plain.setLength(0);
        }
    }

    private static String signOf(int c) {
        return switch (c) {
            case '\n' -> "line break";
            case '\r' -> "return";
            case '\t' -> "tab";
            default -> String.format(Locale.ROOT, "U+%04X", c);
        };
    }

    private Excerpt fold(int from, int to, String remark) {
        if (place(from) < place(to)) {
            pieces.add(new Piece(
                    "… " + Text.count(text.codePointCount(place(from), place(to)), "character") + remark + " …",
                    "fold"));
        }
        return this;
    }

    /** Within the text, and not inside a character. */
    private int place(int wanted) {
        int at = Math.max(0, Math.min(wanted, text.length()));
        return at > 0 && at < text.length() && Character.isSurrogatePair(text.charAt(at - 1), text.charAt(at))
                ? at - 1
                : at;
    }
}
