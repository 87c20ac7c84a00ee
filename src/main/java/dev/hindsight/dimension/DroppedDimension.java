package dev.hindsight.dimension;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;

/**
 * A dimension as it was when it was dropped. By it the name gets its surrogate keys again, and an erasure finds its adopted rows
 * and keeps its boundaries.
 *
 * @param filedAs as in {@link Lineage}
 */
public record DroppedDimension(String filedAs, Dimension last) {
    public static final RecordTable<DroppedDimension> TABLE =
            new RecordTable<>(FixedTables.DROPPED, DroppedDimension::encode, DroppedDimension::decode);

    private void encode(StoredRow row) {
        DimensionCodec.encode(last, row.set("filed_as", filedAs));
    }

    private static DroppedDimension decode(StoredRow row) {
        return new DroppedDimension(row.text("filed_as"), DimensionCodec.decode(row));
    }
}
