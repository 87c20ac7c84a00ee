package dev.hindsight.dimension;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.WindowSpecificationRowsStep;
import org.jooq.impl.DSL;

/**
 * The rules of history: they cut each key's {@link Events} into versions.
 *
 * <p>An event is an edge if the key appears or goes with it, or a type 2 value differs from the event before. An edge
 * at which the key exists opens a version, and the next edge closes it. No boundary lies before the previous one, even
 * where the clock went back. Key and type 2 values come from the opening event. For the other types, a window function
 * finds the step of the event that has the value, called a pointer here, and a join fetches it.
 *
 * <p>With {@code city} as type 2 and {@code email} as type 1:
 *
 * <pre>
 * step  time   live  city  email        surrogate_key  city  email  valid_from  valid_to  closed_by
 *    1  09:00    1   Oslo  a@x    edge         1       Oslo  c@x    09:00       11:00     update
 *    3  10:00    1   Oslo  b@x
 *    5  11:00    1   Rome  b@x    edge         5       Rome  c@x    11:00       12:00     delete
 *    6  12:00    0                edge
 *    7  11:59    1   Rome  c@x    edge         7       Rome  c@x    12:00       (open)
 * </pre>
 */
final class Versions {
    /** A flag on the rows that are versions. The others close one, or are the seed of a deleted key. */
    static final String OPENS = "_opens";

    static final String STEP = "_step";

    private static final String WAS_LIVE = "was_live";
    private static final String CHANGED = "changed";
    private static final String FIRST_STEP = "first_step";
    private static final String NEXT_STEP = "next_step";

    private final DimensionLayout layout;
    private final Events events;
    private final TableLike<?> rows;
    private final Dialect dialect;
    private final Neighbours neighbours;
    private final List<Attribute> attributes;

    /** {@code rows} are those events, as a query or a stage. */
    Versions(DimensionLayout layout, Events events, TableLike<?> rows, Dialect dialect) {
        this(layout, events, rows, dialect, Neighbours.ANY);
    }

    Versions(DimensionLayout layout, Events events, TableLike<?> rows, Dialect dialect, Neighbours neighbours) {
        this.neighbours = neighbours;
        this.layout = layout;
        this.events = events;
        this.rows = rows;
        this.dialect = dialect;
        attributes = layout.attributes();
    }

    /** The number of the first archive row that inserted a key which already existed; NULL if none did. */
    Select<?> firstRowWithDuplicateKey() {
        Alias e = Alias.of(rows, "e");
        Map<String, Field<?>> fields = Sql.fields(e, List.of(States.ROW, States.BEFORE, States.LIVE));
        fields.put(WAS_LIVE, DSL.lag(e.number(States.LIVE)).over(inOrder(e)));
        Alias w = Alias.of(Sql.select(fields).from(e.table()), "w");
        return DSL.select(DSL.min(w.number(States.ROW)).as("duplicate"))
                .from(w.table())
                .where(w.has(States.LIVE), w.has(WAS_LIVE), w.get(States.BEFORE).isNull());
    }

    /** One row per edge: the dimension's columns, {@link #OPENS} and {@link #STEP}. */
    Select<?> edges() {
        Alias i = Alias.of(intervals(withTypeThreePointers(compared())), "i");
        Pointers pointers = new Pointers(i);
        Map<String, Field<?>> fields = housekeeping(i);
        for (Attribute attribute : attributes) {
            List<String> value = events.valueNames(attribute);
            String known = Events.known(attribute);
            Function<String, Field<?>> valueEvent = attribute.scd() == null || attribute.is(Scd.VERSIONED)
                    ? i::get
                    : pointers.follow(
                            attribute.is(Scd.ORIGINAL)
                                    ? first(known)
                                    : attribute.is(Scd.CURRENT) ? lastInVersion(known) : last(known));
            List<String> names = Sql.names(attribute.compared());
            Sql.putAll(fields, names, value.stream().map(valueEvent).toList());
            attribute
                    .knownFlag()
                    .ifPresent(flag -> fields.put(
                            flag.name(), Sql.flag(valueEvent.apply(States.STEP).isNotNull())));
            if (attribute.is(Scd.PREVIOUS)) {
                fields.put(
                        attribute.name(),
                        DSL.when(
                                        i.get(beforeChange(attribute)).isNull(),
                                        Sql.untyped(pointers.follow(FIRST_STEP).apply(Events.shown(attribute))))
                                .otherwise(Sql.untyped(
                                        pointers.follow(beforeChange(attribute)).apply(value.get(0)))));
            }
        }
        if (layout.keepsOpeningShape()) {
            fields.put(DimensionLayout.OPENING_SHAPE, i.get(States.SHAPE));
        }
        fields.put(OPENS, i.get(States.LIVE));
        fields.put(STEP, i.get(States.STEP));
        return Sql.select(fields).from(pointers.joined);
    }

