package dev.hindsight.audit;

import dev.hindsight.cdc.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Items that are read from the warehouse, in bounded memory, each time they are asked for. */
public final class Answer<T> {
    private final List<String> columns;
    private final List<SqlType> types;
    private final Consumer<Consumer<T>> source;

    /** Some of an answer's items, and whether more follow. */
    public record Page<T>(List<T> items, boolean more) {}

    private static final class PageFull extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** @param projection null where the rows are of several tables */
    Answer(@Nullable Projection projection, Consumer<Consumer<T>> source) {
        columns = projection == null ? List.of() : projection.columns();
        types = projection == null ? List.of() : projection.types();
        this.source = source;
    }

    /** The source columns that each row has; empty where the rows are of several tables. */
    public List<String> columns() {
        return columns;
    }

    /** For each of the {@link #columns}, a type that holds the values of all that it has had. */
    public List<SqlType> types() {
        return types;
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
