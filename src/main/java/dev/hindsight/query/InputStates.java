package dev.hindsight.query;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.states.KeyGuard;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The {@link States} of one input's records that a query can tell apart, each with its place in the {@link LogOrder}. A
 * state that differs from the one before only in columns that the query does not read is left out.
 */
final class InputStates {
    private static final String KEPT = "kept";
    private static final String DOUBLED = "doubled";

    private final Dialect dialect;
    private final Query query;
    private final Input input;
    private final States states;
    private final List<String> keyNames;
    private final List<Integer> erasable;
    private final Stages stages;
    private final TableLike<?> rows;
    private final Select<?> kept;
    private final List<String> names;
    private @Nullable Table<?> staged;

    /**
     * Fails if the input's key does not tell its records apart.
     *
     * @param rows all of some records' archived rows up to a mark
     * @param keptUpTo no state is left out that an archive row up to this one shows. Keeping all saves a sort.
     */
    InputStates(Stages stages, Query query, Input input, TableLike<?> rows, long mark, long keptUpTo) {
        this.stages = stages;
        this.rows = rows;
        this.query = query;
        this.input = input;
        dialect = stages.dialect();
        KeyGuard guard = guard(stages, query, input);
        Transitions transitions = guard.transitions(rows, mark);
        states = new States(transitions, input.columns());
        keyNames = transitions.keyNames();
        erasable = IntStream.range(0, input.columns().size())
                .filter(this::isComputedFromErasable)
                .boxed()
                .toList();
        boolean keepsAll = keptUpTo >= mark && guard.isEnforced();
        Select<?> all = compared(withPoints(transitions), keptUpTo, keepsAll);
        names = States.namesOf(all).stream().filter(name -> !name.equals(KEPT)).toList();
        Alias c = Alias.of(all, "c");
        kept = DSL.select(c.all(names))
                .from(c.table())
                .where(keepsAll ? DSL.noCondition() : dialect.likely(c.has(KEPT)));
        if (!guard.isEnforced()) {
            Alias s = Alias.of(table(), "s");
            guard.refuseFirstOf(DSL.select(DSL.min(s.number(States.ROW)).as(DOUBLED))
                    .from(s.table())
                    .where(s.has(DOUBLED)));
        }
    }

    static KeyGuard guard(Stages stages, Query query, Input input) {
        return new KeyGuard(stages, input.table(), input.key(), query.name(), input.index() > 0);
    }

    private boolean isComputedFromErasable(int place) {
        HistoryColumn column = input.columns().get(place);
        return ErasedRows.mayBeErased(input.table(), column.name())
                && query.outputs().stream()
                        .filter(Output.Computed.class::isInstance)
                        .flatMap(output -> output.reads().stream())
                        .anyMatch(read -> read.input() == input.index() && read.isOf(column));
    }

    private Select<?> withPoints(Transitions transitions) {
        Select<?> all = states.all();
        Alias s = Alias.of(all, "s");

        Map<String, Field<?>> fields = Sql.fields(s, States.namesOf(all));
        fields.putAll(query.order().pointOfState(dialect, input.table(), s));
        Table<?> from = s.table();
        if (ErasedRows.dependsOnTheRecord(input, erasable)) {
            Alias e = Alias.of(ErasedRows.stage(stages, input, erasable, transitions.rows()), "e");
            from = from.leftJoin(e.table()).on(e.get(ErasedRows.ROW).eq(s.get(States.ROW)));
            erasable.stream()
                    .map(ErasedRows::flag)
                    .forEach(flag -> fields.put(flag, DSL.coalesce(e.number(flag), Sql.ZERO)));
        }
        erasable.stream()
                .filter(place -> ErasedRows.isErasedForAllKeys(input, place))
                .forEach(place -> fields.put(ErasedRows.flag(place), dialect.literal(1L, SqlType.BIGINT)));
        return Sql.select(fields).from(from);
    }

    /** Sets each state beside the one before it. */
    private Select<?> compared(Select<?> all, long keptUpTo, boolean keepsAll) {
        Alias s = Alias.of(all, "s");
        Supplier<WindowSpecification> inOrder =
                () -> DSL.partitionBy(s.all(keyNames)).orderBy(s.get(States.STEP));
        Map<String, Field<?>> fields = Sql.fields(s, keyNames);
        fields.putAll(Sql.fields(s, List.of(States.STEP, States.ROW, States.LIVE, States.TIME, States.SINCE)));
        fields.putAll(Sql.fields(s, LogOrder.POINT));
        Field<Long> wasLive = DSL.lag(s.number(States.LIVE)).over(inOrder.get());
        Condition doubled = s.has(States.LIVE)
                .and(wasLive.eq(Sql.ONE))
                .and(s.get(States.BEFORE).isNull());
        List<Condition> news = new ArrayList<>(List.of(
                wasLive.isNull(),
                wasLive.ne(s.number(States.LIVE)),
                doubled,
                s.number(States.ROW).le(DSL.inline(keptUpTo))));
        for (int place = 0; place < input.columns().size(); place++) {
            HistoryColumn column = input.columns().get(place);
            Map<String, Field<?>> facts = factsOf(place, s);
            facts.values()
                    .forEach(fact -> news.add(dialect.same(fact, DSL.lag(fact).over(inOrder.get()))
                            .not()));
            fields.putAll(facts);
            List<Field<?>> value = s.all(valueNames(place));
            List<Field<?>> previous = value.stream()
                    .<Field<?>>map(part -> DSL.lag(part).over(inOrder.get()))
                    .toList();
            news.add(column.exactParts().same(dialect, value, previous).not());
            Sql.putAll(fields, valueNames(place), value);
            if (hidesChanges(place)) {
                Condition hidden = column.listedIn(s.text(States.ERASED_CHANGES));
                news.add(hidden);
                fields.put(hidden(place), Sql.flag(hidden));
            }
            if (meetsConversions(place)) {
                fields.put(changed(place), DSL.when(states.differs(place, s, inOrder, false), s.number(States.STEP)));
            }
        }
        if (!keepsAll) {
            fields.put(DOUBLED, Sql.flag(doubled));
            fields.put(KEPT, Sql.flag(DSL.or(news)));
        }
        return Sql.select(fields).from(s.table());
    }

