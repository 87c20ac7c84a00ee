package dev.hindsight.output;

import java.util.HexFormat;
import org.dhatim.fastexcel.RichText;
import org.dhatim.fastexcel.Worksheet;

/** Puts text in a cell exactly. Left to itself, the library drops the characters that XML forbids. */
final class SheetText {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private SheetText() {}

    /** Inline, since a table of shared strings would stay in memory to the end. */
    static void write(Worksheet sheet, int row, int column, String text) {
        String escaped = escaped(text);
        if (hasFragileSpace(escaped)) {
            // Only rich text is marked xml:space="preserve". A run with no font of its own has the cell's.
            sheet.inlineString(
                    row, column, RichText.builder().run(escaped).end().build());
        } else {
            sheet.inlineString(row, column, escaped);
        }
    }

    private static boolean hasFragileSpace(String text) {
        return text.strip().length() < text.length()
                || text.contains("  ")
                || text.indexOf('\n') >= 0
                || text.indexOf('\t') >= 0;
    }

    private static String escaped(String text) {
        StringBuilder escaped = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < text.length(); i++) {
            if (isForbidden(text, i) || looksLikeAnEscape(text, i)) {
                escaped.append(text, copied, i)
                        .append("_x")
                        .append(HEX.toHexDigits(text.charAt(i)))
                        .append('_');
                copied = i + 1;
            }
        }
        return copied == 0 ? text : escaped.append(text, copied, text.length()).toString();
    }

    private static boolean isForbidden(String text, int at) {
        char c = text.charAt(at);
        if (Character.isHighSurrogate(c)) {
            return at + 1 == text.length() || !Character.isLowSurrogate(text.charAt(at + 1));
        } else if (Character.isLowSurrogate(c)) {
            return at == 0 || !Character.isHighSurrogate(text.charAt(at - 1));
        }
        return (c < ' ' && c != '\t' && c != '\n') || c >= 0xFFFE;
    }

    /** LibreOffice also decodes fewer than four digits, and a real escape that follows supplies the closing mark. */
    private static boolean looksLikeAnEscape(String text, int at) {
        if (text.charAt(at) != '_' || !text.regionMatches(true, at + 1, "x", 0, 1)) {
            return false;
        }
        int start = at + 2;
        int end = start;
        while (end < text.length() && end < start + 4 && HexFormat.isHexDigit(text.charAt(end))) {
            end++;
        }
        return end > start && end < text.length() && (text.charAt(end) == '_' || isForbidden(text, end));
    }
}
