package dev.hindsight.audit;

import dev.hindsight.cdc.Lsn;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The commits from one moment to another, both included. A missing bound is the archive's own. */
public record Period(@Nullable Moment from, @Nullable Moment to) {
    public static final Period ALL = new Period(null, null);

    /** Whether a commit lies within the bounds, by its own LSN and time. */
    boolean includes(Lsn lsn, @Nullable Instant time) {
        return (from == null || from.previous().isBefore(lsn, time) || (time == null && from instanceof Moment.AtTime))
                && (to == null || !to.isBefore(lsn, time));
    }
}
