package dev.hindsight.archive.layout;

import dev.hindsight.cdc.Lsn;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** What the rows of one transaction share. A snapshot's has no LSN or time. */
@SuppressWarnings("ArrayRecordComponent")
public record Stamp(
        Origin origin,
        @Nullable Lsn lsn,
        @Nullable Instant commitTime,
        @Nullable LocalDateTime localCommitTime,
        @Nullable Instant beginTime,
        @Nullable Lsn beginLsn,
        byte @Nullable [] transactionId) {
    public static final Stamp INITIAL = new Stamp(Origin.INITIAL, null, null, null, null, null, null);
    public static final Stamp ADOPTED = new Stamp(Origin.ADOPTED, null, null, null, null, null, null);

    public static Stamp repair(Lsn lsn, Instant time, LocalDateTime localTime) {
        return new Stamp(Origin.REPAIR, lsn, time, localTime, null, null, null);
    }
}
