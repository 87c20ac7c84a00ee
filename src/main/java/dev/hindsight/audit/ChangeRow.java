package dev.hindsight.audit;

import dev.hindsight.archive.layout.Stamp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as CDC's query functions give it.
 *
 * @param operation CDC's 1 to 4, or 5 for a row to merge
 * @param changed null in the net modes that have no mask
 * @param changedBy in a net mode, who made the key's last change
 * @param event the change with its old and new values; null in the net modes
 */
public record ChangeRow(
        Stamp stamp,
        int operation,
        @Nullable List<String> changed,
        Row row,
        @Nullable Object changedBy,
        @Nullable Event event) {
    static final int MERGE = 5;
}
