package dev.hindsight.warehouse;

import java.util.HexFormat;

/**
 * The reversible escape for text that UTF-8 engines cannot hold. NUL, a lone surrogate and U+FFFF itself are stored as
 * U+FFFF and four hex digits. All other text is stored as it is.
 */
public final class StoredText {
    private static final char MARK = 0xFFFF;
    private static final int DIGITS = 4;
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private StoredText() {}

    public static String escape(String text) {
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit == 0 || unit >= Character.MIN_SURROGATE) {
                return escapeCodePoints(text);
            }
        }
        return text;
    }

    private static String escapeCodePoints(String text) {
        StringBuilder stored = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            if (point == 0 || point == MARK || Character.getType(point) == Character.SURROGATE) {
                stored.append(MARK).append(HEX.toHexDigits((char) point));
            } else {
                stored.appendCodePoint(point);
            }
        });
        return stored.toString();
    }

    public static String unescape(String stored) {
        if (stored.indexOf(MARK) < 0) {
            return stored;
        }
        StringBuilder text = new StringBuilder(stored.length());
        int at = 0;
        while (at < stored.length()) {
            char unit = stored.charAt(at++);
            // A mark without its digits was not written by us, and is shown as it is.
            if (unit == MARK && hasDigits(stored, at)) {
                unit = (char) HexFormat.fromHexDigits(stored, at, at + DIGITS);
                at += DIGITS;
            }
            text.append(unit);
        }
        return text.toString();
    }

    private static boolean hasDigits(String stored, int from) {
        return from + DIGITS <= stored.length()
                && stored.substring(from, from + DIGITS).chars().allMatch(HexFormat::isHexDigit);
    }
}
