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
import org.jooq.Table;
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
 */
public final class QueryStates {
    /** The sum of the bits of the inputs that changed, where the source has 1, the first join 2, and so on. */
    public static final String CAUSE = "cause";

    /** A flag for whether the source's row is new here, rather than only a joined one. */
    public static final String SOURCE_CHANGED = "source_changed";

    /** Orders states of different keys. */
    public static final String TICK = Timeline.TICK;

    private static final String NEXT_FROM = "next_from";
    private static final String FIRST_ROW = "first_row";
    private static final String CLASH = "clash";

    private final Stages stages;
    private final Dialect dialect;
    private final Query query;
    private final List<TableLike<?>> rows;
    private final Timeline timeline;
    private final List<OutputFields> outputs;
    private final List<String> carried;
    private final Table<?> passing;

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
        timeline = new Timeline(stages, states);
        Intervals inputs = Intervals.stage(timeline, states);
        outputs = IntStream.range(0, query.outputs().size())
                .mapToObj(index -> new OutputFields(dialect, query, inputs, index))
                .toList();
        Select<?> spans = passing(Alias.of(Spans.of(stages, query, inputs), "p"), inputs);
        carried = States.namesOf(spans);
        passing = stages.of(inKeyOrder(Alias.of(spans, "r"))).table();
        if (query.inputs().size() > 1 || !query.key().equals(query.source().key())) {
            refuseClashes();
        }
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

    private Select<?> passing(Alias span, Intervals inputs) {
        Alias point = Alias.of(timeline.table(), "t");
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(
                fields,
                keyNames(),
                query.key()
                        .exact(
                                dialect,
                                column -> inputs.parts(
                                        query.outputs().get(column).reads().get(0))));
        fields.putAll(Sql.fields(span, List.of(FROM, TO, Spans.FROM_CAUSE, Spans.TO_CAUSE, Spans.AMBIGUOUS)));
        query.inputs()
                .forEach(input -> fields.put(
                        rowOf(input.index()), inputs.alias(input.index()).get(States.ROW)));
        fields.put(SOURCE_CHANGED, Sql.flag(inputs.alias(0).get(FROM).eq(span.get(FROM))));
        outputs.forEach(output -> fields.putAll(output.of(span, point)));
        Bound where = query.where();
        return Sql.select(fields)
                .from(inputs.joinedTo(span, query.inputs().stream().map(Input::index)))
                .join(point.table())
                .on(Timeline.isAt(point, span.number(FROM), span.number(Spans.FROM_CAUSE)))
                .where(
                        where == null
                                ? DSL.noCondition()
                                : new TypeEpochs(dialect, query.order(), where, inputs::value, point).condition());
    }

    private Select<?> inKeyOrder(Alias r) {
        var wholeKey = DSL.partitionBy(r.all(keyNames()))
                .orderBy(r.get(FROM))
                .rowsBetweenUnboundedPreceding()
                .andUnboundedFollowing();
        var beside = dialect.offsetWindow(DSL.partitionBy(r.all(keyNames())).orderBy(r.get(FROM)), wholeKey);
        Map<String, Field<?>> fields = Sql.fields(r, carried);
        fields.put(NEXT_FROM, DSL.coalesce(DSL.lead(r.number(FROM)).over(beside), DSL.inline(timeline.end())));
        fields.put(FIRST_ROW, DSL.min(r.number(States.ROW)).over(wholeKey));
        fields.put(CLASH, Sql.flag(DSL.lag(r.number(TO)).over(beside).gt(r.number(FROM))));
        return Sql.select(fields).from(r.table());
    }

    /** With the columns of {@link LogOrder#POINT}, whose era is the source table's own, and those of each output. */
    public Select<?> select() {
        Alias r = Alias.of(passing, "r");
        return states(r, true)
                .unionAll(states(r, false).where(r.number(NEXT_FROM).gt(r.number(TO))));
    }

    private org.jooq.SelectOnConditionStep<org.jooq.Record> states(Alias span, boolean live) {
        Alias point = Alias.of(timeline.table(), "t");
        Field<Long> tick = span.number(live ? FROM : TO);
        Field<Long> cause = span.number(live ? Spans.FROM_CAUSE : Spans.TO_CAUSE);
        Field<Long> phase = point.number(LogOrder.PHASE);
        Condition initial = phase.eq(LogOrder.INITIAL);
        Map<String, Field<?>> fields = Sql.fields(span, carried);
        fields.keySet().removeAll(List.of(FROM, TO, Spans.FROM_CAUSE, Spans.TO_CAUSE, Spans.AMBIGUOUS));
        // No other key has that row, so the step is unique among all, and needs no sort of them all.
        fields.put(
                States.STEP,
                span.number(FIRST_ROW).times(DSL.inline(timeline.end())).plus(tick));
        fields.put(States.LIVE, live ? Sql.ONE : Sql.ZERO);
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
        return Sql.select(fields).from(span.table()).join(point.table()).on(Timeline.isAt(point, tick, cause));
    }

    /** Names the earliest. */
    private void refuseClashes() {
        Alias r = Alias.of(passing, "r");
        Alias point = Alias.of(timeline.table(), "t");
        Field<Long> join = r.number(Spans.AMBIGUOUS);
        Select<?> first = DSL.select(r.get(States.ROW), join, point.get(LogOrder.LSN))
                .from(r.table())
                .join(point.table())
                .on(Timeline.isAt(point, r.number(FROM), r.number(Spans.FROM_CAUSE)))
                .where(join.gt(Sql.ZERO).or(r.has(CLASH)))
                .orderBy(r.get(FROM), join.desc(), r.get(States.ROW))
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
