package dev.hindsight.query;

import static dev.hindsight.query.Timeline.FROM;
import static dev.hindsight.query.Timeline.TO;

import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * A join by values that no two rows ever had at once, as a foreign key's are. With its gaps filled, each value has one answer at
 * every tick, so the {@link Spans} are cut by overlaps alone.
 *
 * <pre>
 * states of city 1   step 5 for 3 to 4, step 8 for 4 to 6
 * answers            none until 3, step 5 for 3 to 4, step 8 for 4 to 6, none from 6
 * span               customer 7 in city 1, ticks 2 to 9
 * new spans          none for 2 to 3, step 5 for 3 to 4, step 8 for 4 to 6, none for 6 to 9
 * </pre>
 *
 * @param states the joined input's, each under its {@code links} and beside its neighbours
 */
record SoleMatches(Stages stages, Query query, Intervals inputs, Join join, List<String> links, Table<?> states) {
    private static final String PREVIOUS_TO = "previous_to";
    private static final String NEXT_FROM = "next_from";

    /** Empty if the join has further conditions, or two states overlap under one value. */
    static Optional<SoleMatches> of(Stages stages, Query query, Intervals inputs, Join join, long end) {
        if (!join.isOnlyLinks()) {
            return Optional.empty();
        }
        Alias own = inputs.alias(join.input());
        List<Field<?>> values = join.linkValues(stages.dialect(), true, inputs::value);
        List<String> links =
                IntStream.range(0, values.size()).mapToObj(i -> "link" + i).toList();
        Map<String, Field<?>> fields = Sql.fields(own, List.of(States.STEP, FROM, TO));
        Sql.putAll(fields, links, values);
        Alias l = Alias.of(Sql.select(fields).from(own.table()), "l");

        var inOrder = DSL.partitionBy(l.all(links)).orderBy(l.get(FROM));
        Map<String, Field<?>> beside = Sql.fields(l, List.copyOf(fields.keySet()));
        beside.put(PREVIOUS_TO, DSL.lag(l.number(TO)).over(inOrder));
        beside.put(NEXT_FROM, DSL.coalesce(DSL.lead(l.number(FROM)).over(inOrder), DSL.inline(end)));
        Table<?> states = stages.of(Sql.select(beside)
                        .from(l.table())
                        .where(l.all(links).stream().map(Field::isNotNull).toList()))
                .table();

        Alias s = Alias.of(states, "s");
        Select<?> overlaps = DSL.select(s.get(FROM))
                .from(s.table())
                .where(s.number(PREVIOUS_TO).gt(s.number(FROM)));
        return Sql.count(stages.warehouse(), Alias.of(overlaps, "o")) > 0
                ? Optional.empty()
                : Optional.of(new SoleMatches(stages, query, inputs, join, links, states));
    }

    /** The spans so far, cut by this join. One that asks for a value which no row ever had stays whole. */
    Table<?> joined(TableLike<?> spans) {
        Dialect dialect = stages.dialect();
        Alias p = Alias.of(spans, "p");
        Alias a = Alias.of(stages.of(answers()).table(), "answer");
        Field<Long> bit = DSL.inline(query.inputs().get(join.input()).bit());
        Field<Long> step = DSL.coalesce(a.number(States.STEP), Sql.ZERO);
        Condition startsWithin = a.number(FROM).gt(p.number(FROM));
        Condition endsWithin = a.number(TO).lt(p.number(TO));
        Condition comesWithIt = a.number(FROM).eq(p.number(FROM)).and(step.ne(Sql.ZERO));

        Map<String, Field<?>> fields = Sql.fields(p, Spans.stepsBefore(join.input()));
        fields.put(Spans.step(join.input()), step);
        fields.put(FROM, DSL.when(startsWithin, a.number(FROM)).otherwise(p.number(FROM)));
        fields.put(TO, DSL.when(endsWithin, a.number(TO)).otherwise(p.number(TO)));
        fields.put(
                Spans.FROM_CAUSE,
                DSL.when(startsWithin, bit)
                        .when(comesWithIt, p.number(Spans.FROM_CAUSE).plus(bit))
                        .otherwise(p.number(Spans.FROM_CAUSE)));
        fields.put(Spans.TO_CAUSE, DSL.when(endsWithin, bit).otherwise(p.number(Spans.TO_CAUSE)));
        fields.put(Spans.AMBIGUOUS, p.get(Spans.AMBIGUOUS));
        return stages.of(Sql.select(fields)
                        .from(inputs.joinedTo(p, Stream.of(join.parent())))
                        .leftJoin(a.table())
                        .on(Sql.pairwise(join.linkValues(dialect, false, inputs::value), a.all(links), Sql::equal))
                        .and(a.number(FROM).lt(p.number(TO)))
                        .and(a.number(TO).gt(p.number(FROM))))
                .table();
    }

    /** The states, and with step 0 the gaps before, between and after them. */
    private Select<?> answers() {
        Alias s = Alias.of(states, "s");
        return answer(s, s.get(States.STEP), s.get(FROM), s.get(TO), DSL.noCondition())
                .unionAll(answer(
                        s, Sql.ZERO, Sql.ZERO, s.get(FROM), s.get(PREVIOUS_TO).isNull()))
                .unionAll(answer(
                        s, Sql.ZERO, s.get(TO), s.get(NEXT_FROM), s.number(TO).lt(s.number(NEXT_FROM))));
    }

    private Select<org.jooq.Record> answer(Alias state, Field<?> step, Field<?> from, Field<?> to, Condition among) {
        Map<String, Field<?>> fields = Sql.fields(state, links);
        Sql.putAll(fields, List.of(States.STEP, FROM, TO), List.of(step, from, to));
        return Sql.select(fields).from(state.table()).where(among);
    }
}
