package dev.hindsight.query;

import static dev.hindsight.query.Timeline.FROM;
import static dev.hindsight.query.Timeline.TO;
import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What a query gives for each business key after each commit that bears on it. Like one table's {@link States}, each has the
 * key, {@code STEP}, {@code ROW} (the source's), {@code LIVE}, {@code KIND}, {@code LSN} and {@code TIME}.
 *
 * <p>Each of the {@link Spans} that pass the filter begins a state. Where the key's next one does not follow at once, its end
 * is a state too, in which the key is gone.
 *
 * <pre>
 * ticks   customer       city         where        tick  live  city
 * 1 to 4  7, active      Oslo         passes          1    1   Oslo
 * 4 to 6  7, active      Christiania  passes          4    1   Christiania
 * 6 to 9  7, cancelled   Christiania                  6    0
 * from 9  7, active      Bergen       passes          9    1   Bergen
 * </pre>
 *
 * <p>One table with no filter needs no spans, as long as its own states are {@link InputStates#inLogOrder in the log's order}.
 */
public final class QueryStates {
    /** The sum of the bits of the inputs that changed, where the source has 1, the first join 2, and so on. */
    public static final String CAUSE = "cause";

    /** A flag for whether the source's row is new here, rather than only a joined one. */
    public static final String SOURCE_CHANGED = "source_changed";

    /** Orders states of different keys. */
    public static final String TICK = Timeline.TICK;

    /** The column of {@link #firstRows}. */
    public static final String FIRST_ROW = "first_row";

    private static final String CLASH = "clash";
    private static final List<String> OF_THE_SPAN = List.of(TO, Spans.TO_CAUSE, Spans.AMBIGUOUS);

    private final Stages stages;
    private final Dialect dialect;
    private final Query query;
    private final List<TableLike<?>> rows;

    private final List<OutputFields> outputs;
    private final long sourceMark;
    private final Select<org.jooq.Record> all;

    /**
     * Runs the joins. Fails if a row has two matches, or a key two rows.
     *
     * @param reached the rows of each input that some keys rest on
     * @param keptUpTo each state that a row of the source up to this one shows is a state of the query, changed or not
     */
    public QueryStates(Stages stages, Query query, Reach.Rows reached, long keptUpTo) {
        this.stages = stages;
        this.query = query;
        rows = reached.rows();
        dialect = stages.dialect();
        List<InputStates> states = query.inputs().stream()
                .map(input -> new InputStates(
                        stages,
                        query,
                        input,
                        rows.get(input.index()),
                        reached.marks().get(input.index()),
                        input.index() == 0 ? keptUpTo : 0))
                .toList();
        sourceMark = reached.marks().get(0);
        if (states.size() == 1
                && query.where() == null
                && !recordsMayShareAKey()
                && states.get(0).inLogOrder()) {
            Intervals inputs =
                    new Intervals(states, List.of(states.get(0).withOwnTicks().asTable("own")));
            outputs = outputsOf(inputs);
            all = ownStates(inputs);
        } else {
            Timeline timeline = new Timeline(stages, states);
            Intervals inputs = Intervals.stage(timeline, states);
            outputs = outputsOf(inputs);
            all = statesOfSpans(inputs, timeline);
        }
    }

    private List<OutputFields> outputsOf(Intervals inputs) {
        return IntStream.range(0, query.outputs().size())
                .mapToObj(index -> new OutputFields(dialect, query, inputs, index))
                .toList();
    }

    private boolean recordsMayShareAKey() {
        return !query.key().equals(query.source().key());
    }

    public List<String> keyNames() {
        return query.key().names(dialect);
    }

    public OutputFields output(int index) {
        return outputs.get(index);
    }

    /** The column with the archive row that a state has of an input; NULL where a join has no match. */
    public static String rowOf(int input) {
        return input == 0 ? States.ROW : "row" + input;
    }

    /** All archived rows of the source that have these states' keys. */
    public TableLike<?> sourceRows() {
        return rows.get(0);
    }

    /** Each key with the lowest of its states' source rows, which orders the keys that one commit has changed. */
    public Select<?> firstRows() {
        Alias r = Alias.of(all, "r");
        return DSL.select(r.all(keyNames()))
                .select(DSL.min(r.number(States.ROW)).as(FIRST_ROW))
                .from(r.table())
                .groupBy(r.all(keyNames()));
    }

    /** With the columns of {@link LogOrder#POINT}, whose era is the source table's own, and those of each output. */
    public Select<?> select() {
        return all;
    }

    private Select<org.jooq.Record> ownStates(Intervals inputs) {
        Alias own = inputs.alias(0);
        Map<String, Field<?>> fields = contents(inputs, own, own);
        fields.putAll(stateAt(own, own.number(FROM), Sql.ONE, own.number(States.LIVE)));
        // The initial state comes first, though its row may be the delete's or a later one.
        Field<Long> row = own.number(States.ROW);
        fields.put(
                States.STEP, DSL.when(own.number(FROM).eq(Sql.ZERO), row).otherwise(row.plus(DSL.inline(sourceMark))));
        return Sql.select(fields).from(own.table());
    }

    private Select<org.jooq.Record> statesOfSpans(Intervals inputs, Timeline timeline) {
        Select<?> spans = passing(inputs, timeline);
        List<String> names = States.namesOf(spans).stream()
                .filter(name -> !OF_THE_SPAN.contains(name))
                .toList();
        Alias r = Alias.of(stages.of(spans).table(), "r");
        if (query.inputs().size() > 1 || recordsMayShareAKey()) {
            refuseClashes(r);
        }
        Alias e = Alias.of(stages.of(endings(r, names, timeline)).table(), "e");
        return DSL.select(r.all(names))
                .from(r.table())
                .unionAll(DSL.select(e.all(names)).from(e.table()));
    }

    /** The spans that pass the filter, each as the state that it begins and with its end. */
    private Select<?> passing(Intervals inputs, Timeline timeline) {
        Alias span = Alias.of(Spans.of(stages, query, inputs, timeline.end()), "p");
        Alias point = Alias.of(timeline.table(), "t");
        Map<String, Field<?>> fields = contents(inputs, span, point);
        fields.putAll(Sql.fields(span, OF_THE_SPAN));
        fields.putAll(stateAt(point, span.number(FROM), span.number(Spans.FROM_CAUSE), Sql.ONE));
        fields.put(States.STEP, step(span.number(FROM), inputs.alias(0)));
        Bound where = query.where();
        return Sql.select(fields)
                .from(inputs.joinedTo(span, query.inputs().stream().map(Input::index)))
                .join(point.table())
                .on(Timeline.isAt(dialect, point, span.number(FROM), span.number(Spans.FROM_CAUSE)))
                .where(
                        where == null
                                ? DSL.noCondition()
                                : new TypeEpochs(dialect, query.order(), where, inputs::value, point).condition());
    }

    /** The states in which a key is gone. */
    private Select<?> endings(Alias span, List<String> names, Timeline timeline) {
        Alias next =
                Alias.of(DSL.select(span.all(keyNames())).select(span.get(TICK)).from(span.table()), "n");
        Alias point = Alias.of(timeline.table(), "t");
        Map<String, Field<?>> fields = Sql.fields(span, names);
        fields.putAll(stateAt(point, span.number(TO), span.number(Spans.TO_CAUSE), Sql.ZERO));
        fields.put(States.STEP, step(span.number(TO), span));
        return Sql.select(fields)
                .from(span.table())
                .leftJoin(next.table())
                .on(next.get(TICK).eq(span.get(TO)))
                .and(Sql.pairwise(next.all(keyNames()), span.all(keyNames()), dialect::sameInJoin))
                .join(point.table())
                .on(Timeline.isAt(dialect, point, span.number(TO), span.number(Spans.TO_CAUSE)))
                .where(
                        span.number(TO).lt(DSL.inline(timeline.end())),
                        dialect.likely(next.get(TICK).isNull()));
    }

    /** No other key has the source's row, so the step is unique among all, and needs no sort of them all. */
    private Field<Long> step(Field<Long> tick, Alias source) {
        return tick.times(DSL.inline(sourceMark + 1)).plus(source.number(States.ROW));
    }

    /** The key, rows and outputs of a span that is joined to its inputs, and to the point at which it begins. */
    private Map<String, Field<?>> contents(Intervals inputs, Alias span, Alias point) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(
                fields,
                keyNames(),
                query.key()
                        .exact(
                                dialect,
                                column -> inputs.parts(
                                        query.outputs().get(column).reads().get(0))));
        query.inputs()
                .forEach(input -> fields.put(
                        rowOf(input.index()), inputs.alias(input.index()).get(States.ROW)));
        fields.put(SOURCE_CHANGED, Sql.flag(inputs.alias(0).get(FROM).eq(span.get(FROM))));
        outputs.forEach(output -> fields.putAll(output.of(span, point)));
        return fields;
    }

    private Map<String, Field<?>> stateAt(Alias point, Field<Long> tick, Field<Long> cause, Field<Long> live) {
        Field<Long> phase = point.number(LogOrder.PHASE);
        Condition initial = phase.eq(LogOrder.INITIAL);
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        fields.put(States.LIVE, live);
        fields.put(
                States.KIND,
                DSL.when(initial, States.INITIAL)
                        .when(phase.eq(LogOrder.COMMIT), States.CHANGE)
                        .otherwise(States.REPAIR));
        fields.put(States.LSN, DSL.when(initial.not(), point.get(LogOrder.LSN)));
        fields.put(States.TIME, point.get(States.TIME));
        fields.putAll(Sql.fields(point, LogOrder.POINT));
        fields.put(LogOrder.ERA, query.order().ofTheSource(point.number(LogOrder.ERA)));
        fields.put(TICK, tick);
        fields.put(CAUSE, cause);
        return fields;
    }

    /** Names the earliest. */
    private void refuseClashes(Alias p) {
        Map<String, Field<?>> fields = Sql.fields(p, List.of(States.ROW, Spans.AMBIGUOUS, LogOrder.LSN, TICK));
        var inOrder = DSL.partitionBy(p.all(keyNames())).orderBy(p.get(TICK));
        fields.put(
                CLASH,
                recordsMayShareAKey()
                        ? Sql.flag(DSL.lag(p.number(TO)).over(inOrder).gt(p.number(TICK)))
                        : Sql.ZERO);
        Alias r = Alias.of(Sql.select(fields).from(p.table()), "c");
        Field<Long> join = r.number(Spans.AMBIGUOUS);
        Select<?> first = DSL.select(r.get(States.ROW), join, r.get(LogOrder.LSN))
                .from(r.table())
                .where(join.gt(Sql.ZERO).or(r.has(CLASH)))
                .orderBy(r.get(TICK), join.desc(), r.get(States.ROW))
                .limit(DSL.inline(1));
        stages.warehouse()
                .first(first, List.of(SqlType.BIGINT, SqlType.BIGINT, SqlType.LSN))
                .ifPresent(this::refuse);
    }

    private void refuse(@Nullable Object[] clash) {
        List<String> key = new ArrayList<>();
        query.source()
                .table()
                .layout()
                .forEach(
                        stages.warehouse(),
                        row -> row.number(ArchiveLayout.ROW).eq(DSL.inline((Long) clash[0])),
                        row -> key.add(KeyText.describe(row.image(), query.key().sourceNames())));
        int input = Math.toIntExact((Long) requireNonNull(clash[1]));
        Lsn lsn = Lsn.of((byte[]) requireNonNull(clash[2]));
        String when = lsn.equals(Lsn.ZERO)
                ? " in the rows that are older than the archive"
                : " after the transaction at " + lsn;
        if (input == 0) {
            throw Failure.badInput(query.name() + ": " + query.source().table().name() + " has more than one row with "
                    + key.get(0) + (query.key().loose() ? ", ignoring letter case and trailing spaces," : "") + when
                    + ". A business key must be unique after each commit. The changes are archived: narrow where and"
                    + " run rebuild " + query.name() + ", or give a dimension of another name a key that is unique.");
        }
        Join join = query.join(input);
        throw Failure.badInput(query.name() + ": the join " + join.name() + " finds more than one row of "
                + query.tables().get(input).name() + " for " + key.get(0) + when
                + (join.prefer() == null ? "" : ", with the same highest value of prefer")
                + ". The changes are archived, and that commit stays in the archive. "
                + (join.prefer() == null
                        ? "Add prefer: COLUMN to the join, to take the match with the highest value, or narrow its on"
                        : "Prefer a column that tells them apart, or narrow the join's on")
                + (join.loose() ? "; if they differ in letter case or trailing spaces, add match: exact" : "")
                + ". Then run rebuild " + query.name() + ".");
    }
}
