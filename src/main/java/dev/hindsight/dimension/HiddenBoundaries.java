package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.query.LogOrder;
import dev.hindsight.query.OutputFields;
import dev.hindsight.query.QueryStates;
import dev.hindsight.query.Read;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * The changes that an erasure leaves NULL on both sides. The archive notes where an erased value itself changed, but not where a
 * computed one did, or where a row moved on to another match. Those go into the {@link KeyMap} while they still show.
 *
 * <pre>
 * credit   band        with credit erased
 *    100   low         NULL
 *    200   low         NULL
 *   9000   high        NULL   a boundary, so its version stays
 * </pre>
 */
record HiddenBoundaries(DimensionLayout layout, KeyMap map) {
    private static final List<String> OF_AN_ENTRY = Stream.concat(
                    Stream.of(KeyMap.SOURCE_ROW, KeyMap.READING), MapEntries.POINT.stream())
            .toList();

    /** The states, in which each boundary on record counts as a hidden change. */
    Select<?> appliedTo(Stages stages, QueryStates states, Select<?> all) {
        List<Attribute> erasable = layout.attributes().stream()
                .filter(attribute -> states.output(attribute.index()).hidesChanges())
                .toList();
        if (erasable.isEmpty() || !map.exists()) {
            return all;
        }
        Dialect dialect = stages.dialect();
        Alias m = Alias.of(new MapEntries(dialect, layout, map).under(states.sourceRows(), KeyMap.Kind.BOUNDARY), "m");
        Map<String, Field<?>> flags = Sql.fields(m, states.keyNames());
        flags.putAll(Sql.fields(m, MapEntries.POINT));
        List<Field<?>> point = List.copyOf(flags.values());
        erasable.forEach(attribute -> flags.put(
                states.output(attribute.index()).hidden(),
                DSL.max(Sql.flag(m.get(KeyMap.READING).eq(reading(attribute))))));
        Alias b = Alias.of(
                stages.of(Sql.select(flags).from(m.table()).groupBy(point)).table(), "b");
        Alias s = Alias.of(all, "s");
        Map<String, Field<?>> fields = Sql.fields(s, States.namesOf(all));
        erasable.stream()
                .map(attribute -> states.output(attribute.index()).hidden())
                .forEach(hidden -> fields.put(hidden, Sql.flag(s.has(hidden).or(b.has(hidden)))));
        return Sql.select(fields)
                .from(s.table())
                .leftJoin(b.table())
                .on(MapEntries.isAt(dialect, b, s, states.keyNames()));
    }

    /**
     * Records those that an erasure is about to hide, in a column of any type: a rebuild may yet make it type 2.
     *
     * @param rows whether an archived row of the table is to be erased
     */
    void record(List<Long> marks, ArchivedTable table, List<String> columns, Function<Alias, Condition> rows) {
        Predicate<Read> erased = read -> layout.tables().get(read.input()).id() == table.id()
                && columns.stream().anyMatch(read.column().name()::equalsIgnoreCase);
        if (layout.attributes().stream()
                .flatMap(attribute -> attribute.source().reads().stream())
                .noneMatch(erased)) {
            return;
        }
        try (Stages stages = new Stages(map.archive().warehouse())) {
            ErasedStates.of(stages, layout, marks, table, rows).ifPresent(touched -> record(stages, touched, erased));
        }
    }

    private void record(Stages stages, ErasedStates touched, Predicate<Read> erased) {
        map.requireWhole(Tallies.counting(stages.warehouse()));
        Alias b = Alias.of(
                layout.attributes().stream()
                        .filter(attribute -> attribute.source().reads().stream().anyMatch(erased))
                        .map(attribute -> hiddenChanges(touched, attribute, erased))
                        .reduce(Select::union)
                        .orElseThrow(),
                "b");
        Map<String, Field<?>> fields = Sql.fields(b, OF_AN_ENTRY);
        fields.put(KeyMap.ENTRY, DSL.rowNumber().over(DSL.orderBy(b.get(KeyMap.SOURCE_ROW), b.get(KeyMap.LSN))));
        map.append(
                stages,
                layout.lineage().filedAs(),
                KeyMap.Kind.BOUNDARY,
                Sql.select(fields).from(b.table()),
                OF_AN_ENTRY);
    }

    private Select<org.jooq.Record> hiddenChanges(ErasedStates touched, Attribute attribute, Predicate<Read> erased) {
        OutputFields output = touched.states().output(attribute.index());
        Alias s = touched.history();
        Supplier<WindowSpecification> inOrder = touched::inOrder;
        List<Integer> inputs = attribute.source().reads().stream()
                .filter(erased)
                .map(Read::input)
                .distinct()
                .toList();
        Field<Long> isBlank =
                Sql.flag(s.get(output.valueNames().get(0)).isNull().or(touched.restsOnErased(inputs)));
        Map<String, Field<?>> fields = Sql.fields(s, LogOrder.POINT);
        fields.put(States.ROW, s.get(States.ROW));
        fields.put(
                "hidden",
                Sql.flag(isBlank.eq(Sql.ONE)
                        .and(DSL.lag(isBlank).over(inOrder.get()).eq(Sql.ONE))
                        .and(output.differs(s, inOrder, true))));
        Alias h = Alias.of(Sql.select(fields).from(touched.besideErased(inputs)).where(s.has(States.LIVE)), "h");
        Map<String, Field<?>> entry = Sql.fields(h, List.of());
        entry.put(KeyMap.SOURCE_ROW, h.get(States.ROW));
        entry.put(KeyMap.READING, reading(attribute));
        Sql.putAll(entry, MapEntries.POINT, h.all(LogOrder.POINT));
        return Sql.select(entry)
                .from(h.table())
                .where(h.has("hidden"), h.get(LogOrder.LSN).isNotNull());
    }

    private Field<Object> reading(Attribute attribute) {
        return layout.dialect().literal(attribute.reading(), SqlType.TEXT);
    }
}
