package dev.hindsight.dimension;

import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * What the rebuild of a dimension has done, or would do.
 *
 * @param movedKeys in a dry run, each surrogate key that would go as {@link #OLD_KEY}, and as {@link #NEW_KEY} that of the
 *     version which would cover it, or NULL; null if there is no table yet
 */
public record Rebuild(RebuildCounts counts, Members after, @Nullable Select<?> movedKeys) {
    public static final String OLD_KEY = "old_key";
    public static final String NEW_KEY = "new_key";
}
