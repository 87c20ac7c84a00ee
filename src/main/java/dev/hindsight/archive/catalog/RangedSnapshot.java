package dev.hindsight.archive.catalog;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import org.jspecify.annotations.Nullable;

/**
 * How far a table's first snapshot has got. It is committed with each range, and holds no value of the source's.
 *
 * @param resumeRow an archive row that has the key after which the next range starts
 * @param keyOrder the source's name for the order that the ranges were in
 * @param finishedRow the archive's last row before the commit that finished the snapshot; null until then
 */
public record RangedSnapshot(int tableId, long resumeRow, String keyOrder, @Nullable Long finishedRow) {
    public static final RecordTable<RangedSnapshot> TABLE =
            new RecordTable<>(FixedTables.SNAPSHOTS, RangedSnapshot::encode, RangedSnapshot::decode);

    public RangedSnapshot finishedAfter(long row) {
        return new RangedSnapshot(tableId, resumeRow, keyOrder, row);
    }

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("resume_row", resumeRow)
                .set("key_order", keyOrder)
                .set("finished_row", finishedRow);
    }

    private static RangedSnapshot decode(StoredRow row) {
        return new RangedSnapshot(
                row.integer("table_id"),
                row.bigint("resume_row"),
                row.text("key_order"),
                row.orNull("finished_row", row::bigint));
    }
}
