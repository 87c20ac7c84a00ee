package dev.hindsight.web;

import static java.util.Objects.requireNonNull;

import dev.hindsight.audit.Row;
import dev.hindsight.output.Text;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A value on a page. A long one is folded, so that what matters in it shows.
 *
 * @param blank whether the text stands for the lack of a value, and so must not look like one
 * @param whole leads to all of a folded value
 */
record Cell(List<Excerpt.Piece> pieces, boolean blank, boolean erased, @Nullable Link whole, @Nullable Address href) {
    static Cell of(@Nullable Object value, Visit visit) {
        return of(value, visit, Excerpt::start);
    }

    /** One side of a change. */
    static Cell beside(@Nullable Object value, @Nullable Object other, Visit visit) {
        return isBlank(other)
                ? of(value, visit)
                : of(value, visit, text -> Excerpt.differing(text, Text.of(requireNonNull(other))));
    }

    /** A value that a search has found. */
    static Cell holding(Object value, String sought, Visit visit) {
        return of(value, visit, text -> Excerpt.holding(text, sought));
    }

    /** Words of the page's own. */
    static Cell saying(String words) {
        return new Cell(Excerpt.whole(words), false, false, null, null);
    }

    private static Cell of(@Nullable Object value, Visit visit, Function<String, List<Excerpt.Piece>> fold) {
        if (isBlank(value)) {
            String text = value == null ? "NULL" : value.equals("") ? "(empty)" : value.toString();
            return new Cell(Excerpt.whole(text), true, value == Row.Blank.ERASED, null, null);
        }
        String text = Text.of(requireNonNull(value));
        if (text.length() <= Excerpt.LONGEST) {
            return saying(Text.isUnclearWithoutQuotes(text) ? '"' + text + '"' : text);
        }
        Link whole =
                new Link("All " + Text.count(text.codePointCount(0, text.length()), "character"), visit.offer(text));
        return new Cell(fold.apply(text), false, false, whole, null);
    }

    private static boolean isBlank(@Nullable Object value) {
        return value == null || value instanceof Row.Blank || value.equals("");
    }

    Cell linkedTo(Address address) {
        return new Cell(pieces, blank, erased, whole, address);
    }
}
