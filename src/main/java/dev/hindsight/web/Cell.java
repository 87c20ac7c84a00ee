package dev.hindsight.web;

import dev.hindsight.audit.Row;
import dev.hindsight.output.Text;
import org.jspecify.annotations.Nullable;

/**
 * A value on a page.
 *
 * @param blank whether the text stands for the lack of a value, and so must not look like one
 * @param rest says how much was cut off
 */
record Cell(String text, boolean blank, boolean erased, @Nullable String rest, @Nullable Address href) {
    private static final int LONGEST = 4000;

    static Cell of(@Nullable Object value) {
        if (value == null || value instanceof Row.Blank || value.equals("")) {
            String text = value == null ? "NULL" : value.equals("") ? "(empty)" : value.toString();
            return new Cell(text, true, value == Row.Blank.ERASED, null, null);
        }
        String text = Text.of(value);
        int length = text.codePointCount(0, text.length());
        if (length <= LONGEST) {
            return new Cell(Text.readable(text), false, false, null, null);
        }
        String start = Text.neutralised(text.substring(0, text.offsetByCodePoints(0, LONGEST)));
        return new Cell(start, false, false, "… and " + Text.count(length - LONGEST, "more character"), null);
    }

    Cell linkedTo(Address address) {
        return new Cell(text, blank, erased, rest, address);
    }
}
