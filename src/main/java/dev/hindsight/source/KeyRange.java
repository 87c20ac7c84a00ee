package dev.hindsight.source;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The next rows of a table in the order of its key. That order is the server's: nothing else ever decides which of two keys
 * comes first.
 *
 * @param key the columns of a unique index; none if the table must be read whole
 * @param after null to start at the table's beginning
 * @param isFull asked after each row, to end a range of wide rows early
 */
public record KeyRange(List<String> key, @Nullable Bound after, int mostRows, BooleanSupplier isFull) {
    /** The system property that says how many rows a range has. */
    public static final String ROWS = "hindsight.range.rows";

    /**
     * A place between two keys.
     *
     * @param order names the order, by all that decides it. Under another order the place means nothing, and a scan starts again
     * @param values of the key before it
     */
    public record Bound(String order, List<Object> values) {}

    /**
     * Where a scan stopped, short of the table's end.
     *
     * @param row the scanned row that has the bound's key, counted from 1
     */
    public record End(Bound bound, long row) {}
}
