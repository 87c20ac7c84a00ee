package dev.hindsight.dimension;

import static dev.hindsight.archive.KeyMap.ENTRY;
import static dev.hindsight.archive.KeyMap.OCCURRENCE;
import static dev.hindsight.archive.KeyMap.SOURCE_ROW;
import static dev.hindsight.archive.KeyMap.SURROGATE_KEY;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.query.LogOrder;
import dev.hindsight.query.QueryStates;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a dimension's versions by its {@link KeyMap}. New entries commit before the rows that bear them, so a load that is
 * killed between the two finds the same numbers again.
 *
 * <p>A dimension that had reached archive row 40 when it gained the map:
 *
 * <pre>
 * id  opens with             key
 *  7  its own row 3            3    inherited: the row's number, as it always was
 *  7  a change of its city    41    from the map
 *  7  its own row 25          25    inherited
 *  7  its own row 52          42    new: the next number, whichever table changed
 * </pre>
 */
final class SurrogateKeys {
    private static final String STEP = "version_step";
    private static final List<String> OF_A_KEY = Stream.concat(
                    Stream.of(SURROGATE_KEY, SOURCE_ROW, OCCURRENCE), MapEntries.POINT.stream())
            .toList();

    private final Stages stages;
    private final Dialect dialect;
    private final DimensionLayout layout;
    private final KeyMap map;
    private final Numbering numbering;

    /** Whether the map has yet to record what the dimension inherits. */
    private final boolean gainsMap;

    /** @param built the dimension as it was last built */
    SurrogateKeys(Stages stages, DimensionLayout layout, KeyMap map, @Nullable Dimension built) {
        this.stages = stages;
        this.layout = layout;
        this.map = map;
        dialect = stages.dialect();
        Adoption adoption = layout.adoption();
        Dimension last = built == null ? layout.lineage().dropped() : built;
        Dimension old = last == null
                        || layout.adopted() == null
                        || last.restsOn(layout.adopted().table())
                ? last
                : null;
        // A dropped one may have come further than a map that was restored, so the map is read whole.
        Numbering known = built == null || old == null || old.numbering() == null ? Numbering.NONE : old.numbering();
        long length = map.length();
        long[] later = length == known.entries() ? new long[4] : laterThan(known.entries());
        long recorded = Math.max(known.inherited(), later[1]);
        // After a rebuild that was killed, the dimension may have gone on without the map.
        long inherited = old != null && old.numbering() == null ? Math.max(recorded, old.lastRow()) : recorded;
        gainsMap = inherited > recorded || (known.entries() == 0 && later[0] == 0);
        long highest = LongStream.of(known.highest(), later[2], inherited, adoption == null ? 0 : adoption.highestKey())
                .max()
                .orElseThrow();
        numbering = new Numbering(length, inherited, highest, known.inferred() + later[3]);
    }

    /** The number of entries that have a key, what is inherited, the highest key, and the number of inferred entries. */
    private long[] laterThan(long entry) {
        Alias m = Alias.of(layout.entriesIn(map), "m");
        Field<Long> key = m.number(SURROGATE_KEY);
        return Sql.numbers(
                stages.warehouse(),
                DSL.select(
                                DSL.count(key).as("found"),
                                DSL.max(DSL.when(KeyMap.Kind.INHERITED.isOf(m), key))
                                        .as("inherited"),
                                DSL.max(key).as("highest"),
                                DSL.sum(Sql.flag(InferredMembers.isEntry(m))).as("inferred"))
                        .from(m.table())
                        .where(m.number(ENTRY).gt(DSL.inline(entry))));
    }

    /** With all that the map has by now. */
    Numbering numbering() {
        return numbering;
    }

    /** The number below the next one to give. */
    long last() {
        Long firstKey = layout.settings().firstKey();
        return Math.max(numbering.highest(), firstKey == null ? 0 : firstKey - 1);
    }

    long inherited() {
        return numbering.inherited();
    }

