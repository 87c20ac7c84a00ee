package dev.hindsight.states;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.SelectJoinStep;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * What each key looked like after each of its {@link Transitions}: one row per state, with the key's columns, the
 * columns named here, and the values of chosen source columns.
 *
 * <p>A key whose first transition has a before image is older than the archive. That image becomes its initial state,
 * under a negative step so that it sorts first. Where CDC left an unchanged large object out of an image, the value is
 * carried over from the state before.
 *
 * <pre>
 * row  operation  id  city  note            step  kind     live  city  note
 *   1      3       7  Oslo  hello             -1  initial    1   Oslo  hello
 *   2      4       7  Rome  hello              2  change     1   Rome  hello
 *   3      3       7  Rome  (left out)
 *   4      4       7  Lima  (left out)         4  change     1   Lima  hello
 *   5      1       7  Lima  hello              5  change     0
 * </pre>
 */
public final class States {
    /** Orders a key's states, and is unique among all. */
    public static final String STEP = "step";

    /** The archive row that shows the state; for a deleted key, its last image. */
    public static final String ROW = "archive_row";

    /** The row of the before image that led here; NULL for an insert or an initial state. */
    public static final String BEFORE = Transitions.BEFORE;

    /** The first row of the state's transaction; 0 for a state older than the archive. */
    public static final String SINCE = "since";

    /** 0 if the key was deleted, and then the values mean nothing. */
    public static final String LIVE = "live";

    /** {@link #INITIAL}, {@link #CHANGE} or {@link #REPAIR}. */
    public static final String KIND = "kind";

    public static final String LSN = "lsn";
    public static final String TIME = "commit_time";
    public static final String SHAPE = "shape";
    public static final String ERASED_CHANGES = "erased_changes";

    /** When a state began that is older than the archive. */
    public static final LocalDateTime BEGINNING = LocalDateTime.of(1900, 1, 1, 0, 0);

    /** When a state ends that still lasts. */
    public static final LocalDateTime OPEN_END = LocalDateTime.of(9999, 12, 31, 0, 0);

    public static final Field<Long> INITIAL = DSL.inline(1L);
    public static final Field<Long> CHANGE = DSL.inline(2L);
    public static final Field<Long> REPAIR = DSL.inline(3L);

    private final Transitions transitions;
    private final Dialect dialect;
    private final List<HistoryColumn> columns;

    public States(Transitions transitions, List<HistoryColumn> columns) {
        this.transitions = transitions;
        this.columns = columns;
        dialect = transitions.dialect();
    }

    /** The columns that hold a chosen column's {@link ExactParts}. */
    public List<String> valueNames(int column) {
        return Sql.names(columns.get(column).exactParts().columns("v" + column));
    }

    /** For a large object: a flag that is set where CDC left the value out. */
    public static String unrecorded(int column) {
        return "u" + column;
    }

    /** For a retyped column: a flag for whether the transaction's own images differ; NULL if they cannot say. */
    public static String imagesDiffer(int column) {
        return "m" + column;
    }

    /** Every state, with large objects filled in. */
    public Select<?> all() {
        return withLargeObjects(asRecorded(), index -> true);
    }

    /** The state of each existing key once the archive had reached a row. Only the initial states are as of row 0. */
    public Select<?> asOf(long row) {
        Select<?> recorded = asRecorded();
        Alias r = Alias.of(recorded, "r");
        Alias last = Alias.of(
                DSL.select(DSL.max(r.number(STEP)).as(STEP))
                        .from(r.table())
                        .where(r.number(SINCE).le(DSL.inline(row)))
                        .groupBy(r.all(transitions.keyNames())),
                "l");
        Select<?> all = withLargeObjects(recorded, index -> true);
        Alias s = Alias.of(all, "s");
        return DSL.select(s.all(namesOf(all)))
                .from(s.table())
                .join(last.table())
                .on(last.get(STEP).eq(s.get(STEP)))
                .where(s.has(LIVE));
    }

    /** The states with their values as CDC wrote them. */
    public Select<org.jooq.Record> asRecorded() {
        return asRecorded(key -> DSL.noCondition());
    }

    /** The same, for a batch. The keys in {@code known} have earlier states, and so get no initial one. */
    public Select<org.jooq.Record> asRecordedAfter(TableLike<?> known) {
        Alias c = Alias.of(known, "c");
        return asRecorded(key -> DSL.notExists(
                DSL.selectOne().from(c.table()).where(transitions.sameKey(c.all(transitions.keyNames()), key))));
    }

