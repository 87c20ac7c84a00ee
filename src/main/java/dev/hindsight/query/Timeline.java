package dev.hindsight.query;

import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Numbers the points at which any input's state begins, so that one bigint, a tick, orders them all. Ticks hold only within
 * one derivation. Each point has a row for each input that changed there, with that table's commit time.
 */
final class Timeline {
    /** The first tick at which a row of {@link #intervals} holds. */
    static final String FROM = "from_tick";

    /** The first at which it does not. */
    static final String TO = "to_tick";

    static final String TICK = "tick";
    private static final String BIT = "input_bit";

    private final Stages stages;
    private final Stage points;

    /** With no join, a state's row may be a surrogate key, which a second repair at the same LSN must not change. */
    private final boolean keepsFirstRows;

    Timeline(Stages stages, List<InputStates> inputs) {
        this.stages = stages;
        keepsFirstRows = inputs.size() == 1;
        Alias p = Alias.of(
                inputs.stream().map(Timeline::pointsOf).reduce(Select::unionAll).orElseThrow(), "p");
        Map<String, Field<?>> fields = Sql.fields(p, LogOrder.POINT);
        fields.putAll(Sql.fields(p, List.of(BIT, States.TIME)));
        fields.put(TICK, DSL.denseRank().over(DSL.orderBy(p.all(LogOrder.POINT))));
        points = stages.of(Sql.select(fields).from(p.table()));
    }

    private static Select<org.jooq.Record> pointsOf(InputStates states) {
        Alias s = Alias.of(states.table(), "s");
        Map<String, Field<?>> fields = Sql.fields(s, LogOrder.POINT);
        fields.put(BIT, DSL.inline(states.input().bit()));
        fields.put(States.TIME, DSL.min(s.get(States.TIME)));
        return Sql.select(fields).from(s.table()).groupBy(s.all(LogOrder.POINT));
    }

    /** A tick after all others. */
    long end() {
        return points.size() + 1;
    }

    /** Has the columns of {@link LogOrder#POINT}, {@link States#TIME} and {@link #TICK}. */
    Table<?> table() {
        return points.table();
    }

    /** Finds the row of a tick for the first of some inputs, which are given as the sum of their bits. */
    static Condition isAt(Dialect dialect, Alias point, Field<Long> tick, Field<Long> inputs) {
        Field<Long> bit = point.number(BIT);
        return point.number(TICK)
                .eq(tick)
                .and(dialect.likely(Sql.remainder(inputs, bit.plus(bit)).eq(bit)));
    }

    /**
     * The states in which an input's records exist, each with {@link #FROM} and {@link #TO}. A state's {@link
     * InputStates#changed} becomes the step of the column's last change.
     */
    Table<?> intervals(InputStates states) {
        Alias s = Alias.of(states.table(), "s");
        Alias t = Alias.of(table(), "t");
        var record = DSL.partitionBy(s.all(states.keyNames())).orderBy(s.get(States.STEP));
        var soFar = DSL.partitionBy(s.all(states.keyNames()))
                .orderBy(s.get(States.STEP))
                .rowsUnboundedPreceding();
        Map<String, Field<?>> fields = Sql.fields(s, states.contents());
        fields.put(States.STEP, s.get(States.STEP));
        if (keepsFirstRows) {
            fields.putAll(Sql.fields(s, states.keyNames()));
        }
        IntStream.range(0, states.input().columns().size())
                .filter(states::meetsConversions)
                .mapToObj(InputStates::changed)
                .forEach(changed ->
                        fields.put(changed, DSL.max(s.number(changed)).over(soFar)));
        // Two repairs at one LSN are one step, and the archive's own order decides what it leaves.
        fields.put(FROM, DSL.max(t.number(TICK)).over(soFar));
        fields.put(
                TO,
                DSL.coalesce(
                        DSL.lead(t.number(TICK)).over(stages.dialect().offsetWindow(record, soFar)),
                        DSL.inline(end())));
        List<String> names = List.copyOf(fields.keySet());
        fields.put(States.LIVE, s.get(States.LIVE));
        Alias i = Alias.of(
                Sql.select(fields)
                        .from(s.table())
                        .join(t.table())
                        .on(Sql.pairwise(s.all(LogOrder.POINT), t.all(LogOrder.POINT), Sql::equal))
                        .and(t.number(BIT).eq(DSL.inline(states.input().bit()))),
                "i");
        Table<?> live = stages.of(DSL.select(i.all(names))
                        .from(i.table())
                        .where(i.has(States.LIVE), keepsFirstRows ? DSL.noCondition() : lasts(i)))
                .table();
        return keepsFirstRows ? withFirstRows(live, names, states.keyNames()) : live;
    }

    private static Condition lasts(Alias interval) {
        return interval.number(FROM).lt(interval.number(TO));
    }

    /** Drops the states that last no tick, of which there are seldom any. One that begins with them takes the first's row. */
    private Table<?> withFirstRows(Table<?> intervals, List<String> names, List<String> keyNames) {
        Alias i = Alias.of(intervals, "i");
        Select<?> empty = DSL.select(i.get(FROM)).from(i.table()).where(lasts(i).not());
        if (Sql.count(stages.warehouse(), Alias.of(empty, "e")) == 0) {
            return intervals;
        }
        Map<String, Field<?>> fields = Sql.fields(i, names);
        fields.put(
                States.ROW,
                DSL.min(i.number(States.ROW))
                        .over(DSL.partitionBy(i.all(Stream.concat(keyNames.stream(), Stream.of(FROM))
                                .toList()))));
        Alias k = Alias.of(Sql.select(fields).from(i.table()), "k");
        return stages.of(DSL.select(k.all(names)).from(k.table()).where(lasts(k)))
                .table();
    }
}
