package dev.hindsight.erase;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.warehouse.Alias;
import java.util.List;
import java.util.function.Function;
import org.jooq.Condition;
import org.jspecify.annotations.Nullable;

/**
 * Some records of a source table, and the columns that are erased in them.
 *
 * @param keys values of {@code keyColumns} that the records have had
 * @param rows whether an archived row is theirs
 * @param done whether the archive has already lost the values
 */
record ErasedRecords(
        ArchivedTable table,
        List<String> keyColumns,
        List<List<@Nullable Object>> keys,
        Function<Alias, Condition> rows,
        List<String> columns,
        boolean done) {}
