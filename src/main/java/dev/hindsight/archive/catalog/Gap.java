package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A stretch whose changes are lost: those after {@code afterLsn} and before {@code beforeLsn}. After a restore the
 * second may be the lower.
 *
 * @param firstRow the first archive row on the far side
 * @param afterSnapshot whether the archive had had a snapshot by then, and so knew every row on the near side
 */
public record Gap(
        int tableId,
        int number,
        Cause cause,
        Lsn afterLsn,
        @Nullable Instant afterTime,
        Lsn beforeLsn,
        @Nullable Instant beforeTime,
        long firstRow,
        boolean afterSnapshot,
        Instant repairedAt) {
    public static final RecordTable<Gap> TABLE = new RecordTable<>(FixedTables.GAPS, Gap.class);

    /** How the changes were lost. */
    public enum Cause {
        CLEANUP,
        REENABLED,
        RESTORED
    }
}
