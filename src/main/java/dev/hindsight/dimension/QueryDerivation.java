package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.query.QueryStates;
import dev.hindsight.query.Reach;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.SoughtKeys;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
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

    /** Versions, before they are set beside the inferred members. */
    private record Numbered(Derived versions, TableLike<?> unnumbered, @Nullable InferredMembers inferred) {}

    /**
     * The versions of every key, as the archives give them up to their marks, and the inferred members.
     *
     * @param lastEntry members that the key map has inferred after this entry are left out
     */
    Derived versions(List<Long> marks, long lastEntry) {
        Numbered all = versions(new Reach(stages, layout.query(), marks).all(), null, lastEntry);
        return all.inferred() == null
                ? all.versions()
                : new Derived(
                        all.versions().rows().unionAll(all.inferred().rowsBeside(all.unnumbered())),
                        all.versions().newKeys());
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
            if (layout.adopted() != null) {
                layout.adopted().expectSearches(stages.warehouse(), layout);
            }
        }
        return reach.touchedAfter(earlier).map(reached -> {
            Stage keys = reached.keys();
            Numbered touched = versions(reached.rows(), keys, Long.MAX_VALUE);
            Stage now = stages.of(touched.versions().rows());
            Stage stored = stages.of(storedRows(keys, touched));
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
            return new Batch(
                    rows,
                    now.size() - kept,
                    kept != stored.size(),
                    touched.versions().newKeys());
        });
    }

    /** The versions of some keys, and the inferred rows that their new versions replace. */
    private Select<?> storedRows(Stage keys, Numbered touched) {
        Dialect dialect = stages.dialect();
        Alias d = Alias.of(dialect.table(layout.name()), "d");
        List<Field<?>> columns = d.all(Sql.names(layout.columns()));
        var versions = DSL.select(columns)
                .from(SoughtKeys.in(
                                stages.warehouse(), keys.table(), layout.key().names(dialect))
                        .joinedTo(d, layout.keyOf(d)))
                .where(d.number(layout.surrogateKey()).gt(Sql.ZERO));
        if (touched.inferred() == null) {
            return versions;
        }
        Condition inferred = d.text(layout.housekeeping("opened_by")).eq(DSL.inline(Members.INFERRED));
        Alias i = Alias.of(touched.inferred().numbersOf(touched.unnumbered()), "replaced");
        return versions.and(inferred.not())
                .unionAll(DSL.select(columns)
                        .from(i.table())
                        .join(d.table())
                        .on(d.get(layout.surrogateKey()).eq(i.get(InferredMembers.NUMBER)))
                        .where(inferred));
    }

    /** @param touched the business keys that the rows are of; null for all */
    private Numbered versions(Reach.Rows rows, @Nullable Stage touched, long lastEntry) {
        SurrogateKeys keys = layout.definition().hasKeyMap() ? new SurrogateKeys(stages, layout, map, old) : null;
        // An inherited key must stay with its commit, even if the mapping no longer reads what that changed.
        QueryStates states = new QueryStates(stages, layout.query(), rows, keys == null ? 0 : keys.inherited());
        QueryEvents events = new QueryEvents(layout, states, stages.dialect());
        Select<?> history = AdoptedStates.appliedTo(stages, layout, states, touched);
        Select<?> amended = new HiddenBoundaries(layout, map).appliedTo(stages, states, history);
        // The rules read the events more than once, and those of joins are staged already.
        TableLike<?> all = layout.tables().size() > 1 && amended == history && layout.adopted() == null
                ? events.of(amended)
                : stages.of(events.of(amended)).table();
        Select<?> edges = new Versions(layout, events, all, stages.dialect()).edges();
        Alias i = Alias.of(edges, "edge");
        Map<String, Field<?>> fields = Sql.fields(i, Sql.names(layout.columns()));
        if (keys != null) {
            fields.put(Versions.STEP, i.get(Versions.STEP));
        }
        Table<?> from = i.table();
        if (layout.notesCauses()) {
            Alias e = Alias.of(all, "e");
            from = from.join(e.table()).on(e.get(States.STEP).eq(i.get(Versions.STEP)));
            fields.put(DimensionLayout.CAUSE, DSL.when(e.get(States.LSN).isNotNull(), e.get(QueryStates.CAUSE)));
        }
        Select<org.jooq.Record> opened =
                Sql.select(fields).from(from).where(stages.dialect().likely(i.has(Versions.OPENS)));
        if (keys == null) {
            return new Numbered(new Derived(opened, null), opened, null);
        }
        Table<?> versions = stages.of(opened).table();
        InferredMembers inferred =
                keys.numbering().inferred() == 0 ? null : new InferredMembers(stages, layout, map, lastEntry);
        SurrogateKeys.Given given = keys.give(versions, all, states, inferred);
        return new Numbered(new Derived(given.applyTo(Alias.of(versions, "v")), given), versions, inferred);
    }
}
