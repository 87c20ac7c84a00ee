package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.ColumnNames;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The columns that were archived before a mapping excluded them. The table's records tell, so no row is read. */
public final class LateExclusions {
    private LateExclusions() {}

    /** What to say of those that the last load left out, unless they have been erased. */
    public static Optional<String> in(ArchivedTable table) {
        Provenance last = table.provenance();
        return last == null ? Optional.empty() : among(last.excluded(), table);
    }

    /** The same for some excluded names, which may be those of columns that are no longer captured. */
    public static Optional<String> among(List<String> excluded, ArchivedTable table) {
        Set<String> erased = table.erasedForAllKeys();
        List<String> kept = excluded.stream()
                .flatMap(name -> table.column(name).stream()
                        .map(HistoryColumn::name)
                        .filter(archived -> !isReadBeside(name, archived, table)))
                .filter(name -> !erased.contains(name))
                .distinct()
                .toList();
        return kept.isEmpty() || table.position().lastRow() == 0
                ? Optional.empty()
                : Optional.of(String.join(", ", kept) + (kept.size() == 1 ? " is" : " are")
                        + " excluded now, but the values already archived stay. To remove them, run erase "
                        + argument(table.name().toString()) + " --all-keys --columns "
                        + argument(String.join(",", kept))
                        + " --reason TEXT.");
    }

    /** Of {@code Code} and {@code code}, one may have been left out from the start, and the other is wanted. */
    private static boolean isReadBeside(String excluded, String archived, ArchivedTable table) {
        Provenance last = table.provenance();
        return last != null
                && !ColumnNames.means(excluded, archived, last.excluded())
                && table.shape().column(archived).isPresent();
    }

    private static String argument(String text) {
        return text.matches("(?U)[\\w.,]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
