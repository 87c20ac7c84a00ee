package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.query.Scope;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a dimension was built from. It is stored with the dimension, so {@code verify} and {@code erase} work without mappings.
 *
 * @param settings their key is never empty
 * @param hasKeyMap whether its surrogate keys come from a key map, rather than being archive rows' numbers
 * @param readings the facts about its tables that its rows were derived by
 */
public record DimensionDefinition(DimensionSettings settings, boolean hasKeyMap, List<String> readings) {
    /** It has no readings yet. A key map that the dimension already has is kept. */
    static DimensionDefinition of(Mapping mapping, ArchivedTable table, @Nullable Dimension old) {
        DimensionSettings given = requireNonNull(mapping.dimension());
        List<String> key = TableRules.keyOf(mapping, table);
        boolean hasKeyMap = !given.query().joins().isEmpty()
                || given.firstKey() != null
                || (old == null ? mapping.takesInferred() : old.definition().hasKeyMap());
        return new DimensionDefinition(given.withKey(key), hasKeyMap, List.of());
    }

    public String name() {
        return settings.name();
    }

    /** Source column names. */
    public List<String> key() {
        return settings.key();
    }

    /** Whether each state of its source is one of the dimension, under that archive row's number. */
    boolean isPlain() {
        return !hasKeyMap
                && settings.query().equals(QuerySettings.PLAIN)
                && settings.columns().stream().allMatch(column -> column.formula() instanceof MappedColumn.From);
    }

    DimensionDefinition withKeyMap() {
        return new DimensionDefinition(settings, true, readings);
    }

    /** Whether both give the same rows from the same tables. */
    boolean givesTheRowsOf(DimensionDefinition other, Scope scope) {
        DimensionSettings its = other.settings;
        return new TableRules(settings.table()).areThoseOf(its.table(), DimensionSettings.HOUSEKEEPING, scope)
                && settings.nullOpenEnd() == its.nullOpenEnd()
                && unknownMember().equals(other.unknownMember())
                && Objects.equals(settings.firstKey(), its.firstKey());
    }

    private Optional<UnknownMemberSettings> unknownMember() {
        return Optional.ofNullable(settings.unknownMember())
                .map(member -> new UnknownMemberSettings(member.key(), member.values(), false));
    }
}
