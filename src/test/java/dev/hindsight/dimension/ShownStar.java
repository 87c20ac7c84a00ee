package dev.hindsight.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.dimension.TownDimension.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code export} shows of a {@link ModelStar}'s tables at one time. A table that is not built yet has no rows. */
record ShownStar(Map<String, List<Map<String, @Nullable String>>> tables) {
    private static final String UNKNOWN_KEY = "-1";

    /** Fails if a fact has a key that its dimension lacks. */
    static ShownStar of(LiveProject project, ModelStar star) {
        Map<String, List<Map<String, @Nullable String>>> tables = new TreeMap<>();
        Stream.concat(
                        Stream.of(Kind.values()).map(Kind::table),
                        star.facts().stream().map(ModelFact::name))
                .forEach(table -> tables.put(table, project.exportIfBuilt(table)));
        ShownStar shown = new ShownStar(tables);
        star.facts().forEach(shown::rows);
        return shown;
    }

    boolean isBuilt(Kind kind) {
        return !tables.get(kind.table()).isEmpty();
    }

    /** Without the unknown member. */
    List<Map<String, @Nullable String>> versions(Kind kind) {
        return tables.get(kind.table()).stream()
                .filter(row -> !UNKNOWN_KEY.equals(row.get("surrogate_key")))
                .toList();
    }

    /** By their key, with the name of its version for each surrogate key. */
    Map<String, Map<String, @Nullable String>> rows(ModelFact fact) {
        Map<String, Map<String, @Nullable String>> rows = new TreeMap<>();
        tables.get(fact.name()).forEach(row -> assertThat(rows.put(row.get("id"), new TreeMap<>(row)))
                .as("a second row of one key in " + fact.name())
                .isNull());
        for (ModelLookup lookup : fact.lookups()) {
            Map<String, String> names = names(lookup.dimension());
            for (Map<String, @Nullable String> row : rows.values()) {
                assertThat(names).as("%s of %s", lookup.name(), row).containsKey(row.get(lookup.name()));
                row.put(lookup.name(), names.get(row.get(lookup.name())));
            }
        }
        return rows;
    }

    /** The collector fails on a surrogate key that two versions have. */
    private Map<String, String> names(Kind kind) {
        return new HashMap<>(tables.get(kind.table()).stream()
                .collect(Collectors.toMap(
                        row -> row.get("surrogate_key"),
                        row -> UNKNOWN_KEY.equals(row.get("surrogate_key"))
                                ? ModelLookup.UNKNOWN
                                : ModelLookup.nameOf(kind, row))));
    }

    /** The surrogate keys in a fact's rows. */
    List<List<@Nullable String>> keys(ModelFact fact) {
        return tables.get(fact.name()).stream()
                .map(row -> fact.lookups().stream()
                        .map(lookup -> row.get(lookup.name()))
                        .toList())
                .toList();
    }
}
