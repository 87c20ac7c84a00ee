package dev.hindsight.cdc;

import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A capture instance as the catalog lists it. What a source cannot say is null.
 *
 * @param startLsn the low watermark; never zero
 * @param key the columns of its index; empty if it has none
 */
public record CaptureInstance(
        String name,
        TableName table,
        @Nullable Long objectId,
        @Nullable Long sourceObjectId,
        @Nullable LocalDateTime created,
        @Nullable Lsn startLsn,
        List<String> key) {
    public CaptureInstance {
        key = List.copyOf(key);
    }

    /** The lowest LSN that cleanup has left; zero if that is not known. */
    public Lsn lowWatermark() {
        return startLsn == null ? Lsn.ZERO : startLsn;
    }
}
