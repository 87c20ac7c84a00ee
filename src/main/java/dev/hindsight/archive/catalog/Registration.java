package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source table that has an archive.
 *
 * @param key the columns that identify a row; empty if there are none
 * @param keyIsIndex whether the server enforces that key, rather than a mapping claiming it
 * @param startLsn where the archive began: it holds no earlier change
 */
public record Registration(
        int tableId,
        String schema,
        String table,
        String archiveTable,
        List<String> key,
        boolean keyIsIndex,
        Lsn startLsn,
        @Nullable Instant startTime) {
    public static final RecordTable<Registration> TABLE = new RecordTable<>(FixedTables.TABLES, Registration.class);
}