    private Select<org.jooq.Record> asRecorded(Function<List<Field<?>>, Condition> needsInitialState) {
        Alias a = Alias.of(transitions.rows(), "a");
        Map<String, Field<?>> simple = step(transitions.simpleFields(a));
        // A simple transition's step is its own row. The bare column, unlike an expression, lets an engine join on it.
        simple.put(STEP, a.get(ArchiveLayout.ROW));
        simple.put(ROW, a.get(ArchiveLayout.ROW));
        Select<org.jooq.Record> states = withValues(simple, a, a.table()).where(transitions.endsSimpleTransition(a));
        return transitions
                .reusable(initialAndCompoundSteps(needsInitialState))
                .map(steps -> Alias.of(steps, "s"))
                .map(s -> withValues(
                        Sql.fields(s, List.copyOf(simple.keySet())),
                        a,
                        s.table().join(a.table()).on(a.get(ArchiveLayout.ROW).eq(s.get(ROW)))))
                .<Select<org.jooq.Record>>map(states::unionAll)
                .orElse(states);
    }

    /** Adds to steps what their archive rows say. */
    private SelectJoinStep<org.jooq.Record> withValues(Map<String, Field<?>> steps, Alias a, Table<?> from) {
        Alias b = Alias.of(transitions.rows(), "b");
        Field<Long> step = number(steps, STEP);
        Field<Long> before = number(steps, BEFORE);
        Condition initial = step.lt(Sql.ZERO).or(ArchiveLayout.isOf(a, Origin.INITIAL));
        Map<String, Field<?>> fields = new LinkedHashMap<>(steps);
        fields.put(SINCE, DSL.when(initial, Sql.ZERO).otherwise(number(steps, SINCE)));
        fields.put(
                KIND,
                DSL.when(initial, INITIAL)
                        .when(ArchiveLayout.isOf(a, Origin.REPAIR), REPAIR)
                        .otherwise(CHANGE));
        fields.put(LSN, DSL.when(step.gt(Sql.ZERO), a.get(ArchiveLayout.LSN)));
        fields.put(TIME, DSL.when(step.gt(Sql.ZERO), a.get(ArchiveLayout.COMMIT_TIME)));
        fields.put(SHAPE, a.get(ArchiveLayout.SHAPE));
        fields.put(ERASED_CHANGES, a.get(ArchiveLayout.ERASED_CHANGES));
        // If a transaction set a large object to NULL and then updated the row again, its last image lists that NULL as
        // left out. So a value is only carried over where the transaction changed the row once.
        Condition onlyChange =
                before.isNull().and(initial).or(before.eq(number(steps, ROW).minus(Sql.ONE)));
        for (int i = 0; i < columns.size(); i++) {
            HistoryColumn column = columns.get(i);
            Sql.putAll(fields, valueNames(i), column.parts(dialect, a));
            if (column.isLargeObject()) {
                fields.put(unrecorded(i), Sql.flag(onlyChange.and(column.listedIn(a.text(ArchiveLayout.UNRECORDED)))));
            }
            if (column.wasRetyped()) {
                Condition known = before.isNotNull()
                        .and(Sql.flag(column.listedIn(b.text(ArchiveLayout.UNRECORDED)))
                                .eq(Sql.ZERO));
                Condition same = column.exactParts().same(dialect, column.parts(dialect, a), column.parts(dialect, b));
                fields.put(imagesDiffer(i), DSL.when(known, Sql.flag(same.not())));
            }
        }
        return Sql.select(fields)
                .from(
                        columns.stream().anyMatch(HistoryColumn::wasRetyped)
                                ? from.leftJoin(b.table())
                                        .on(b.number(ArchiveLayout.ROW).eq(before))
                                : from);
    }

    private static Field<Long> number(Map<String, Field<?>> fields, String name) {
        return requireNonNull(fields.get(name)).coerce(Long.class);
    }

