package dev.hindsight.backup;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The row of {@code hindsight_restores}. Until it is finished, {@link Warehouses} opens the warehouse to nothing but a restore.
 *
 * @param head with {@code takenAt}, tells the backup from any other
 */
record RestoreMark(String head, Instant takenAt, @Nullable Instant finishedAt) {
    private static final RecordTable<RestoreMark> TABLE =
            new RecordTable<>(FixedTables.RESTORE, RestoreMark::encode, RestoreMark::decode);

    static Optional<RestoreMark> read(Warehouse warehouse) {
        return TABLE.read(warehouse).stream().findFirst();
    }

    static RestoreMark begun(Manifest manifest) {
        return new RestoreMark(manifest.head(), manifest.takenAt(), null);
    }

    RestoreMark finished() {
        return new RestoreMark(head, takenAt, Instant.now());
    }

    void commit(Warehouse warehouse) {
        warehouse.transaction(() -> {
            TABLE.put(warehouse, List.of(this));
            return true;
        });
    }

    private void encode(StoredRow row) {
        row.set("restore_number", 1).set("head", head).set("taken_at", takenAt).set("finished_at", finishedAt);
    }

    private static RestoreMark decode(StoredRow row) {
        return new RestoreMark(row.text("head"), row.utcTime("taken_at"), row.orNull("finished_at", row::utcTime));
    }
}
