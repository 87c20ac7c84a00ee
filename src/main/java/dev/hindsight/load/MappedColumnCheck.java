package dev.hindsight.load;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.ColumnDdl;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.Mapping;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.report.Suggestions;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Checks the columns that a table's mappings name for archiving. A name may be one that only a later export has.
 *
 * @param instances the table's, in the first of the feeds
 */
record MappedColumnCheck(MappedTable mapped, List<Feed> feeds, List<CaptureInstance> instances) {
    /** The first name under {@code exclude} or {@code types}, or in an archive-only key, that is no column's. */
    Optional<Failure> firstUnknown(ArchivedTable table, TableShape captured) {
        List<String> known = Stream.concat(table.columnNames().stream(), captured.excluded().stream())
                .toList();
        for (Mapping mapping : mapped.mappings()) {
            Map<String, Collection<String>> settings = new TreeMap<>(Map.of(
                    "exclude",
                    mapping.exclude(),
                    "types",
                    new TreeSet<>(mapping.types().keySet()),
                    "key",
                    mapping.derived().isEmpty() ? mapping.key() : List.<String>of()));
            for (var setting : settings.entrySet()) {
                for (String column : setting.getValue()) {
                    if (known.stream().noneMatch(column::equalsIgnoreCase) && !isKnownElsewhere(table, column)) {
                        return Optional.of(
                                Failure.badInput(mapping.file() + ": " + setting.getKey() + ": " + mapped.name()
                                        + " has no column " + column + "." + Suggestions.didYouMean(column, known)));
                    }
                }
            }
        }
        return Optional.empty();
    }

    private boolean isKnownElsewhere(ArchivedTable table, String column) {
        Stream<String> inDdl = table.ddl().stream()
                .map(statement -> ColumnDdl.parse(statement.command(), table.name()))
                .flatMap(ddl -> Stream.concat(ddl.added().stream(), ddl.dropped().stream()));
        return Stream.concat(inDdl, feeds.stream().flatMap(this::columnNames)).anyMatch(column::equalsIgnoreCase);
    }

    private Stream<String> columnNames(Feed other) {
        List<String> names = new ArrayList<>();
        try {
            for (CaptureInstance instance : other == feeds.get(0) ? instances : other.instancesOf(mapped.name())) {
                other.shape(instance, ColumnChoice.ALL).columns().forEach(column -> names.add(column.name()));
                names.addAll(other.uncapturedColumns(instance).orElse(List.of()));
            }
        } catch (Failure reportedWhenThatFeedIsLoaded) {
            return names.stream();
        }
        return names.stream();
    }

    /** Warns of each column that has been archived so far, and is no longer captured. */
    static void warnOfLostColumns(ArchivedTable table, InstanceReader reader, Reporter reporter) {
        TableShape captured = reader.shape();
        for (Shape.Slot slot : table.shape().columns()) {
            if (slot.holdsValues()
                    && captured.column(slot.name()).isEmpty()
                    && captured.excluded().stream().noneMatch(slot.name()::equalsIgnoreCase)) {
                reporter.warn(table.name() + ": " + reader.instance().name() + " has no column " + slot.name()
                        + ", so its history ends here. Unless it was dropped, have it captured or exported again.");
            }
        }
    }
}
