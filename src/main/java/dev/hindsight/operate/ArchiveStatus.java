package dev.hindsight.operate;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchivedTable;
import dev.hindsight.archive.Gap;
import dev.hindsight.operate.Status.DimensionStatus;
import dev.hindsight.operate.Status.GapStatus;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the archive's records and the dimensions' marks say of each table. */
final class ArchiveStatus {
    private ArchiveStatus() {}

    /** In name order. */
    static List<TableStatus> tables(Warehouse warehouse) {
        List<@Nullable Object[]> marks = warehouse.read(FixedTables.DIMENSIONS);
        return new Archive(warehouse).tables().stream()
                .map(table -> new TableStatus(
                        table.name(),
                        table.position().lsn(),
                        table.position().commitTime(),
                        table.shape().instanceName(),
                        table.position().lastRow(),
                        table.gaps().stream().map(ArchiveStatus::gap).toList(),
                        dimensions(table, marks)))
                .sorted(Comparator.comparing(table -> table.name().toString(), String.CASE_INSENSITIVE_ORDER))
                .toList();
    }

    private static GapStatus gap(Gap gap) {
        return new GapStatus(gap.cause().name().toLowerCase(Locale.ROOT), gap.afterLsn(), gap.afterTime(), gap.beforeLsn(), gap.beforeTime(), gap.repairedAt());
    }

    private static List<DimensionStatus> dimensions(ArchivedTable table, List<@Nullable Object[]> marks) {
        return marks.stream()
                .filter(mark -> number(mark, "table_id") == table.id())
                .map(mark -> new DimensionStatus((String) value(mark, "name"), table.position().lastRow() - number(mark, "last_row")))
                .sorted(Comparator.comparing(DimensionStatus::name))
                .toList();
    }

    private static long number(@Nullable Object[] mark, String column) {
        return (Long) value(mark, column);
    }

    private static Object value(@Nullable Object[] mark, String column) {
        return Objects.requireNonNull(mark[Sql.names(FixedTables.DIMENSIONS.columns()).indexOf(column)]);
    }
}
