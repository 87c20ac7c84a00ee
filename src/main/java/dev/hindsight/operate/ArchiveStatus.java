package dev.hindsight.operate;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.operate.Status.DimensionStatus;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.warehouse.Warehouse;
import java.util.Comparator;
import java.util.List;

/** What the archive's records and the dimensions' marks say of each table. */
final class ArchiveStatus {
    private ArchiveStatus() {}

    /** In name order. */
    static List<TableStatus> tables(Warehouse warehouse) {
        List<Dimension> marks = Dimension.TABLE.read(warehouse);
        Archive archive = Archive.open(warehouse);
        return archive.tables().stream()
                .map(table -> new TableStatus(
                        table.name(),
                        table.position().lsn(),
                        table.position().commitTime(),
                        table.shape().instanceName(),
                        table.position().lastRow(),
                        table.gaps(),
                        table.openGap(),
                        dimensions(archive, table, marks)))
                .sorted(Comparator.comparing(table -> table.name().toString(), String.CASE_INSENSITIVE_ORDER))
                .toList();
    }

    private static List<DimensionStatus> dimensions(Archive archive, ArchivedTable table, List<Dimension> marks) {
        return marks.stream()
                .filter(mark -> mark.tableId() == table.id())
                .map(mark -> DimensionStatus.of(mark, archive))
                .sorted(Comparator.comparing(DimensionStatus::name))
                .toList();
    }
}
