package dev.hindsight.query;

import static dev.hindsight.query.Timeline.FROM;
import static dev.hindsight.query.Timeline.TICK;
import static dev.hindsight.query.Timeline.TO;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.OrderField;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * The joins over time. A span is a run of ticks in which a row of the query rests on the same state of each input. It
 * holds only those states' steps, 0 for no match, and values are fetched at the end.
 *
 * <p>Each join cuts the spans so far wherever a match comes or goes. Running sums then give the number of matches and,
 * where that is one, its step. So the work is that of sorting the cuts, however often a joined row has changed. Most joins
 * have {@link SoleMatches}, and need no such sort.
 *
 * <pre>
 * span        customer 7 in city 1, ticks 2 to 9
 * matches     step 5 (Oslo) for 1 to 4, step 8 (Christiania) for 4 to 6
 *
 * cuts        tick  matches  steps      running     new spans
 *               2     +1      +5         1   5       2 to 4   step 5
 *               4    -1 +1   -5 +8       1   8       4 to 6   step 8
 *               6     -1      -8         0   0       6 to 9   no match
 * </pre>
 */
final class Spans {
    /** The sum of the bits of the inputs that changed where the span begins. */
    static final String FROM_CAUSE = "from_cause";

    /** The same for its end. */
    static final String TO_CAUSE = "to_cause";

    /** The first join that has several matches here, each with a span of its own; otherwise 0. */
    static final String AMBIGUOUS = "ambiguous";

    private static final String MATCH = "match_step";
    private static final String MATCHES = "matches";
    private static final String OWN_CAUSE = "own_cause";
    private static final String UNTIL = "until_tick";
    private static final String MATCH_FROM = "match_from";
    private static final String MATCH_TO = "match_to";
    private static final String PREFERENCE = "preference";
    private static final SqlType SUM = SqlType.parse("decimal(38,0)");

    private final Stages stages;
    private final Dialect dialect;
    private final Query query;
    private final Intervals inputs;

    private Spans(Stages stages, Query query, Intervals inputs) {
        this.stages = stages;
        this.query = query;
        this.inputs = inputs;
        dialect = stages.dialect();
    }

    /**
     * Has {@link #step} for each input, {@code FROM}, {@code TO}, their causes and {@link #AMBIGUOUS}.
     *
     * @param end a tick after all others
     */
    static TableLike<?> of(Stages stages, Query query, Intervals inputs, long end) {
        Alias source = inputs.alias(0);
        Map<String, Field<?>> fields = Sql.fields(source, List.of(FROM, TO));
        fields.put(step(0), source.get(States.STEP));
        fields.put(FROM_CAUSE, Sql.ONE);
        fields.put(TO_CAUSE, Sql.ONE);
        fields.put(AMBIGUOUS, Sql.ZERO);
        TableLike<?> spans = Sql.select(fields).from(source.table());
        for (int input = 1; input < query.inputs().size(); input++) {
            Join join = query.join(input);
            Optional<SoleMatches> sole = SoleMatches.of(stages, query, inputs, join, end);
            spans = sole.isPresent() ? sole.get().joined(spans) : new Spans(stages, query, inputs).joined(spans, join);
        }
        return spans;
    }

    static String step(int input) {
        return "step" + input;
    }

    static List<String> stepsBefore(int input) {
        return IntStream.range(0, input).mapToObj(Spans::step).toList();
    }

    /** What a span passes on to its parts. With its end, its steps tell it from all others. */
    private static List<String> carried(Join join) {
        return Stream.concat(stepsBefore(join.input()).stream(), Stream.of(TO, TO_CAUSE, AMBIGUOUS))
                .toList();
    }

    private TableLike<?> joined(TableLike<?> spans, Join join) {
        Alias p = Alias.of(spans, "p");
        Alias m = Alias.of(stages.of(matches(p, join)).table(), "m");
        Alias g = Alias.of(stages.of(parts(cuts(p, m, join), join)).table(), "g");
        Select<org.jooq.Record> clear = Sql.select(span(g, join, g.get(MATCH), g.get(AMBIGUOUS)))
                .from(g.table())
                .where(g.number(MATCHES).le(Sql.ONE));
        long most = Sql.numbers(
                stages.warehouse(),
                DSL.select(DSL.max(g.number(MATCHES)).as("most")).from(g.table()))[0];
        return most <= 1 ? clear : stages.of(clear.unionAll(chosen(g, m, join))).table();
    }

    private static Map<String, Field<?>> span(Alias part, Join join, Field<?> match, Field<?> ambiguous) {
        Map<String, Field<?>> fields = Sql.fields(part, stepsBefore(join.input()));
        fields.putAll(Sql.fields(part, List.of(FROM, TO, FROM_CAUSE, TO_CAUSE)));
        fields.put(step(join.input()), match);
        fields.put(AMBIGUOUS, ambiguous);
        return fields;
    }

    /** Each span with each state that matches it for some of its ticks. */
    private Select<?> matches(Alias p, Join join) {
        Alias own = inputs.alias(join.input());
        Table<?> from =
                inputs.joinedTo(p, join.on().reads().stream().map(Read::input).filter(input -> input < join.input()));
        Map<String, Field<?>> fields = Sql.fields(p, carried(join));
        fields.put(MATCH, own.get(States.STEP));
        fields.put(
                MATCH_FROM,
                DSL.when(own.number(FROM).gt(p.number(FROM)), own.number(FROM)).otherwise(p.number(FROM)));
        fields.put(MATCH_TO, own.get(TO));
        fields.put(
                OWN_CAUSE,
                DSL.when(own.number(FROM).ge(p.number(FROM)), bit(join)).otherwise(Sql.ZERO));
        List<Field<?>> preference = preferenceOf(join);
        for (int i = 0; i < preference.size(); i++) {
            fields.put(PREFERENCE + i, preference.get(i));
        }
        return Sql.select(fields)
                .from(from)
                .join(own.table())
                .on(join.condition(dialect, inputs::parts))
                .and(dialect.likely(
                        own.number(FROM).lt(p.number(TO)).and(own.number(TO).gt(p.number(FROM)))));
    }