    /**
     * Finds or gives the key of each version.
     *
     * @param versions rows of the dimension, each with its {@link Versions#STEP}
     * @param events those that the versions were cut from
     */
    Given give(TableLike<?> versions, TableLike<?> events, QueryStates states, @Nullable InferredMembers inferred) {
        Alias v = Alias.of(versions, "v");
        Alias o = Alias.of(openings(v, Alias.of(events, "e"), states), "o");
        Map<String, Field<?>> fields =
                Sql.fields(o, List.of(STEP, SOURCE_ROW, OCCURRENCE, QueryStates.TICK, QueryStates.FIRST_ROW));
        Sql.putAll(fields, MapEntries.POINT, o.all(LogOrder.POINT));
        Field<Long> row = o.number(SOURCE_ROW);
        Field<Long> key = DSL.when(o.has(QueryStates.SOURCE_CHANGED).and(row.le(DSL.inline(inherited()))), row);
        if (layout.adopted() != null) {
            key = o.number(AdoptedStates.ADOPTED_KEY);
        }
        Table<?> from = o.table();
        if (numbering.entries() > 0) {
            Alias k = Alias.of(stages.of(given(states)).table(), "k");
            from = from.leftJoin(k.table())
                    .on(MapEntries.isAt(dialect, k, o, states.keyNames()))
                    .and(k.get(OCCURRENCE).eq(o.get(OCCURRENCE)));
            key = DSL.coalesce(key, k.number(SURROGATE_KEY));
        }
        fields.put(SURROGATE_KEY, key);
        Alias n = Alias.of(stages.of(Sql.select(fields).from(from)).table(), "n");
        Condition isNew = n.get(SURROGATE_KEY).isNull();
        Optional<Table<?>> takenOver = Optional.ofNullable(inferred)
                .flatMap(members -> members.takenOverBy(
                        DSL.select(v.all(Stream.concat(Sql.names(layout.columns()).stream(), Stream.of(Versions.STEP))
                                        .toList()))
                                .from(v.table())
                                .join(n.table())
                                .on(n.get(STEP).eq(v.get(Versions.STEP)))
                                .where(isNew)));
        List<Field<?>> order = new ArrayList<>(n.all(List.of(QueryStates.TICK, QueryStates.FIRST_ROW, STEP)));
        Table<?> fresh = n.table();
        Field<Long> takenKey = dialect.literal(null, SqlType.BIGINT).coerce(Long.class);
        if (takenOver.isPresent()) {
            Alias t = Alias.of(takenOver.get(), "t");
            fresh = fresh.leftJoin(t.table()).on(t.get(InferredMembers.TAKER).eq(n.get(STEP)));
            takenKey = t.number(InferredMembers.NUMBER);
            // They come last, so that the new numbers have no holes.
            order.add(0, Sql.flag(takenKey.isNotNull()));
        }
        Field<?> place = DSL.rowNumber().over(DSL.orderBy(order));
        Map<String, Field<?>> added = Sql.fields(n, OF_A_KEY);
        added.put(STEP, n.get(STEP));
        added.put(ENTRY, place);
        added.put(
                SURROGATE_KEY,
                DSL.coalesce(takenKey, dialect.literal(last(), SqlType.BIGINT).plus(place)));
        Stage entries = stages.of(Sql.select(added).from(fresh).where(isNew));
        long taken = takenOver
                .map(table -> Sql.count(stages.warehouse(), Alias.of(table, "t")))
                .orElse(0L);
        return new Given(n, entries, entries.size() == taken ? numbering.highest() : last() + entries.size() - taken);
    }

