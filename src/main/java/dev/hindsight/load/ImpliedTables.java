package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.report.Failure;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * A table that is only joined has nothing excluded. But it may have a mapping after all, under its name from before a rename, or
 * under a mistyped one.
 */
record ImpliedTables(Archive archive, Mappings mappings, List<Feed> feeds) {
    /** Whether a join names a table that a mapping archives under another name. */
    boolean isMappedOtherwise(MappedTable table) {
        return isImplied(table)
                && written().stream()
                        .anyMatch(mapping ->
                                !Collections.disjoint(instancesOf(table.name()), instancesOf(mapping.source())));
    }

    /** Why a table must wait, if a mapping whose source cannot be found excludes a column that it has yet to store. */
    Optional<Failure> doubt(MappedTable table) {
        if (!isImplied(table)) {
            return Optional.empty();
        }
        return written().stream()
                .filter(mapping -> !mapping.exclude().isEmpty())
                .filter(mapping -> instancesOf(mapping.source()).isEmpty())
                .filter(mapping -> mapping.exclude().stream().anyMatch(column -> wouldGain(table.name(), column)))
                .findFirst()
                .map(mapping ->
                        Failure.badInput(table.mappings().get(0).places().of("source") + ": " + table.name()
                                + " is not loaded until the source of "
                                + mapping.file().getFileName()
                                + " is fixed, as that may exclude some of its columns."));
    }

    private static boolean isImplied(MappedTable table) {
        return table.mappings().stream().allMatch(Mapping::implied);
    }

    private List<Mapping> written() {
        return mappings.usable().stream().filter(mapping -> !mapping.implied()).toList();
    }

    private boolean wouldGain(TableName table, String column) {
        Feed newest = feeds.get(feeds.size() - 1);
        try {
            return archive.find(table).flatMap(known -> known.column(column)).isEmpty()
                    && instancesOf(table).stream()
                            .flatMap(instance -> newest.shape(instance, ColumnChoice.ALL).columns().stream())
                            .anyMatch(captured -> captured.name().equalsIgnoreCase(column));
        } catch (Failure reportedWhenThatFeedIsLoaded) {
            return true;
        }
    }

    /** In the newest feed, through any rename. */
    private List<CaptureInstance> instancesOf(TableName table) {
        try {
            return feeds.isEmpty()
                    ? List.of()
                    : new TableNames(archive, List.of(table), feeds)
                            .identity(table, feeds.get(feeds.size() - 1))
                            .instances();
        } catch (Failure reportedWhenThatFeedIsLoaded) {
            return List.of();
        }
    }
}
