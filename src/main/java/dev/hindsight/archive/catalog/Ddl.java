package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An archived DDL statement. */
public record Ddl(int tableId, int number, Lsn lsn, @Nullable Instant commitTime, String command) {
    public static final RecordTable<Ddl> TABLE = new RecordTable<>(FixedTables.DDL, Ddl.class);
}
