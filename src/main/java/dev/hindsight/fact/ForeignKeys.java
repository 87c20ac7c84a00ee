package dev.hindsight.fact;

import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Rebuild;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Finds the users' foreign keys that would stop a dimension's rebuild. One from a lookup's column never does. */
final class ForeignKeys {
    private ForeignKeys() {}

    /** A sentence for each, given the dimension as it is stored. */
    static List<String> stopping(Stages stages, @Nullable Dimension dimension, Rebuild rebuild, List<Fact> facts) {
        Select<?> moved = rebuild.movedKeys();
        if (dimension == null || moved == null) {
            return List.of();
        }
        Warehouse warehouse = stages.warehouse();
        List<String> obstacles =
                new ArrayList<>(warehouse.obstaclesToReplacing(rebuild.after().tableDefinition()));
        List<Reference> references = warehouse.referencesTo(dimension.name());
        Stage going = references.isEmpty() ? null : stages.of(moved);
        if (going == null || going.size() == 0) {
            return obstacles;
        }
        for (Reference key : references) {
            String start = "The foreign key " + key.name() + " of " + key.table();
            if (key.acts()) {
                obstacles.add(start + " has an ON DELETE action, and versions would go. Drop that action.");
            } else if (facts.stream().noneMatch(fact -> isOfALookup(key, fact, dimension))) {
                long rows = referring(warehouse, key, dimension, going);
                if (rows > 0) {
                    obstacles.add(start + " would stop it: in " + Text.count(rows, "row") + ", "
                            + String.join(", ", key.columns()) + " refers to a version that would go.");
                }
            }
        }
        return obstacles;
    }

    private static boolean isOfALookup(Reference key, Fact fact, Dimension dimension) {
        return fact.name().equalsIgnoreCase(key.table())
                && fact.lookupsInto(dimension.name()).stream()
                        .anyMatch(lookup -> key.columns().equals(List.of(lookup.column())));
    }

    private static long referring(Warehouse warehouse, Reference key, Dimension dimension, Stage going) {
        Alias theirs = Alias.of(warehouse.dialect().table(key.table()), "theirs");
        Alias d = Alias.of(warehouse.dialect().table(dimension.name()), "d");
        Alias g = Alias.of(going.table(), "g");
        return Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found"))
                        .from(g.table())
                        .join(d.table())
                        .on(d.get(dimension.housekeeping("surrogate_key")).eq(g.get(Rebuild.OLD_KEY)))
                        .join(theirs.table())
                        .on(Sql.pairwise(theirs.all(key.columns()), d.all(key.referenced()), Sql::equal)))[0];
    }
}
