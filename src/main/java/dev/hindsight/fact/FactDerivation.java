package dev.hindsight.fact;

import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.FactSettings;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.dimension.Attribute;
import dev.hindsight.fact.FactLayout.Question;
import dev.hindsight.query.LogOrder;
import dev.hindsight.query.QueryStates;
import dev.hindsight.query.Reach;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * Reduces the states of some keys of a fact's query to one row each. The row takes each of its parts from another state.
 *
 * <pre>
 * step  live  quantity  customer
 *    1    1      2         7
 *    4    0
 *    6    1      2         7        appears again: inserted_at
 *    8    1      2         9        the lookup's key changes: its moment
 *    9    1      5         9        changed_at, and the values
 *   12    0                         the row goes, or has this as deleted_at
 * </pre>
 */
final class FactDerivation {
    private static final String APPEARED = "appeared";
    private static final String CHANGED = "changed_step";
    private static final String WENT = "went";
    private static final String LAST = "last_step";
    private static final String LAST_LIVE = "last_live";

    /** Each column makes the sort dearer. */
    private static final List<String> UNREAD =
            List.of(States.ROW, States.KIND, LogOrder.LSN, QueryStates.CAUSE, QueryStates.SOURCE_CHANGED);

    private final Stages stages;
    private final Dialect dialect;
    private final FactLayout layout;
    private final QueryStates states;
    private final Table<?> staged;
    private final Table<?> numbers;

    FactDerivation(Stages stages, FactLayout layout, Reach.Rows rows) {
        this.stages = stages;
        this.layout = layout;
        dialect = stages.dialect();
        // Finding the states that change nothing takes a sort. They matter only if a later point reads them otherwise.
        states = new QueryStates(stages, layout.query(), rows, layout.query().isSteady() ? Long.MAX_VALUE : 0);
        staged = stages.of(withChanges()).table();
        Alias a = Alias.of(states.sourceRows(), "a");
        Map<String, Field<?>> fields = layout.query().key().fields(dialect, a);
        fields.put(Fact.ROW, a.get(ArchiveLayout.ROW));
        Alias k = Alias.of(Sql.select(fields).from(a.table()), "k");
        numbers = stages.of(DSL.select(k.all(states.keyNames()))
                        .select(DSL.min(k.number(Fact.ROW)).as(Fact.ROW))
                        .from(k.table())
                        .groupBy(k.all(states.keyNames())))
                .table();
    }

    /** Has the {@link Fact#ROW} of each of these keys, whether or not it has a row. */
    Table<?> numbers() {
        return numbers;
    }

    /** Each key that a lookup has asked for after any commit, under its hidden names, with the state's tick and its own key's first row. */
    Select<?> asked(Question question) {
        Alias s = Alias.of(staged, "s");
        Alias f = Alias.of(states.firstRows(), "f");
        Map<String, Field<?>> fields = Sql.fields(s, List.of(QueryStates.TICK));
        fields.put(QueryStates.FIRST_ROW, f.get(QueryStates.FIRST_ROW));
        Sql.putAll(fields, Sql.names(question.lookup().key()), values(s, question.key()));
        return Sql.select(fields)
                .from(s.table())
                .join(f.table())
                .on(Sql.pairwise(f.all(states.keyNames()), s.all(states.keyNames()), dialect::sameInJoin))
                .where(s.get(moved(question)).isNotNull());
    }

    /** The states, each with its step in the columns that name what it does. */
    private Select<?> withChanges() {
        Select<?> all = states.select();
        Alias s = Alias.of(all, "s");
        Supplier<WindowSpecification> inOrder =
                () -> DSL.partitionBy(s.all(states.keyNames())).orderBy(s.get(States.STEP));
        Condition wasAbsent = DSL.coalesce(DSL.lag(s.number(States.LIVE)).over(inOrder.get()), Sql.ZERO)
                .eq(Sql.ZERO);
        Function<Stream<Integer>, Field<Long>> stepIfChanged = outputs -> DSL.when(
                s.has(States.LIVE)
                        .and(outputs.map(states::output)
                                .map(output -> output.isKnown(s, false).and(output.differs(s, inOrder, true)))
                                .reduce(wasAbsent, Condition::or)),
                s.number(States.STEP));
        Map<String, Field<?>> fields = Sql.fields(s, States.namesOf(all));
        fields.keySet().removeAll(UNREAD);
        fields.put(APPEARED, stepIfChanged.apply(Stream.empty()));
        if (layout.settings().keepsDeleted()) {
            fields.put(WENT, DSL.when(s.has(States.LIVE).not().andNot(wasAbsent), s.number(States.STEP)));
        }
        fields.put(
                CHANGED,
                stepIfChanged.apply(
                        IntStream.range(0, layout.query().outputs().size()).boxed()));
        layout.questions()
                .forEach(question -> fields.put(moved(question), stepIfChanged.apply(question.key().stream())));
        return Sql.select(fields).from(s.table());
    }

