package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.expression.Expression;
import dev.hindsight.query.Scope;
import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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
        List<String> key = given.key().isEmpty() ? table.registration().key() : given.key();
        if (key.isEmpty()) {
            throw Failure.badInput(
                    mapping.file() + ": " + given.name() + " needs a business key, and the source names none for "
                            + table.name() + ". Add one, as in key: [id], or leave dimension out to archive only.");
        }
        boolean hasKeyMap = !given.query().joins().isEmpty()
                || given.firstKey() != null
                || (old != null && old.definition().hasKeyMap());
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

    boolean hasKeyOf(DimensionDefinition other) {
        return foldedKey().equals(other.foldedKey());
    }

    private Set<String> foldedKey() {
        return key().stream().map(DimensionDefinition::folded).collect(Collectors.toSet());
    }

    /**
     * Whether both give the same rows from the same tables. The order of columns, the way that names and SQL are typed, and
     * defaults for columns that the tables lack do not count.
     */
    boolean givesTheRowsOf(DimensionDefinition other, Scope scope) {
        DimensionSettings its = other.settings;
        return hasKeyOf(other)
                && rowRules().equals(other.rowRules())
                && columnRules(scope).equals(other.columnRules(scope))
                && settings.otherColumns() == its.otherColumns()
                && settings.spelling() == its.spelling()
                && DimensionSettings.HOUSEKEEPING.stream()
                        .allMatch(usual -> settings.housekeeping(usual).equals(its.housekeeping(usual)))
                && settings.nullOpenEnd() == its.nullOpenEnd()
                && unknownMember().equals(other.unknownMember())
                && Objects.equals(settings.firstKey(), its.firstKey());
    }

    private List<String> rowRules() {
        QuerySettings query = settings.query();
        List<String> rules = new ArrayList<>(List.of(query.match().label(), canonical(query.where())));
        query.joins()
                .forEach(join -> rules.addAll(List.of(
                        folded(join.name()), canonical(join.on()), join.match().label(), canonical(join.prefer()))));
        return rules;
    }

    private Set<List<String>> columnRules(Scope scope) {
        return settings.columns().stream()
                .filter(column -> column.scd() != null || settings.otherColumns() != null)
                .filter(column -> !column.optional() || scope.has(column.formula()))
                .map(column -> List.of(
                        settings.spelling().column(column.name()),
                        column.formula().canonical(),
                        String.valueOf(column.scd())))
                .collect(Collectors.toSet());
    }

    private Optional<UnknownMemberSettings> unknownMember() {
        return Optional.ofNullable(settings.unknownMember())
                .map(member -> new UnknownMemberSettings(member.key(), member.values(), false));
    }

    private static String canonical(@Nullable Expression sql) {
        return sql == null ? "" : sql.canonical();
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
