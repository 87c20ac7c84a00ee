package dev.hindsight.audit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an answer is narrowed to.
 *
 * @param columns source column names, or none for all
 * @param by an editor, in any letter case
 */
public record Narrowing(List<String> columns, @Nullable String by) {
    public static final Narrowing NONE = to(List.of());

    public static Narrowing to(List<String> columns) {
        return new Narrowing(columns, null);
    }

    /** To end a question with. */
    String spoken() {
        return (columns.isEmpty() ? "" : ", in " + String.join(", ", columns)) + (by == null ? "" : ", by " + by);
    }
}
