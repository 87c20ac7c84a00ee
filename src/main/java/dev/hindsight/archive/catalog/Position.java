package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * How far a table is archived. It is committed with the rows.
 *
 * @param lsn every change up to here is archived, or lies in a recorded gap
 * @param commitLsn the mapping row that the times are of; a restore shows in its time changing
 * @param lastChangeLsn nothing is archived above this LSN, so changes that turn up late can still go in order
 * @param shapeId the shape that the next rows have
 * @param chain the last link of the table's seals
 */
@SuppressWarnings("ArrayRecordComponent")
public record Position(
        int tableId,
        Lsn lsn,
        @Nullable Lsn commitLsn,
        @Nullable Instant commitTime,
        @Nullable LocalDateTime localCommitTime,
        Lsn lastChangeLsn,
        long lastRow,
        int shapeId,
        long sealCount,
        byte[] chain,
        boolean snapshotTaken,
        @Nullable String databaseIdentity) {
    public static final RecordTable<Position> TABLE = new RecordTable<>(FixedTables.POSITIONS, Position.class);
}
