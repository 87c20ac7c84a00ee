package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * How far a table is archived. It is committed with the rows.
 *
 * @param lsn every change up to here is archived, or lies in a recorded gap
 * @param commitLsn the commit that {@code commitTime} belongs to. If the source gives it another time, it was restored
 * @param lastChangeLsn no change above this LSN is archived, so one that a later export brings is still in order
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
    public static final RecordTable<Position> TABLE =
            new RecordTable<>(FixedTables.POSITIONS, Position::encode, Position::decode);

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("lsn", lsn)
                .set("commit_lsn", commitLsn)
                .set("commit_time", commitTime)
                .set("local_commit_time", localCommitTime)
                .set("last_change_lsn", lastChangeLsn)
                .set("last_row", lastRow)
                .set("shape_id", shapeId)
                .set("seal_count", sealCount)
                .set("chain", chain)
                .set("snapshot_taken", snapshotTaken)
                .set("database_identity", databaseIdentity);
    }

    private static Position decode(StoredRow row) {
        return new Position(
                row.integer("table_id"),
                row.lsn("lsn"),
                row.orNull("commit_lsn", row::lsn),
                row.orNull("commit_time", row::utcTime),
                row.orNull("local_commit_time", row::localTime),
                row.lsn("last_change_lsn"),
                row.bigint("last_row"),
                row.integer("shape_id"),
                row.bigint("seal_count"),
                row.bytes("chain"),
                row.flag("snapshot_taken"),
                row.orNull("database_identity", row::text));
    }
}
