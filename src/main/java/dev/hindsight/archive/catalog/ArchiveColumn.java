package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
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
    public static final RecordTable<ArchiveColumn> TABLE = new RecordTable<>(FixedTables.COLUMNS, ArchiveColumn.class);
}
