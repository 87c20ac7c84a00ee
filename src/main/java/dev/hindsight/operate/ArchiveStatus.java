package dev.hindsight.operate;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.fact.Star;
import dev.hindsight.operate.Status.FactStatus;
import dev.hindsight.operate.Status.Progress;
import dev.hindsight.operate.Status.TableStatus;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What the archive's records and the marks of dimensions and facts say of each table. */
final class ArchiveStatus {
    private ArchiveStatus() {}

    /** In name order. */
    static List<TableStatus> tables(Archive archive) {
        Star star = new Star(archive);
        return archive.tables().stream()
                .map(table -> new TableStatus(
                        table.name(),
                        table.position().lsn(),
                        table.position().commitTime(),
                        table.shape().instanceName(),
                        table.position().lastRow(),
                        table.hasUnfinishedSnapshot(),
                        table.gaps(),
                        table.openGap(),
                        ofSource(table, star.dimensions().all())
                                .map(dimension -> Progress.of(dimension, archive, star))
                                .toList(),
                        ofSource(table, star.facts())
                                .map(fact -> new FactStatus(
                                        Progress.of(fact, archive, star), fact.dimensions(), fact.counts()))
                                .toList()))
                .sorted(Comparator.comparing(table -> table.name().toString(), String.CASE_INSENSITIVE_ORDER))
                .toList();
    }

    private static <T extends DerivedTable> Stream<T> ofSource(ArchivedTable source, List<T> all) {
        return all.stream()
                .filter(each -> each.tableId() == source.id())
                .sorted(Comparator.comparing(DerivedTable::name));
    }
}
