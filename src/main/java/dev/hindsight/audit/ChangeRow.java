package dev.hindsight.audit;

import dev.hindsight.archive.layout.Stamp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as CDC's query functions give it.
 *
 * @param operation CDC's 1 to 4, or 5 for a row to merge
 * @param changed null in the net modes that have no mask
 */
public record ChangeRow(Stamp stamp, int operation, @Nullable List<String> changed, Row row) {
    static final int MERGE = 5;
}
