package dev.hindsight.audit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Items that are read from the warehouse, in bounded memory, each time they are asked for. */
public final class Answer<T> {
    private final List<String> columns;
    private final Consumer<Consumer<T>> source;

    /** Some of an answer's items, and whether more follow. */
    public record Page<T>(List<T> items, boolean more) {}

    private static final class PageFull extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    Answer(List<String> columns, Consumer<Consumer<T>> source) {
        this.columns = columns;
        this.source = source;
    }

    /** The source columns that each row has; empty where the rows are of several tables. */
    public List<String> columns() {
        return columns;
    }

    /** The action must not use the warehouse. */
    public void forEach(Consumer<T> action) {
        source.accept(action);
    }

    /** Reads no further than the page's end. */
    public Page<T> page(long skipped, int size) {
        List<T> items = new ArrayList<>();
        long[] seen = {0};
        try {
            forEach(item -> {
                if (seen[0]++ < skipped) {
                    return;
                }
                if (items.size() == size) {
                    throw new PageFull();
                }
                items.add(item);
            });
            return new Page<>(items, false);
        } catch (PageFull full) {
            return new Page<>(items, true);
        }
    }
}