    /** Gives each unrecorded large object, among the chosen columns that pass a test, its previous state's value. */
    public Select<?> withLargeObjects(Select<?> states, IntPredicate wanted) {
        List<Integer> large = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).isLargeObject() && wanted.test(i))
                .boxed()
                .toList();
        if (large.isEmpty()) {
            return states;
        }
        // A running count of recorded values numbers the runs that share one: no engine needs IGNORE NULLS.
        Alias s = Alias.of(states, "s");
        Map<String, Field<?>> counted = Sql.fields(s, namesOf(states));
        for (int i : large) {
            counted.put(
                    "run" + i,
                    DSL.sum(Sql.ONE.minus(s.number(unrecorded(i))))
                            .over(DSL.partitionBy(s.all(transitions.keyNames()))
                                    .orderBy(s.get(STEP))
                                    .rowsUnboundedPreceding()));
        }
        Alias c = Alias.of(Sql.select(counted).from(s.table()), "c");
        Map<String, Field<?>> fields = Sql.fields(c, namesOf(states));
        for (int i : large) {
            List<Field<?>> run = new ArrayList<>(c.all(transitions.keyNames()));
            run.add(c.get("run" + i));
            if (columns.get(i).wasReplaced()) {
                run.add(columns.get(i).sourceColumnIn(c.number(SHAPE)));
            }
            for (String part : valueNames(i)) {
                fields.put(
                        part,
                        DSL.firstValue(c.get(part)).over(DSL.partitionBy(run).orderBy(c.get(STEP))));
            }
        }
        return Sql.select(fields).from(c.table());
    }

    /**
     * Whether a chosen column's value is another than in the window's previous state.
     *
     * @param startsAfresh whether a column that has only taken the name of a dropped one starts out NULL
     */
    public Condition differs(int column, Alias state, Supplier<WindowSpecification> window, boolean startsAfresh) {
        HistoryColumn source = columns.get(column);
        List<Field<?>> value = state.all(valueNames(column));
        List<Field<?>> previous = value.stream()
                .<Field<?>>map(part -> DSL.lag(part).over(window.get()))
                .toList();
        if (source.wasReplaced() && startsAfresh) {
            Field<Long> sourceColumn = source.sourceColumnIn(state.number(SHAPE));
            Condition sameSourceColumn =
                    DSL.lag(sourceColumn).over(window.get()).eq(sourceColumn);
            previous = previous.stream()
                    .<Field<?>>map(part -> DSL.when(sameSourceColumn, part))
                    .toList();
        }
        Condition differs = source.exactParts().same(dialect, value, previous).not();
        // After a change of type, the previous state may differ by conversion alone. The transaction's own two images
        // have one type, so they must differ too.
        return source.wasRetyped()
                ? differs.and(DSL.coalesce(state.number(imagesDiffer(column)), Sql.ONE)
                        .eq(Sql.ONE))
                : differs;
    }

    public static List<String> namesOf(Select<?> query) {
        return query.getSelect().stream().map(Field::getName).toList();
    }

    /** The key, then where a transition leaves it. */
    private Map<String, Field<?>> step(Map<String, Field<?>> transition) {
        Field<Long> after = number(transition, Transitions.AFTER);
        Field<Long> row = DSL.coalesce(after, number(transition, BEFORE));
        Map<String, Field<?>> step = new LinkedHashMap<>(transition);
        step.keySet().retainAll(transitions.keyNames());
        step.put(STEP, row);
        step.put(ROW, row);
        step.put(BEFORE, number(transition, BEFORE));
        step.put(SINCE, number(transition, Transitions.TRANSACTION));
        step.put(LIVE, Sql.flag(after.isNotNull()));
        return step;
    }

    /** The steps that no single row tells: initial ones, and those of compound transitions. */
    private Select<?> initialAndCompoundSteps(Function<List<Field<?>>, Condition> needsInitialState) {
        List<String> key = transitions.keyNames();
        Alias o = Alias.of(transitions.firstBeforeImages(), "o");
        Map<String, Field<?>> initial = Sql.fields(o, key);
        initial.put(STEP, o.number(BEFORE).neg());
        initial.put(ROW, o.get(BEFORE));
        initial.put(BEFORE, dialect.literal(null, SqlType.BIGINT));
        initial.put(SINCE, Sql.ZERO);
        initial.put(LIVE, Sql.ONE);
        Select<org.jooq.Record> initials =
                Sql.select(initial).from(o.table()).where(needsInitialState.apply(o.all(key)));
        return transitions
                .selectCompound()
                .<Select<org.jooq.Record>>map(compound -> {
                    Alias t = Alias.of(compound, "t");
                    return initials.unionAll(
                            Sql.select(step(Sql.fields(t, namesOf(compound)))).from(t.table()));
                })
                .orElse(initials);
    }
}
