package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The columns that were archived before a mapping excluded them. The table's records tell, so no row is read. */
public final class LateExclusions {
    private LateExclusions() {}

    /** What to say of those that have not been erased. */
    public static Optional<String> in(ArchivedTable table) {
        Provenance last = table.provenance();
        Set<String> erased = table.erasedForAllKeys();
        List<String> kept = (last == null ? List.<String>of() : last.excluded())
                .stream()
                        .flatMap(name -> table.column(name).stream())
                        .map(HistoryColumn::name)
                        .filter(name -> !erased.contains(name))
                        .filter(name -> table.shape().columns().stream()
                                .noneMatch(slot -> slot.name().equals(name)))
                        .distinct()
                        .toList();
        return kept.isEmpty() || table.position().lastRow() == 0
                ? Optional.empty()
                : Optional.of(String.join(", ", kept) + (kept.size() == 1 ? " is" : " are")
                        + " excluded now, but the values already archived stay. To remove them, run erase "
                        + table.name() + " --all-keys --columns " + String.join(",", kept) + " --reason TEXT.");
    }
}