    /** Sets each event beside the one before it, and finds the steps that hold the key's first and last values. */
    private Select<?> compared() {
        Alias e = Alias.of(rows, "e");
        Field<Long> step = e.number(States.STEP);
        Map<String, Field<?>> fields = Sql.fields(e, carried());
        fields.put(WAS_LIVE, DSL.coalesce(neighbours.before(e.number(States.LIVE), besideWholeKey(e)), Sql.ZERO));
        List<Condition> changes = new ArrayList<>(List.of(Sql.ONE.eq(Sql.ZERO)));
        for (Attribute attribute : attributes) {
            String known = Events.known(attribute);
            Field<Long> knownStep = DSL.when(e.has(known), step);
            if (attribute.is(Scd.VERSIONED)) {
                changes.add(e.has(known).and(differs(attribute, e, () -> besideWholeKey(e))));
            } else if (attribute.is(Scd.ORIGINAL)) {
                fields.put(first(known), neighbours.including(DSL::min, knownStep, wholeKey(e)));
            } else if (attribute.scd() != null) {
                fields.put(last(known), neighbours.including(DSL::max, knownStep, wholeKey(e)));
            }
            if (attribute.is(Scd.CURRENT)) {
                fields.put(
                        lastBefore(known),
                        attribute.isAlwaysKnown()
                                ? neighbours.before(step, besideWholeKey(e))
                                : neighbours.highestOfOthers(
                                        knownStep,
                                        inOrder(e)
                                                .rowsBetweenUnboundedPreceding()
                                                .andPreceding(1)));
            } else if (attribute.is(Scd.PREVIOUS)) {
                List<Field<?>> alike = Stream.concat(e.all(events.keyNames()).stream(), Stream.of(e.get(known)))
                        .toList();
                Supplier<WindowSpecification> amongKnown =
                        () -> DSL.partitionBy(alike).orderBy(step);
                fields.put(
                        beforeChange(attribute),
                        DSL.when(
                                e.has(known).and(differs(attribute, e, amongKnown)),
                                neighbours.before(step, amongKnown.get())));
                fields.put(FIRST_STEP, neighbours.including(DSL::min, step, wholeKey(e)));
            }
        }
        fields.put(CHANGED, Sql.flag(DSL.or(changes)));
        return Sql.select(fields).from(e.table());
    }

    private Condition differs(Attribute attribute, Alias event, Supplier<WindowSpecification> window) {
        return neighbours == Neighbours.NONE ? Sql.ONE.eq(Sql.ZERO) : events.differs(attribute, event, window);
    }

    /** Type 3 shows the value before the key's last change, so every event gets the highest of the key's pointers. */
    private Select<?> withTypeThreePointers(Select<?> compared) {
        List<Attribute> typeThree = attributes.stream()
                .filter(attribute -> attribute.is(Scd.PREVIOUS))
                .toList();
        if (typeThree.isEmpty()) {
            return compared;
        }
        Alias c = Alias.of(compared, "c");
        Map<String, Field<?>> fields = Sql.fields(c, States.namesOf(compared));
        typeThree.forEach(attribute -> fields.put(
                beforeChange(attribute),
                neighbours.including(DSL::max, c.number(beforeChange(attribute)), wholeKey(c))));
        return Sql.select(fields).from(c.table());
    }

    /** Keeps the edges. A boundary is never earlier than the one before it, whatever the clock did. */
    private Select<?> intervals(Select<?> compared) {
        Alias m = Alias.of(compared, "m");
        Field<Long> nextStep = neighbours.after(m.number(States.STEP), besideRunning(m));
        Map<String, Field<?>> fields = Sql.fields(m, States.namesOf(compared));
        fields.put(
                "from_time",
                neighbours.including(DSL::max, m.get(States.TIME), inOrder(m).rowsUnboundedPreceding()));
        fields.put("next_time", neighbours.after(m.get(States.TIME), besideRunning(m)));
        fields.put(
                "version",
                neighbours.including(
                        DSL::sum,
                        DSL.coalesce(m.number(Events.SEED_VERSION), m.number(States.LIVE)),
                        inOrder(m).rowsUnboundedPreceding()));
        fields.put(NEXT_STEP, nextStep);
        fields.put("next_kind", neighbours.after(m.number(States.KIND), besideRunning(m)));
        fields.put("next_live", neighbours.after(m.number(States.LIVE), besideRunning(m)));
        fields.put("next_lsn", neighbours.after(m.get(States.LSN), besideRunning(m)));
        attributes.stream()
                .filter(attribute -> attribute.is(Scd.CURRENT))
                .map(Events::known)
                .forEach(known -> {
                    Field<Long> end = DSL.when(nextStep.isNull(), m.number(last(known)))
                            .otherwise(neighbours.after(m.number(lastBefore(known)), besideRunning(m)));
                    fields.put(lastInVersion(known), DSL.when(end.ge(m.number(States.STEP)), end));
                });
        return Sql.select(fields)
                .from(m.table())
                .where(m.number(States.LIVE).ne(m.number(WAS_LIVE)))
                .or(m.has(CHANGED))
                .or(m.number(States.KIND).eq(Events.SEED));
    }

