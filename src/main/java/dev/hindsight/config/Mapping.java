package dev.hindsight.config;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One mapping file, or what it implies for a table that it joins and that has no mapping of its own.
 *
 * @param key empty for the capture instance's index
 * @param types types by column name, for extracts that have no catalog
 * @param dimension null for a fact, or to archive only
 * @param takesInferred whether a fact infers members of its dimension
 */
public record Mapping(
        Path file,
        Places places,
        TableName source,
        boolean implied,
        List<String> key,
        List<String> exclude,
        Map<String, SqlType> types,
        Defaults defaults,
        @Nullable DimensionSettings dimension,
        @Nullable FactSettings fact,
        boolean takesInferred) {
    public Mapping {
        key = List.copyOf(key);
        exclude = List.copyOf(exclude);
        types = Map.copyOf(types);
    }

    /** What the configuration says about archiving any table that has these columns. */
    public record Defaults(List<String> exclude, Map<String, SqlType> types) {}

    /** Its dimension or fact table; empty to archive only. */
    public Optional<TableSettings> derived() {
        return dimension != null
                ? Optional.of(dimension.table())
                : Optional.ofNullable(fact).map(FactSettings::table);
    }

    /** The source, then the table of each join. */
    public List<TableName> tables() {
        Stream<TableName> joined = derived().stream()
                .flatMap(table -> table.query().joins().stream())
                .map(join -> join.table());
        return Stream.concat(Stream.of(source), joined).toList();
    }

    Mapping with(@Nullable DimensionSettings newDimension, @Nullable FactSettings newFact) {
        return new Mapping(
                file, places, source, implied, key, exclude, types, defaults, newDimension, newFact, takesInferred);
    }

    Mapping takingInferred() {
        return new Mapping(file, places, source, implied, key, exclude, types, defaults, dimension, fact, true);
    }

    /** Every source column that some of a table's mappings name, the keys first. */
    public static List<String> columnsNamedBy(List<Mapping> mappings) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        return mappings.stream()
                .flatMap(mapping -> Stream.of(
                        mapping.key, mapping.shownColumns(), new TreeSet<>(mapping.types.keySet()), mapping.exclude))
                .flatMap(Collection::stream)
                .filter(seen::add)
                .toList();
    }

    /** The source's columns that its own entries under {@code columns} and {@code lookups} name. */
    private List<String> shownColumns() {
        Stream<String> inLookups = Stream.ofNullable(fact)
                .flatMap(settings -> settings.lookups().stream())
                .flatMap(lookup -> lookup.inputs().stream());
        return derived().stream()
                .flatMap(table -> Stream.concat(
                                table.columns().stream()
                                        .filter(column -> !column.optional())
                                        .flatMap(column -> column.formula() instanceof MappedColumn.From from
                                                ? Stream.of(from.column())
                                                : Stream.empty()),
                                inLookups)
                        .map(table.query()::columnName))
                .filter(name -> name.join() == null)
                .map(name -> name.column())
                .toList();
    }
}
