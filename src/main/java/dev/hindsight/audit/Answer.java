package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.output.Format;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Items that are read from the warehouse, in bounded memory, each time they are asked for. */
public final class Answer<T> {
    private final Asked asked;
    private final @Nullable Projection projection;
    private final Items<T> items;
    private final Function<Format, Fields<T>> layout;
    private final List<Answer<T>> parts;

    /**
     * What was asked, in sentences.
     *
     * @param range the moments that the answer used
     */
    public record Asked(String question, String range) {}

    /** Some of an answer's items, and how many it has. */
    public record Page<T>(List<T> items, long total) {}

    /** @param projection null where the items are no rows of a table */
    Answer(Asked asked, @Nullable Projection projection, Items<T> items, Function<Format, Fields<T>> layout) {
        this.asked = asked;
        this.projection = projection;
        this.items = items;
        this.layout = layout;
        parts = List.of();
    }

    /** The answers of several tables in turn. */
    Answer(Asked asked, List<Answer<T>> parts, Function<Format, Fields<T>> layout) {
        this.asked = asked;
        this.layout = layout;
        this.parts = parts;
        projection = null;
        items = Items.inTurn(parts.stream().map(part -> part.items).toList());
    }

    public Asked asked() {
        return asked;
    }

    /** The one table whose rows it has. */
    public Optional<ArchivedTable> table() {
        return Optional.ofNullable(projection).map(Projection::table);
    }

    /** The source columns that each row has; empty where the rows are of several tables. */
    public List<String> columns() {
        return projection == null ? List.of() : projection.columns();
    }

    /** Its items table by table. */
    public List<Answer<T>> parts() {
        return parts.isEmpty() ? List.of(this) : parts;
    }

    public Fields<T> fields(Format format) {
        return layout.apply(format);
    }

    /** The action must not use the warehouse. */
    public void forEach(Consumer<T> action) {
        items.read(Slice.ALL, action);
    }

    public Page<T> page(long skipped, int size) {
        List<T> taken = new ArrayList<>();
        long total = items.read(new Slice(skipped, size), taken::add);
        return new Page<>(taken, total);
    }
}