    private Map<String, Field<?>> housekeeping(Alias i) {
        Condition open = i.get(NEXT_STEP).isNull();
        Field<Long> kind = i.number(States.KIND);
        Field<Object> from = i.get("from_time");
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        fields.put(layout.surrogateKey(), i.get(States.ROW));
        fields.put(layout.housekeeping("valid_from"), from);
        fields.put(
                layout.housekeeping("valid_to"),
                DSL.when(open, layout.openEnd())
                        .when(i.get("next_time").lt(from), from)
                        .otherwise(i.get("next_time")));
        fields.put(layout.housekeeping("is_current"), layout.bit(open));
        fields.put(
                layout.housekeeping("version_number"), dialect.convert(i.get("version"), SqlType.BIGINT, SqlType.INT));
        fields.put(
                layout.housekeeping("opened_by"),
                DSL.when(kind.eq(Events.SEED), i.text(Events.SEED_OPENED_BY))
                        .when(kind.eq(States.INITIAL), DSL.inline("initial"))
                        .when(kind.eq(States.REPAIR), DSL.inline("repair"))
                        .when(i.has(WAS_LIVE), DSL.inline("update"))
                        .otherwise(DSL.inline("insert")));
        fields.put(
                layout.housekeeping("closed_by"),
                DSL.when(i.number("next_kind").eq(States.REPAIR), DSL.inline("repair"))
                        .when(i.has("next_live"), DSL.inline("update"))
                        .when(open.not(), DSL.inline("delete")));
        fields.put(layout.housekeeping("opened_lsn"), i.get(States.LSN));
        fields.put(layout.housekeeping("closed_lsn"), i.get("next_lsn"));
        return fields;
    }

    /** The columns that an edge takes from its own event. */
    private List<String> carried() {
        List<String> names = new ArrayList<>(events.keyNames());
        names.addAll(List.of(
                States.STEP,
                States.ROW,
                States.LIVE,
                States.KIND,
                States.LSN,
                States.TIME,
                States.SHAPE,
                Events.SEED_VERSION,
                Events.SEED_OPENED_BY));
        attributes.stream()
                .filter(attribute ->
                        attribute.scd() == null || attribute.is(Scd.VERSIONED) || neighbours == Neighbours.NONE)
                .forEach(attribute -> {
                    names.addAll(events.valueNames(attribute));
                    if (attribute.is(Scd.PREVIOUS)) {
                        names.add(Events.shown(attribute));
                    }
                });
        return names;
    }

    private WindowSpecificationRowsStep inOrder(Alias row) {
        return DSL.partitionBy(row.all(events.keyNames())).orderBy(row.get(States.STEP));
    }

    /** Ordered like the other windows, so that one sort serves them all. */
    private WindowSpecification wholeKey(Alias row) {
        return inOrder(row).rowsBetweenUnboundedPreceding().andUnboundedFollowing();
    }

    /** The window of a LAG or LEAD that stands beside aggregates over {@link #wholeKey}. */
    private WindowSpecification besideWholeKey(Alias row) {
        return dialect.offsetWindow(inOrder(row), wholeKey(row));
    }

    /** The window of a LEAD that stands beside running aggregates. */
    private WindowSpecification besideRunning(Alias row) {
        return dialect.offsetWindow(inOrder(row), inOrder(row).rowsUnboundedPreceding());
    }

    private static String first(String known) {
        return "first_" + known;
    }

    private static String last(String known) {
        return "last_" + known;
    }

    private static String lastBefore(String known) {
        return "earlier_" + known;
    }

    private static String lastInVersion(String known) {
        return "final_" + known;
    }

    private static String beforeChange(Attribute attribute) {
        return "before_change" + attribute.index();
    }

    /** Joins the events once for each pointer that is followed. */
    private final class Pointers {
        private final Alias edges;
        private final Map<String, Alias> followed = new HashMap<>();
        private Table<?> joined;

        Pointers(Alias edges) {
            this.edges = edges;
            joined = edges.table();
        }

        /** The columns of the event that it points at. */
        Function<String, Field<?>> follow(String pointer) {
            return neighbours == Neighbours.NONE
                    ? column -> DSL.when(edges.get(pointer).isNotNull(), edges.get(column))
                    : joinedBy(pointer)::get;
        }

        private Alias joinedBy(String pointer) {
            return followed.computeIfAbsent(pointer, name -> {
                Alias event = Alias.of(rows, "at_" + name);
                joined =
                        joined.leftJoin(event.table()).on(event.get(States.STEP).eq(edges.get(name)));
                return event;
            });
        }
    }
}
