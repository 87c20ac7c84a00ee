package dev.hindsight.load;

import dev.hindsight.archive.Draft;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.source.ColumnChoice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source table, and what all its mappings together say about archiving it. */
public record MappedTable(TableName name, List<Mapping> mappings) {
    /** The tables in the order of their first mappings: those named, or all if none is. */
    public static List<MappedTable> of(Mappings mappings, List<TableName> named) {
        List<MappedTable> tables = new ArrayList<>();
        Map<TableName, List<Mapping>> bySource = new TreeMap<>(TableName.IN_ANY_CASE);
        for (Mapping mapping : mappings.usable()) {
            List<Mapping> its = bySource.computeIfAbsent(mapping.source(), first -> new ArrayList<>());
            if (its.isEmpty()) {
                tables.add(new MappedTable(mapping.source(), Collections.unmodifiableList(its)));
            }
            its.add(mapping);
        }
        for (TableName name : named) {
            // If a mapping cannot be read, it may be the one for this table, and its own fault says more.
            if (mappings.faults().isEmpty()
                    && tables.stream().noneMatch(table -> table.name().matches(name))) {
                throw Failure.badInput("No mapping has the source " + name + "."
                        + Suggestions.didYouMean(
                                name.toString(),
                                tables.stream()
                                        .map(table -> table.name().toString())
                                        .toList()));
            }
        }
        return tables.stream()
                .filter(table -> named.isEmpty() || named.stream().anyMatch(table.name()::matches))
                .toList();
    }

    static List<TableName> namesIn(Mappings mappings) {
        return of(mappings, List.of()).stream().map(MappedTable::name).toList();
    }

    /** Where the source does not know a column's type, the mapping's counts, and else the one that the archive has. */
    public ColumnChoice choice(@Nullable ArchivedTable archived) {
        Map<String, SqlType> types = new TreeMap<>();
        mappings.forEach(mapping -> mapping.defaults().types().forEach((column, type) -> {
            if (mappings.stream().flatMap(own -> own.types().keySet().stream()).noneMatch(column::equalsIgnoreCase)) {
                types.put(column, type);
            }
        }));
        mappings.forEach(mapping -> types.putAll(mapping.types()));
        return new ColumnChoice(
                mappings.stream()
                        .flatMap(mapping ->
                                Stream.concat(mapping.exclude().stream(), mapping.defaults().exclude().stream()))
                        .toList(),
                types,
                archived == null
                        ? List.of()
                        : archived.shape().columns().stream()
                                .map(slot ->
                                        new SourceColumn(slot.name(), 0, slot.ordinal(), slot.type(), slot.computed()))
                                .toList(),
                Mapping.columnsNamedBy(mappings));
    }

    /** Records the table's name and key. The key is the instance's index, or else the first that a mapping gives. */
    public void register(Draft draft, CaptureInstance instance, TableName archivedAs) {
        ArchivedTable table = draft.table();
        Registration known = table.registration();
        Optional<List<String>> index = spelled(instance.key(), table)
                .or(() -> spelled(known.key(), table).filter(key -> known.keyIsIndex() && instance.objectId() == null));
        List<String> key = index.or(() -> mappings.stream()
                        .flatMap(mapping -> spelled(mapping.key(), table).stream())
                        .findFirst())
                .or(() -> spelled(known.key(), table))
                .orElse(List.of());
        draft.register(archivedAs, key, index.isPresent());
    }

    /** Empty unless all its columns have values. Under an erased one a repair would take every row for the same. */
    private static Optional<List<String>> spelled(List<String> key, ArchivedTable table) {
        List<String> found = key.stream()
                .filter(name -> !table.erasedForAllKeys().contains(name))
                .flatMap(name -> table.shape().column(name).filter(Shape.Slot::holdsValues).stream())
                .map(Shape.Slot::name)
                .toList();
        return key.isEmpty() || found.size() < key.size() ? Optional.empty() : Optional.of(found);
    }
}