    /** For each key, the steps of the states that its row is made of. */
    private Select<?> pointers() {
        Alias s = Alias.of(staged, "s");
        Field<Long> step = s.number(States.STEP);
        Map<String, Field<?>> fields = Sql.fields(s, states.keyNames());
        fields.put(LAST, DSL.max(step));
        fields.put(LAST_LIVE, DSL.max(DSL.when(s.has(States.LIVE), step)));
        Stream.concat(Stream.of(APPEARED, CHANGED), layout.questions().stream().map(FactDerivation::moved))
                .forEach(name -> fields.put(name, DSL.max(s.number(name))));
        if (layout.settings().keepsDeleted()) {
            fields.put(WENT, DSL.max(s.number(WENT)));
        }
        layout.attributes().stream().filter(this::mayLackAValue).forEach(attribute -> {
            // A dropped column overwrites nothing, but a row that appears again starts without it.
            Field<Long> known = DSL.max(DSL.when(
                    s.has(States.LIVE).and(states.output(attribute.index()).isKnown(s, false)), step));
            fields.put(lastKnown(attribute), DSL.when(known.ge(DSL.max(s.number(APPEARED))), known));
        });
        return Sql.select(fields).from(s.table()).groupBy(s.all(states.keyNames()));
    }

    private boolean mayLackAValue(Attribute attribute) {
        return !states.output(attribute.index()).isConstant();
    }

    /** The rows, in the fact table's columns but for the answers to their lookups. */
    Table<?> rows() {
        Alias p = Alias.of(stages.of(pointers()).table(), "p");
        Alias n = Alias.of(numbers, "n");
        Map<String, Alias> followed = new LinkedHashMap<>();
        Function<String, Alias> at =
                pointer -> followed.computeIfAbsent(pointer, name -> Alias.of(staged, "at_" + name));
        Condition present = p.get(LAST).eq(p.get(LAST_LIVE));

        Map<String, Field<?>> fields = new LinkedHashMap<>();

        fields.put(Fact.ROW, n.get(Fact.ROW));
        layout.attributes()
                .forEach(attribute -> fields.put(
                        attribute.name(),
                        value(
                                at.apply(mayLackAValue(attribute) ? lastKnown(attribute) : LAST_LIVE),
                                attribute.index())));
        fields.put(
                layout.housekeeping(FactSettings.INSERTED_AT),
                at.apply(APPEARED).get(States.TIME));
        fields.put(
                layout.housekeeping(FactSettings.CHANGED_AT), at.apply(CHANGED).get(States.TIME));
        if (layout.settings().keepsDeleted()) {
            fields.put(
                    layout.housekeeping(FactSettings.DELETED_AT),
                    DSL.when(present.not(), at.apply(WENT).get(States.TIME)));
        }
        layout.questions().forEach(question -> fields.putAll(question(question, at)));

        Table<?> from = p.table()
                .join(n.table())
                .on(Sql.pairwise(p.all(states.keyNames()), n.all(states.keyNames()), dialect::sameInJoin));
        for (var pointer : followed.entrySet()) {
            Alias state = pointer.getValue();
            from = from.leftJoin(state.table()).on(state.get(States.STEP).eq(p.get(pointer.getKey())));
        }
        Table<?> local = stages.of(Sql.select(fields)
                        .from(from)
                        .where(layout.settings().keepsDeleted() ? DSL.noCondition() : dialect.likely(present)))
                .table();
        return LocalTimes.inUtc(stages, layout, local, List.copyOf(fields.keySet()));
    }

    /** A lookup's hidden columns. A time that comes from a column is still local. */
    private Map<String, Field<?>> question(Question question, Function<String, Alias> at) {
        Lookup lookup = question.lookup();
        Alias last = at.apply(LAST_LIVE);
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, Sql.names(lookup.key()), values(last, question.key()));
        Integer column = question.time();
        Field<Object> time = column == null
                ? null
                : LocalTimes.moment(
                        dialect,
                        value(last, column),
                        layout.query().outputs().get(column).type());
        if (!lookup.isAt(At.COMMIT)) {
            if (time != null) {
                fields.put(lookup.time(), time);
            }
            return fields;
        }
        Alias commit = at.apply(moved(question));
        Condition older = commit.get(States.LSN).isNull();
        Registration start = layout.tables().get(0).registration();
        Instant startTime = start.startTime();
        Field<Object> startedAt = dialect.literal(
                startTime == null ? null : LocalDateTime.ofInstant(startTime, ZoneOffset.UTC), SqlType.TIMESTAMP);
        fields.put(
                lookup.time(), DSL.when(older, time == null ? startedAt : time).otherwise(commit.get(States.TIME)));
        fields.put(lookup.era(), commit.get(LogOrder.ERA));
        fields.put(
                lookup.lsn(),
                DSL.coalesce(
                        commit.get(States.LSN),
                        dialect.literal(time == null ? start.startLsn().bytes() : null, SqlType.LSN)));
        fields.put(lookup.phase(), commit.get(LogOrder.PHASE));
        return fields;
    }

    private Field<Object> value(Alias state, int output) {
        return state.get(states.output(output).valueNames().get(0));
    }

    private List<Field<?>> values(Alias state, List<Integer> outputs) {
        return outputs.stream().<Field<?>>map(output -> value(state, output)).toList();
    }

    /** Lookups that have the same key share it. */
    private static String moved(Question question) {
        return question.key().stream().map(String::valueOf).collect(Collectors.joining("_", "moved", ""));
    }

    private static String lastKnown(Attribute attribute) {
        return "last_known" + attribute.index();
    }
}
