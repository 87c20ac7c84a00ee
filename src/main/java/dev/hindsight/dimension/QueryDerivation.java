package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.query.QueryStates;
import dev.hindsight.query.Reach;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Applies the rules to the states of a mapping's query. A batch derives the keys that it touches from their beginnings, and
 * writes the versions that came out otherwise.
 *
 * @param old the dimension as it was last built
 */
record QueryDerivation(Stages stages, DimensionLayout layout, KeyMap map, @Nullable Dimension old) {
    /**
     * What a batch does to the stored dimension.
     *
     * @param rows those that it adds or changes
     * @param added how many it adds
     * @param removes whether a stored version is no longer one, as a row that bears on the past can have it
     */
    record Batch(Stage rows, long added, boolean removes, SurrogateKeys.@Nullable Given newKeys) {}

    /** The versions of every key, as the archives give them up to their marks. */
    Derived versions(List<Long> marks) {
        return versions(new Reach(stages, layout.query(), marks).all());
    }

    /** Empty if the rows between the marks touch no key. */
    Optional<Batch> batch(List<Long> earlier, List<Long> marks) {
        Reach reach = new Reach(stages, layout.query(), marks);
        reach.expectSearches();
        if (layout.key().loose()) {
            stages.warehouse()
                    .expectSearches(
                            layout.tableDefinition(),
                            layout.key()
                                    .exact(stages.dialect(), index -> layout.attributes().get(index).compared().stream()
                                            .<Field<?>>map(column -> DSL.field(DSL.name(column.name())))
                                            .toList()));
        }
        return reach.keysTouchedAfter(earlier).map(keys -> {
            Derived derived = versions(reach.of(keys));
            Stage now = stages.of(derived.rows());
            Stage stored = stages.of(storedVersions(keys));
            Alias n = Alias.of(now.table(), "n");
            Alias s = Alias.of(stored.table(), "s");
            long kept = Sql.numbers(
                    stages.warehouse(),
                    DSL.select(DSL.count().as("kept"))
                            .from(n.table())
                            .join(s.table())
                            .on(s.get(layout.surrogateKey()).eq(n.get(layout.surrogateKey()))))[0];
            Stage rows = stages.of(DSL.select(n.all(Sql.names(layout.columns())))
                    .from(n.table())
                    .where(layout.hasEqualIn(s, n, DSL.noCondition()).not()));
            return new Batch(rows, now.size() - kept, kept != stored.size(), derived.newKeys());
        });
    }

    private Select<?> storedVersions(Stage keys) {
        Dialect dialect = stages.dialect();
        Alias k = Alias.of(keys.table(), "k");
        Alias d = Alias.of(dialect.table(layout.name()), "d");
        return DSL.select(d.all(Sql.names(layout.columns())))
                .from(k.table())
                .join(d.table())
                .on(Sql.pairwise(layout.keyOf(d), k.all(layout.key().names(dialect)), dialect::sameInJoin))
                .where(d.number(layout.surrogateKey()).gt(Sql.ZERO));
    }

    private Derived versions(Reach.Rows rows) {
        SurrogateKeys keys = layout.definition().hasKeyMap() ? new SurrogateKeys(stages, layout, map, old) : null;
        // An inherited key must stay with its commit, even if the mapping no longer reads what that changed in the
        // source.
        QueryStates states = new QueryStates(stages, layout.query(), rows, keys == null ? 0 : keys.inherited());
        QueryEvents events = new QueryEvents(layout, states, stages.dialect());
        Table<?> staged = stages.of(events.of(new HiddenBoundaries(layout, map).appliedTo(stages, states)))
                .table();
        Select<?> edges = new Versions(layout, events, staged, stages.dialect()).edges();
        Alias i = Alias.of(edges, "edge");
        Map<String, Field<?>> fields = Sql.fields(i, Sql.names(layout.columns()));
        if (keys != null) {
            fields.put(Versions.STEP, i.get(Versions.STEP));
        }
        Table<?> from = i.table();
        if (layout.notesCauses()) {
            Alias e = Alias.of(staged, "e");
            from = from.join(e.table()).on(e.get(States.STEP).eq(i.get(Versions.STEP)));
            fields.put(DimensionLayout.CAUSE, DSL.when(e.get(States.LSN).isNotNull(), e.get(QueryStates.CAUSE)));
        }
        Select<org.jooq.Record> opened =
                Sql.select(fields).from(from).where(stages.dialect().likely(i.has(Versions.OPENS)));
        if (keys == null) {
            return new Derived(opened, null);
        }
        Table<?> versions = stages.of(opened).table();
        SurrogateKeys.Given given = keys.give(versions, staged, states);
        return new Derived(given.applyTo(Alias.of(versions, "v")), given);
    }
}
