package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An archived DDL statement. */
public record Ddl(int tableId, int number, Lsn lsn, @Nullable Instant commitTime, String command) {
    public static final RecordTable<Ddl> TABLE = new RecordTable<>(FixedTables.DDL, Ddl::encode, Ddl::decode);

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("ddl_number", number)
                .set("lsn", lsn)
                .set("commit_time", commitTime)
                .set("command", command);
    }

    private static Ddl decode(StoredRow row) {
        return new Ddl(
                row.integer("table_id"),
                row.integer("ddl_number"),
                row.lsn("lsn"),
                row.orNull("commit_time", row::utcTime),
                row.text("command"));
    }
}
