package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.query.LogOrder;
import dev.hindsight.query.OutputFields;
import dev.hindsight.query.QueryStates;
import dev.hindsight.query.Reach;
import dev.hindsight.query.Read;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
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
            Reach reach = new Reach(stages, layout.query(), marks);
            reach.keysRestingOn(table.id(), rows).ifPresent(keys -> {
                map.requireWhole(Tallies.counting(stages.warehouse()));
                Alias a = Alias.of(table.rows(stages.dialect(), rows), "a");
                QueryStates states = new QueryStates(stages, layout.query(), reach.of(keys), 0);
                record(
                        stages,
                        states,
                        Alias.of(
                                stages.of(AdoptedStates.appliedTo(stages, layout, states, keys))
                                        .table(),
                                "s"),
                        erased,
                        stages.of(DSL.select(a.get(ArchiveLayout.ROW)).from(a.table()))
                                .table());
            });
        }
    }

    private void record(Stages stages, QueryStates states, Alias s, Predicate<Read> erased, TableLike<?> rows) {
        Alias b = Alias.of(
                layout.attributes().stream()
                        .filter(attribute -> attribute.source().reads().stream().anyMatch(erased))
                        .map(attribute -> hiddenChanges(states, attribute, s, erased, rows))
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

    private Select<org.jooq.Record> hiddenChanges(
            QueryStates states, Attribute attribute, Alias s, Predicate<Read> erased, TableLike<?> rows) {
        OutputFields output = states.output(attribute.index());
        List<Condition> blank =
                new ArrayList<>(List.of(s.get(output.valueNames().get(0)).isNull()));
        Table<?> from = s.table();
        for (int input : attribute.source().reads().stream()
                .filter(erased)
                .map(Read::input)
                .distinct()
                .toList()) {
            Alias e = Alias.of(rows, "erased" + input);
            from = from.leftJoin(e.table()).on(e.get(ArchiveLayout.ROW).eq(s.get(QueryStates.rowOf(input))));
            blank.add(e.get(ArchiveLayout.ROW).isNotNull());
        }
        Supplier<WindowSpecification> inOrder =
                () -> DSL.partitionBy(s.all(states.keyNames())).orderBy(s.get(States.STEP));
        Field<Long> isBlank = Sql.flag(DSL.or(blank));
        Map<String, Field<?>> fields = Sql.fields(s, LogOrder.POINT);
        fields.put(States.ROW, s.get(States.ROW));
        fields.put(
                "hidden",
                Sql.flag(isBlank.eq(Sql.ONE)
                        .and(DSL.lag(isBlank).over(inOrder.get()).eq(Sql.ONE))
                        .and(output.differs(s, inOrder, true))));
        Alias h = Alias.of(Sql.select(fields).from(from).where(s.has(States.LIVE)), "h");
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
