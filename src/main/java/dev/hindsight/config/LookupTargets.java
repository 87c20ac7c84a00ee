package dev.hindsight.config;

import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the dimension that each lookup means among the mappings, and changes the two lists to match. */
record LookupTargets(List<Mapping> usable, List<Failure> faults) {

    void resolve() {
        List<String> dimensions = usable.stream()
                .map(Mapping::dimension)
                .filter(Objects::nonNull)
                .map(DimensionSettings::name)
                .toList();
        // A bad file may be the one that has it.
        boolean allRead = faults.isEmpty();
        usable.replaceAll(mapping -> {
            try {
                return resolved(mapping, dimensions, allRead);
            } catch (Failure fault) {
                faults.add(fault);
                return mapping.with(null, null);
            }
        });
        List<String> inferredInto = usable.stream()
                .flatMap(mapping -> Stream.ofNullable(mapping.fact()))
                .flatMap(fact -> fact.lookups().stream())
                .filter(LookupSettings::infers)
                .map(LookupSettings::dimension)
                .toList();
        usable.replaceAll(mapping -> mapping.dimension() != null
                        && inferredInto.contains(mapping.dimension().name())
                ? mapping.takingInferred()
                : mapping);
    }

    private static Mapping resolved(Mapping mapping, List<String> dimensions, boolean allRead) {
        FactSettings fact = mapping.fact();
        if (fact == null) {
            return mapping;
        }
        List<LookupSettings> lookups = fact.lookups().stream()
                .map(lookup -> {
                    Optional<String> meant = meant(lookup.dimension(), dimensions);
                    if (meant.isEmpty() && allRead) {
                        throw mapping.places()
                                .fault(
                                        "no mapping has the dimension " + lookup.dimension() + "."
                                                + Suggestions.didYouMean(lookup.dimension(), dimensions),
                                        "lookups",
                                        lookup.name(),
                                        "dimension");
                    }
                    return lookup.into(meant.orElse(lookup.dimension()));
                })
                .toList();
        return mapping.with(null, new FactSettings(fact.table(), fact.keepsDeleted(), lookups));
    }

    /** It may be written as the dimension's own mapping writes it, or as the warehouse has it. */
    private static Optional<String> meant(String typed, List<String> dimensions) {
        return Stream.of(typed, typed.replaceAll("[\\[\\]]", ""), WarehouseNames.snakeCase(typed))
                .flatMap(spelling -> dimensions.stream().filter(spelling::equalsIgnoreCase))
                .findFirst();
    }
}
