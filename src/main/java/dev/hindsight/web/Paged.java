package dev.hindsight.web;

import dev.hindsight.audit.Answer;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The part of an answer that an address asks for, the moments that it used, and the ways to its other parts and to all of it.
 *
 * @param count as in {@code 3 rows} or {@code Rows 51 to 100 of 120}
 * @param steps empty if it has but one page
 */
record Paged<T>(List<T> items, String count, String range, boolean last, List<Step> steps, List<Link> downloads) {
    static final int SIZE = 50;

    /** @param href null where it would lead nowhere else */
    record Step(String label, String rel, @Nullable Address href) {}

    static <T> Paged<T> of(Answer<T> answer, Visit visit, String noun) {
        return of(answer, visit, noun, visit.address());
    }

    /** @param files where the whole answer is */
    static <T> Paged<T> of(Answer<T> answer, Visit visit, String noun, Address files) {
        long number = visit.asks(Address.PAGE) ? visit.number(Address.PAGE) : 1;
        long skipped = (number - 1) * SIZE;
        Answer.Page<T> page = answer.page(skipped, SIZE);
        long pages = Math.max(1, (page.total() + SIZE - 1) / SIZE);
        LongFunction<@Nullable Address> to = other -> other == number || other < 1 || other > pages
                ? null
                : visit.address().with(Address.PAGE, String.valueOf(other));
        List<Step> steps = pages == 1 && number == 1
                ? List.of()
                : List.of(
                        new Step("First", "first", to.apply(1)),
                        new Step("Previous", "prev", to.apply(Math.min(number - 1, pages))),
                        new Step("Next", "next", to.apply(number + 1)),
                        new Step("Last", "last", to.apply(pages)));
        String count = steps.isEmpty()
                ? Words.count(page.total(), noun)
                : page.items().isEmpty()
                        ? "This page is past the last " + noun + ", of " + Words.number(page.total())
                        : Words.capitalised(noun) + "s " + Words.number(skipped + 1) + " to "
                                + Words.number(skipped + page.items().size()) + " of " + Words.number(page.total());
        return new Paged<>(
                page.items(), count, answer.asked().range(), number >= pages, steps, Download.links(answer, files));
    }

    boolean split() {
        return !steps.isEmpty();
    }
}
