package dev.hindsight.config;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One mapping file, or what it implies for a table that it joins and that has no mapping of its own.
 *
 * @param key empty for the capture instance's index
 * @param types types by column name, for extracts that have no catalog
 * @param dimension null to archive only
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
        @Nullable DimensionSettings dimension) {
    public Mapping {
        key = List.copyOf(key);
        exclude = List.copyOf(exclude);
        types = Map.copyOf(types);
    }

    /** What the configuration says about archiving any table that has these columns. */
    public record Defaults(List<String> exclude, Map<String, SqlType> types) {}

    /** The source, then the table of each of the dimension's joins. */
    public List<TableName> tables() {
        Stream<TableName> joined = dimension == null
                ? Stream.empty()
                : dimension.query().joins().stream().map(join -> join.table());
        return Stream.concat(Stream.of(source), joined).toList();
    }

    Mapping with(@Nullable DimensionSettings settings) {
        return new Mapping(file, places, source, implied, key, exclude, types, defaults, settings);
    }

    /** Every source column that some of a table's mappings name, the keys first. */
    public static List<String> columnsNamedBy(List<Mapping> mappings) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        return mappings.stream()
                .flatMap(mapping -> Stream.of(
                        mapping.key,
                        mapping.dimension == null ? List.<String>of() : shownBy(mapping.dimension),
                        new TreeSet<>(mapping.types.keySet()),
                        mapping.exclude))
                .flatMap(Collection::stream)
                .filter(seen::add)
                .toList();
    }

    /** The source's columns that a dimension's own entries name. */
    public static List<String> shownBy(DimensionSettings dimension) {
        return dimension.columns().stream()
                .filter(column -> !column.optional())
                .flatMap(column -> column.formula() instanceof MappedColumn.From from
                        ? Stream.of(dimension.query().columnName(from.column()))
                        : Stream.empty())
                .filter(name -> name.join() == null)
                .map(name -> name.column())
                .toList();
    }
}
