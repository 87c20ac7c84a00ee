package dev.hindsight.audit;

import java.util.List;
import java.util.function.Consumer;

/** What an answer is read from. */
interface Items<T> {
    /** Gives a slice of the items, in order, and returns how many there are in all. */
    long read(Slice slice, Consumer<T> action);

    /** Items that can only be counted by reading them. */
    static <T> Items<T> streamed(Consumer<Consumer<T>> all) {
        return (slice, action) -> {
            long[] seen = {0};
            all.accept(item -> {
                if (slice.includes(seen[0]++)) {
                    action.accept(item);
                }
            });
            return seen[0];
        };
    }

    /** The items of each in turn. */
    static <T> Items<T> inTurn(List<? extends Items<T>> parts) {
        return (slice, action) -> {
            long total = 0;
            for (Items<T> part : parts) {
                total += part.read(slice.after(total), action);
            }
            return total;
        };
    }
}
