package dev.hindsight.source;

import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What a source knows of its database. What it cannot say is null.
 *
 * @param identity the backup family and recovery fork, as text that changes only when the database is restored
 * @param secondary whether it is a readable secondary, which may lag
 */
public record DatabaseFacts(
        @Nullable String identity, boolean secondary, @Nullable ZoneId timeZone, @Nullable Duration retention) {
    public static final DatabaseFacts UNKNOWN = new DatabaseFacts(null, false, null, null);
}