    /** Where each version opens. */
    private Select<?> openings(Alias version, Alias event, QueryStates states) {
        List<String> keyNames = states.keyNames();
        Alias first = Alias.of(states.firstRows(), "f");
        boolean pointsRepeat = layout.query().order().hasRestarts() || layout.adopted() != null;
        Map<String, Field<?>> fields = Sql.fields(event, keyNames);
        fields.putAll(Sql.fields(event, LogOrder.POINT));
        fields.put(
                OCCURRENCE,
                pointsRepeat
                        ? DSL.rowNumber().over(DSL.partitionBy(fields.values()).orderBy(event.get(States.STEP)))
                        : Sql.ONE);
        fields.put(QueryStates.FIRST_ROW, first.get(QueryStates.FIRST_ROW));
        fields.putAll(Sql.fields(event, List.of(QueryStates.TICK, QueryStates.SOURCE_CHANGED)));
        if (layout.adopted() != null) {
            fields.put(AdoptedStates.ADOPTED_KEY, event.get(AdoptedStates.ADOPTED_KEY));
        }
        fields.put(STEP, event.get(States.STEP));
        fields.put(SOURCE_ROW, event.get(States.ROW));
        return Sql.select(fields)
                .from(version.table())
                .join(event.table())
                .on(event.get(States.STEP).eq(version.get(Versions.STEP)))
                .leftJoin(first.table())
                .on(Sql.pairwise(first.all(keyNames), event.all(keyNames), dialect::sameInJoin));
    }

    /** The numbers that these business keys have been given. One that an inherited key has overtaken was never in use. */
    private Select<?> given(QueryStates states) {
        Alias m = Alias.of(new MapEntries(dialect, layout, map).under(states.sourceRows(), KeyMap.Kind.KEY), "m");
        Map<String, Field<?>> fields = Sql.fields(m, states.keyNames());
        fields.putAll(Sql.fields(m, MapEntries.POINT));
        fields.put(OCCURRENCE, m.get(OCCURRENCE));
        List<Field<?>> identity = List.copyOf(fields.values());
        fields.put(SURROGATE_KEY, DSL.min(m.number(SURROGATE_KEY)));
        return Sql.select(fields)
                .from(m.table())
                .where(m.number(SURROGATE_KEY).gt(DSL.inline(inherited())))
                .groupBy(identity);
    }

    /** The keys of one derivation. Those that are new hold only once they are stored. */
    final class Given {
        private final Alias all;
        private final Stage added;
        private final long highest;
        private boolean stored;

        private Given(Alias all, Stage added, long highest) {
            this.all = all;
            this.added = added;
            this.highest = highest;
        }

        /** The versions' rows, under their keys. */
        Select<org.jooq.Record> applyTo(Alias versions) {
            Alias a = Alias.of(added.table(), "added");
            Map<String, Field<?>> fields = new LinkedHashMap<>(Sql.fields(versions, Sql.names(layout.columns())));
            fields.put(layout.surrogateKey(), DSL.coalesce(all.number(SURROGATE_KEY), a.number(SURROGATE_KEY)));
            return Sql.select(fields)
                    .from(versions.table())
                    .join(all.table())
                    .on(all.get(STEP).eq(versions.get(Versions.STEP)))
                    .leftJoin(a.table())
                    .on(a.get(STEP).eq(all.get(STEP)));
        }

        /** Every number that the dimension has or had, as the map will know them. */
        Openings openings() {
            return stored
                    ? new Openings(dialect, layout, inherited(), map, null)
                    : new Openings(dialect, layout, inherited(), numbering.entries() > 0 ? map : null, added.table());
        }

        /** What the dimension's numbering is once they are stored. */
        Numbering numbering() {
            return new Numbering(
                    numbering.entries() + (gainsMap ? 1 : 0) + added.size(),
                    inherited(),
                    highest,
                    numbering.inferred());
        }

        Numbering store() {
            if (gainsMap) {
                Stage entry = stages.of(
                        List.of(new Column(ENTRY, SqlType.BIGINT), new Column(SURROGATE_KEY, SqlType.BIGINT)),
                        rows -> rows.accept(new Object[] {1L, inherited()}));
                map.append(
                        stages,
                        layout.lineage().filedAs(),
                        KeyMap.Kind.INHERITED,
                        entry.table(),
                        List.of(SURROGATE_KEY));
            }
            if (added.size() > 0) {
                map.append(stages, layout.lineage().filedAs(), KeyMap.Kind.KEY, added.table(), OF_A_KEY);
            }
            stored = true;
            return numbering();
        }
    }
}