    /** What a state says of a column beside its value. */
    private Map<String, Field<?>> factsOf(int place, Alias state) {
        HistoryColumn column = input.columns().get(place);
        Map<String, Field<?>> facts =
                Sql.fields(state, isErasable(place) ? List.of(ErasedRows.flag(place)) : List.of());
        if (!ColumnLife.isConstant(column)) {
            facts.put(age(place), ColumnLife.ageOfRow(column, state.number(States.SHAPE)));
        }
        if (column.isLargeObject()) {
            facts.put(
                    missing(place),
                    Sql.flag(state.has(States.unrecorded(place))
                            .and(state.number(States.KIND).eq(States.INITIAL))));
        }
        return facts;
    }

    Input input() {
        return input;
    }

    /** They are staged when first asked for. */
    Table<?> table() {
        if (staged == null) {
            staged = stages.of(kept).table();
        }
        return staged;
    }

    /**
     * Whether each record's states lie at rising points, all under one shape. They do unless a repair, or a snapshot that came
     * after the record's changes, has to be put in its place.
     */
    boolean inLogOrder() {
        if (!query.isSteady()) {
            return false;
        }
        Alias a = Alias.of(rows, "a");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Condition isChange = ArchiveLayout.isOf(a, Origin.CHANGE);
        Map<String, Field<?>> fields = input.key().fields(dialect, a);
        fields.put("first_change", DSL.when(isChange, row));
        fields.put("last_other", DSL.when(isChange.not(), row));
        fields.put("repair", Sql.flag(ArchiveLayout.isOf(a, Origin.REPAIR)));
        Alias r = Alias.of(Sql.select(fields).from(a.table()), "r");
        Select<?> misplaced = DSL.select(r.all(keyNames))
                .from(r.table())
                .groupBy(r.all(keyNames))
                .having(DSL.max(r.number("repair"))
                        .eq(Sql.ONE)
                        .or(DSL.max(r.number("last_other")).gt(DSL.min(r.number("first_change")))));
        return Sql.count(stages.warehouse(), Alias.of(misplaced, "m")) == 0;
    }

    /** States that are {@link #inLogOrder}, each with its transaction's number as {@link Timeline#FROM}, or 0 if initial. */
    Select<?> withOwnTicks() {
        Alias s = Alias.of(staged == null ? kept : staged, "s");
        Map<String, Field<?>> fields = Sql.fields(s, names);
        fields.put(Timeline.FROM, s.get(States.SINCE));
        return Sql.select(fields).from(s.table());
    }

    /** The columns that say what a state holds, beside its key, step, point and whether it is live. */
    List<String> contents() {
        List<String> contents = new ArrayList<>(names);
        contents.removeAll(keyNames);
        contents.removeAll(LogOrder.POINT);
        contents.removeAll(List.of(States.STEP, States.LIVE, States.TIME, States.SINCE, DOUBLED));
        return contents;
    }

    List<String> keyNames() {
        return keyNames;
    }

    List<String> valueNames(int place) {
        return states.valueNames(place);
    }

    /** Whether a column has the flag {@link ErasedRows#flag}. */
    boolean isErasable(int place) {
        return erasable.contains(place);
    }

    /** Whether a column has the flag {@link #hidden}. */
    boolean hidesChanges(int place) {
        return ErasedRows.mayBeErased(input.table(), input.columns().get(place).name());
    }

    /** Whether a column has {@link #changed}: it is read together with one that was retyped, or is one. */
    boolean meetsConversions(int place) {
        return query.outputs().stream()
                .filter(InputStates::readsRetyped)
                .flatMap(output -> output.reads().stream())
                .anyMatch(read -> read.input() == input.index()
                        && read.isOf(input.columns().get(place)));
    }

    static boolean readsRetyped(Output output) {
        return output.reads().stream().anyMatch(read -> read.column().wasRetyped());
    }

    /** {@link ColumnLife#ofRow}, for a column that is not constant. */
    static String age(int place) {
        return "age" + place;
    }

    /** A flag for a large object that CDC left out of the state that is older than the archive. */
    static String missing(int place) {
        return "missing" + place;
    }

    /** A flag for a change that an erasure hides. */
    static String hidden(int place) {
        return "hidden" + place;
    }

    /** The state's step if its transaction changed the column, which a conversion alone does not. */
    static String changed(int place) {
        return "changed" + place;
    }
}