    private List<Field<?>> preferenceOf(Join join) {
        return join.prefer() == null ? List.of() : join.prefer().order(dialect, inputs);
    }

    private Field<Long> bit(Join join) {
        return DSL.inline(query.inputs().get(join.input()).bit());
    }

    /** Where each span begins, and where a match comes or goes within it. */
    private Select<?> cuts(Alias p, Alias m, Join join) {
        Field<Long> match = m.number(MATCH);
        Select<org.jooq.Record> all = cut(p, join, FROM, p.get(FROM_CAUSE), Sql.ZERO, Sql.ZERO, Sql.ZERO)
                .unionAll(cut(m, join, MATCH_FROM, Sql.ZERO, m.get(OWN_CAUSE), Sql.ONE, match))
                .unionAll(cut(m, join, MATCH_TO, Sql.ZERO, bit(join), DSL.inline(-1L), match.neg())
                        .where(m.number(MATCH_TO).lt(m.number(TO))));
        Alias c = Alias.of(all, "c");
        Map<String, Field<?>> fields = Sql.fields(c, carried(join));
        fields.put(TICK, c.get(TICK));
        List<Field<?>> groups = List.copyOf(fields.values());
        fields.put(FROM_CAUSE, DSL.max(c.number(FROM_CAUSE)).plus(DSL.max(c.number(OWN_CAUSE))));
        fields.put(MATCHES, DSL.sum(c.number(MATCHES)));
        fields.put(MATCH, DSL.sum(c.number(MATCH)));
        return Sql.select(fields).from(c.table()).groupBy(groups);
    }

    private static org.jooq.SelectJoinStep<org.jooq.Record> cut(
            Alias rows, Join join, String tick, Field<?> cause, Field<?> ownCause, Field<?> matches, Field<?> steps) {
        Map<String, Field<?>> fields = Sql.fields(rows, carried(join));
        fields.put(TICK, rows.get(tick));
        fields.put(FROM_CAUSE, cause);
        fields.put(OWN_CAUSE, ownCause);
        fields.put(MATCHES, matches);
        fields.put(MATCH, steps);
        return Sql.select(fields).from(rows.table());
    }

    /** From each cut to the next, with the number of matches and the sum of their steps. */
    private Select<?> parts(Select<?> cuts, Join join) {
        Alias c = Alias.of(cuts, "c");
        List<Field<?>> span = c.all(carried(join));
        var soFar = DSL.partitionBy(span).orderBy(c.get(TICK)).rowsUnboundedPreceding();
        var next = dialect.offsetWindow(DSL.partitionBy(span).orderBy(c.get(TICK)), soFar);
        Map<String, Field<?>> fields = Sql.fields(c, stepsBefore(join.input()));
        fields.putAll(Sql.fields(c, List.of(FROM_CAUSE, AMBIGUOUS)));
        fields.put(FROM, c.get(TICK));
        fields.put(TO, DSL.coalesce(DSL.lead(c.number(TICK)).over(next), c.number(TO)));
        fields.put(TO_CAUSE, DSL.coalesce(DSL.lead(c.number(FROM_CAUSE)).over(next), c.number(TO_CAUSE)));
        fields.put(UNTIL, c.get(TO));
        for (String sum : List.of(MATCHES, MATCH)) {
            fields.put(sum, dialect.convert(DSL.sum(c.number(sum)).over(soFar), SUM, SqlType.BIGINT));
        }
        return Sql.select(fields).from(c.table());
    }

    /** Where a part has several matches: the one that is preferred, or else each of those that tie. */
    private Select<org.jooq.Record> chosen(Alias g, Alias m, Join join) {
        List<String> steps = stepsBefore(join.input());
        List<String> part = Stream.concat(steps.stream(), Stream.of(FROM)).toList();
        Map<String, Field<?>> fields = new LinkedHashMap<>(span(g, join, m.get(MATCH), g.get(AMBIGUOUS)));
        List<OrderField<?>> best = new ArrayList<>();
        for (int i = 0; i < preferenceOf(join).size(); i++) {
            best.add(Sql.flag(m.get(PREFERENCE + i).isNull()));
            best.add(m.get(PREFERENCE + i).desc());
        }
        fields.put(
                "place",
                best.isEmpty()
                        ? Sql.ONE
                        : DSL.rank().over(DSL.partitionBy(g.all(part)).orderBy(best)));
        Alias r = Alias.of(
                Sql.select(fields)
                        .from(g.table())
                        .join(m.table())
                        .on(Sql.pairwise(g.all(steps), m.all(steps), Sql::equal))
                        .and(g.get(UNTIL).eq(m.get(TO)))
                        .and(m.number(MATCH_FROM).le(g.number(FROM)))
                        .and(m.number(MATCH_TO).gt(g.number(FROM)))
                        .where(g.number(MATCHES).gt(Sql.ONE)),
                "r");
        Field<Long> ambiguous = DSL.when(r.number(AMBIGUOUS).gt(Sql.ZERO), r.number(AMBIGUOUS))
                .when(DSL.count().over(DSL.partitionBy(r.all(part))).gt(DSL.inline(1)), DSL.inline((long) join.input()))
                .otherwise(Sql.ZERO);
        return Sql.select(span(r, join, r.get(step(join.input())), ambiguous))
                .from(r.table())
                .where(r.has("place"));
    }
}
