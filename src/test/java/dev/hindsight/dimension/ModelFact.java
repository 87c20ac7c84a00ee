package dev.hindsight.dimension;

import dev.hindsight.dimension.TownDimension.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fact table as a mapping, and as a plain loop over its query's rows after each step. Its key is {@code id}.
 *
 * @param settings all of the mapping but its name, its deletes and its lookups
 */
record ModelFact(
        String name,
        String settings,
        Function<Step, List<Map<String, @Nullable String>>> query,
        List<String> columns,
        boolean keeps,
        List<ModelLookup> lookups) {

    /** One row, and where it last appeared, changed and went. */
    private static final class Life {
        /** Where each lookup's key was last set. */
        final Map<ModelLookup, Step> keyed = new HashMap<>();

        final Step inserted;
        Step changed;

        @Nullable
        Step deleted;

        Map<String, @Nullable String> row;

        Life(Map<String, @Nullable String> row, Step inserted) {
            this.row = row;
            this.inserted = inserted;
            changed = inserted;
        }
    }

    String mapping() {
        return "fact: %s\ndeletes: %s\n%slookups:\n%s"
                .formatted(
                        name,
                        keeps ? "keep" : "remove",
                        settings,
                        lookups.stream().map(ModelLookup::yaml).collect(Collectors.joining()));
    }

    /**
     * The rows by their key, with a version's name for each lookup.
     *
     * @param shown the product's rows, which only settle a tie between spellings
     */
    Map<String, Map<String, @Nullable String>> rows(
            List<Step> steps,
            Map<Kind, ModelDimension> dimensions,
            Map<String, Map<String, @Nullable String>> shown,
            Set<Rule> reached) {
        Map<String, Life> lives = new TreeMap<>();
        steps.forEach(step -> take(step, lives, reached));
        Map<String, Map<String, @Nullable String>> rows = new TreeMap<>();
        lives.forEach((id, life) -> {
            Map<String, @Nullable String> row = new TreeMap<>(Map.of("id", id));
            columns.forEach(column -> row.put(column, life.row.get(column)));
            row.put("inserted_at", timeOf(life.inserted));
            row.put("changed_at", timeOf(life.changed));
            if (keeps) {
                row.put("deleted_at", timeOf(life.deleted));
            }
            for (ModelLookup lookup : lookups) {
                Step keyed = life.keyed.getOrDefault(lookup, life.inserted);
                List<String> right = lookup.answers(life.row, keyed, dimensions.get(lookup.dimension()), reached);
                String given = shown.getOrDefault(id, Map.of()).get(lookup.name());
                row.put(lookup.name(), given != null && right.contains(given) ? given : right.get(0));
            }
            Rule.FACT_OLDER_THAN_THE_ARCHIVE.note(reached, life.inserted.lsn() == null);
            Rule.FACT_CHANGED.note(reached, life.changed != life.inserted);
            Rule.FACT_KEPT.note(reached, life.deleted != null);
            Rule.FACT_FROM_A_REPAIR.note(reached, life.changed.repair());
            Rule.LOOKUP_KEY_CHANGED.note(reached, !life.keyed.isEmpty());
            rows.put(id, row);
        });
        return rows;
    }

    private void take(Step step, Map<String, Life> lives, Set<Rule> reached) {
        Map<String, Map<String, @Nullable String>> present =
                query.apply(step).stream().collect(Collectors.toMap(row -> row.get("id"), row -> row));
        if (!keeps) {
            Rule.FACT_REMOVED.note(reached, lives.keySet().retainAll(present.keySet()));
        }
        lives.forEach((id, life) -> {
            if (life.deleted == null && !present.containsKey(id)) {
                life.deleted = step;
            }
        });
        present.forEach((id, row) -> {
            Life life = lives.get(id);
            if (life == null || life.deleted != null) {
                Rule.FACT_BACK_AGAIN.note(reached, life != null);
                lives.put(id, new Life(row, step));
            } else {
                change(life, row, step);
            }
        });
    }

    private void change(Life life, Map<String, @Nullable String> row, Step step) {
        List<String> changed = Stream.concat(columns.stream(), lookups.stream().flatMap(ModelLookup::inputs))
                .filter(column -> !Objects.equals(row.get(column), life.row.get(column)))
                .toList();
        if (!changed.isEmpty()) {
            life.changed = step;
        }
        lookups.stream()
                .filter(lookup -> changed.contains(lookup.key()))
                .forEach(lookup -> life.keyed.put(lookup, step));
        life.row = row;
    }

    private static @Nullable String timeOf(@Nullable Step step) {
        return step == null || step.lsn() == null ? null : step.time().toString();
    }
}
