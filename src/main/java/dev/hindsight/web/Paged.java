package dev.hindsight.web;

import dev.hindsight.audit.Answer;
import dev.hindsight.output.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of an answer that an address asks for, and the way to the parts beside it. */
record Paged<T>(List<T> items, long skipped, @Nullable Address previous, @Nullable Address next) {
    static final int SIZE = 50;

    static <T> Paged<T> of(Answer<T> answer, Visit visit) {
        long number = visit.asks("page") ? visit.parsed("page", Paged::number) : 1;
        long skipped = (number - 1) * SIZE;
        Answer.Page<T> page = answer.page(skipped, SIZE);
        return new Paged<>(
                page.items(),
                skipped,
                number == 1
                        ? null
                        : visit.address()
                                .with("page", String.valueOf(page.items().isEmpty() ? 1 : number - 1)),
                page.more() ? visit.address().with("page", String.valueOf(number + 1)) : null);
    }

    private static long number(String text) {
        if (!text.matches("[1-9]\\d{0,5}")) {
            throw new IllegalArgumentException("pages are numbered from 1 to 999999");
        }
        return Long.parseLong(text);
    }

    boolean split() {
        return previous != null || next != null;
    }

    /** As in {@code 3 rows} or {@code Rows 51 to 100}. */
    String count(String noun) {
        if (!split()) {
            return items.isEmpty() ? "No " + noun + "s" : Text.count(items.size(), noun);
        }
        return items.isEmpty()
                ? "This page is past the last " + noun
                : Words.capitalised(noun) + "s " + Words.number(skipped + 1) + " to "
                        + Words.number(skipped + items.size());
    }
}
