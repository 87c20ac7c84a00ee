package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import org.jspecify.annotations.Nullable;

/**
 * A column of an archive table. Its number is permanent, and a source name that is used again gets another.
 *
 * @param sourceColumnId 0 if the source could not say
 * @param retypedFrom the column that held this source column's values before its type changed
 */
public record ArchiveColumn(
        int tableId,
        int number,
        String sourceName,
        int sourceColumnId,
        String name,
        SqlType type,
        @Nullable Integer retypedFrom) {
    public static final RecordTable<ArchiveColumn> TABLE =
            new RecordTable<>(FixedTables.COLUMNS, ArchiveColumn::encode, ArchiveColumn::decode);

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("column_number", number)
                .set("source_name", sourceName)
                .set("source_column_id", sourceColumnId)
                .set("archive_column", name)
                .set("stored_type", type.toString())
                .set("retyped_from", retypedFrom);
    }

    private static ArchiveColumn decode(StoredRow row) {
        return new ArchiveColumn(
                row.integer("table_id"),
                row.integer("column_number"),
                row.text("source_name"),
                row.integer("source_column_id"),
                row.text("archive_column"),
                row.parsed("stored_type", SqlType::parse),
                row.orNull("retyped_from", row::integer));
    }
}
