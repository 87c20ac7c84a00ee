package dev.hindsight.cdc;

import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** A row of {@code cdc.lsn_time_mapping}. Its times are the server's local ones. */
@SuppressWarnings("ArrayRecordComponent")
public record Commit(
        Lsn lsn,
        LocalDateTime time,
        @Nullable LocalDateTime beginTime,
        @Nullable Lsn beginLsn,
        byte @Nullable [] transactionId) {

    public static Commit at(Lsn lsn, LocalDateTime time) {
        return new Commit(lsn, time, null, null, null);
    }
}
