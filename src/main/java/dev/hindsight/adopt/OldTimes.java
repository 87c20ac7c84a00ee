package dev.hindsight.adopt;

import dev.hindsight.states.States;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns the old table's starts and ends into UTC.
 *
 * @param now in UTC
 */
record OldTimes(ZoneId zone, LocalDateTime now) {

    LocalDateTime start(@Nullable Object time) {
        return time == null ? States.BEGINNING : inUtc(time);
    }

    /** Null for an open one. */
    @Nullable
    LocalDateTime end(@Nullable Object time) {
        LocalDateTime end = time == null ? null : inUtc(time);
        return end == null || end.isAfter(now) ? null : end;
    }

    /** A time up to 1900 says "always" and is no moment, so no zone moves it. Nor does one take a time out of range. */
    private LocalDateTime inUtc(Object time) {
        LocalDateTime local = time instanceof OffsetDateTime given ? given.toLocalDateTime() : (LocalDateTime) time;
        if (!local.isAfter(States.BEGINNING)) {
            return local.truncatedTo(ChronoUnit.MICROS);
        }
        OffsetDateTime placed = time instanceof OffsetDateTime given
                ? given
                : local.atZone(zone).toOffsetDateTime();
        LocalDateTime utc =
                placed.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime().truncatedTo(ChronoUnit.MICROS);
        return utc.isBefore(States.BEGINNING) ? States.BEGINNING : utc.isAfter(States.OPEN_END) ? States.OPEN_END : utc;
    }

    /** Whether more than a day lies between two times in UTC. It goes by the local clock, on which a day may have 25 hours. */
    boolean overADayApart(LocalDateTime from, LocalDateTime to) {
        return local(from).plusDays(1).isBefore(local(to));
    }

    private LocalDateTime local(LocalDateTime utc) {
        return utc.isAfter(States.BEGINNING) ? LocalDateTime.ofInstant(utc.toInstant(ZoneOffset.UTC), zone) : utc;
    }
}
