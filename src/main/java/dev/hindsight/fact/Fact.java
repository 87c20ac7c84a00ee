package dev.hindsight.fact;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.FactSettings;
import dev.hindsight.config.TableSettings;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.codec.RecordTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A fact table as it was last built. It is stored with its settings, so that it is checked, erased and given new keys without a
 * mapping.
 *
 * @param settings their key is never empty
 * @param readings the facts about its tables that its rows were derived by
 * @param stamps by name, the {@link Dimension#stamp} that each dimension had when the table last took its keys
 * @param asksAgain whether a dimension has lost keys that it may have to infer, which only its whole history tells
 */
public record Fact(
        FactSettings settings,
        List<String> readings,
        List<Mark> marks,
        List<Column> columns,
        List<Lookup> lookups,
        Map<String, String> stamps,
        boolean asksAgain,
        FactCounts counts)
        implements DerivedTable {
    public static final RecordTable<Fact> TABLE =
            new RecordTable<>(FixedTables.FACTS, FactCodec::encode, FactCodec::decode);

    /** The hidden column that numbers the rows: the first archive row that has the business key. */
    public static final String ROW = "_row";

    @Override
    public TableSettings table() {
        return settings.table();
    }

    @Override
    public List<String> instants() {
        return settings.housekeeping().stream().map(this::housekeeping).toList();
    }

    /** The names of those that it looks up, each once. */
    public List<String> dimensions() {
        return lookups.stream().map(Lookup::dimension).distinct().toList();
    }

    List<Lookup> lookupsInto(String dimension) {
        return lookups.stream().filter(lookup -> lookup.isInto(dimension)).toList();
    }

    boolean hasKeysOf(Dimension dimension) {
        return dimension.stamp().equals(stamps.get(dimension.name()));
    }

    /** Also the lookups that read it. */
    @Override
    public List<String> conditionsReading(ArchivedTable archived, String column) {
        return Stream.concat(
                        DerivedTable.super.conditionsReading(archived, column).stream(),
                        settings.lookups().stream()
                                .filter(lookup -> lookup.inputs().stream()
                                        .map(table().query()::columnName)
                                        .anyMatch(name -> means(name, archived, column)))
                                .map(lookup -> "lookups." + lookup.name()))
                .toList();
    }

    public TableDefinition tableDefinition() {
        return new TableDefinition(name(), TableDefinition.Role.DIMENSION, columns, List.of(ROW), List.of());
    }

    /** @param stamp empty while its keys are no dimension's */
    Fact keyedBy(String dimension, String stamp, boolean losesKeys) {
        Map<String, String> next = new TreeMap<>(stamps);
        next.put(dimension, stamp);
        boolean asks = asksAgain
                || (losesKeys
                        && lookupsInto(dimension).stream()
                                .anyMatch(lookup -> lookup.settings().infers()));
        return new Fact(settings, readings, marks, columns, lookups, next, asks, counts);
    }

    Fact with(List<Mark> newMarks, FactCounts newCounts) {
        return new Fact(settings, readings, newMarks, columns, lookups, stamps, asksAgain, newCounts);
    }
}
