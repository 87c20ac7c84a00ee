package dev.hindsight.archive.layout;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.UpdateMask;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source row as it entered or left its table.
 *
 * @param values one per column of the shape, at full precision
 * @param unrecorded the numbers of the columns whose NULL may only mean that CDC left the value out
 */
@SuppressWarnings("ArrayRecordComponent")
public record Image(
        Operation operation,
        @Nullable Lsn seqval,
        @Nullable Integer commandId,
        @Nullable UpdateMask mask,
        Shape shape,
        @Nullable Object[] values,
        List<Integer> unrecorded) {
    /** An image that CDC did not write. */
    public static Image of(Operation operation, Shape shape, @Nullable Object[] values, List<Integer> unrecorded) {
        return new Image(operation, null, null, null, shape, values, unrecorded);
    }

    /** Null too if the shape lacks the column. */
    public @Nullable Object value(String column) {
        int index = shape.indexOf(column);
        return index < 0 ? null : values[index];
    }
}
