package dev.hindsight.dimension;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.query.LogOrder;
import dev.hindsight.query.OutputFields;
import dev.hindsight.query.QueryStates;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Puts a dimension's adopted versions in the place of its query's states up to the cutover. Each key's last such state stays,
 * as a repair at the cutover, so the usual rules find the differences.
 *
 * <pre>
 * adopted    key 4, Goa, from 2019                  seed    2019     Goa
 *            key 5, Agra, from 2022, open           seed    2022     Agra
 * archive    initial Agra                           (gone)
 *            at LSN 40 to Pune                      repair  LSN 48   Pune     the cutover
 *            at LSN 60 to Rome                      change  LSN 60   Rome
 * </pre>
 */
final class AdoptedStates {
    /** The surrogate key of an adopted state; otherwise NULL. */
    static final String ADOPTED_KEY = "adopted_key";

    /** A flag for an adopted state that has no value in the columns that the old table lacks. */
    static final String PARTIAL = "partial";

    private static final String IS_CUT = "is_cut";
    private static final String FIRST_AFTER = "first_after";
    private static final String NEXT = "following_step";
    private static final String END = "adopted_end";
    private static final String DELETED = "adopted_deleted";
    private static final String VANISHED = "adopted_vanished";

    /** An adopted row has a step for its start, one for its end and one for the cutover. */
    private static final Field<Long> STEPS_PER_ROW = DSL.inline(3L);

    private final Stages stages;
    private final Dialect dialect;
    private final DimensionLayout layout;
    private final AdoptedRows adopted;
    private final QueryStates states;

    private AdoptedStates(Stages stages, DimensionLayout layout, AdoptedRows adopted, QueryStates states) {
        this.stages = stages;
        this.layout = layout;
        this.adopted = adopted;
        this.states = states;
        dialect = stages.dialect();
    }

    /**
     * The states that the rules read, with the columns of {@link QueryStates#select}.
     *
     * @param keys those that the states are of; null for all
     */
    static Select<?> appliedTo(Stages stages, DimensionLayout layout, QueryStates states, @Nullable Stage keys) {
        AdoptedRows adopted = layout.adopted();
        return adopted == null ? states.select() : new AdoptedStates(stages, layout, adopted, states).select(keys);
    }

    private Select<?> select(@Nullable Stage keys) {
        Select<?> all = states.select();
        List<String> archived = States.namesOf(all);
        Table<?> kept = stages.of(fromTheCutover(all)).table();
        Alias o = Alias.of(stages.of(adoptedStates(archived, kept, keys)).table(), "o");
        Alias k = Alias.of(kept, "k");

        Map<String, Field<?>> later = Sql.fields(k, archived);
        atTheCutover()
                .forEach((name, value) -> later.put(
                        name, DSL.when(k.has(IS_CUT), Sql.untyped(value)).otherwise(k.get(name))));
        later.put(ADOPTED_KEY, dialect.literal(null, SqlType.BIGINT));
        later.put(PARTIAL, Sql.ZERO);
        typeThree().forEach(attribute -> later.put(Events.shown(attribute), dialect.literal(null, attribute.type())));

        List<String> names = List.copyOf(later.keySet());
        Map<String, Field<?>> deleted = ending(o, names, 1);
        deleted.put(States.TIME, o.get(END));
        Map<String, Field<?>> vanished = ending(o, names, 2);
        vanished.putAll(atTheCutover());
        return Sql.select(later)
                .from(k.table())
                .unionAll(Sql.select(Sql.fields(o, names)).from(o.table()))
                .unionAll(Sql.select(deleted).from(o.table()).where(o.has(DELETED)))
                .unionAll(Sql.select(vanished).from(o.table()).where(o.has(VANISHED)));
    }

    /** Each key's last state up to the cutover, flagged, and its later ones. */
    private Select<?> fromTheCutover(Select<?> all) {
        Alias s = Alias.of(all, "s");
        Field<Long> era = DSL.inline(adopted.adoption().restores());
        Condition after = s.number(LogOrder.ERA)
                .gt(era)
                .or(s.number(LogOrder.ERA).eq(era).and(s.get(LogOrder.LSN).gt(lsn())));
        var wholeKey = DSL.partitionBy(s.all(states.keyNames()))
                .orderBy(s.get(States.STEP))
                .rowsBetweenUnboundedPreceding()
                .andUnboundedFollowing();
        var inOrder = DSL.partitionBy(s.all(states.keyNames())).orderBy(s.get(States.STEP));
        Map<String, Field<?>> fields = Sql.fields(s, States.namesOf(all));
        fields.put(FIRST_AFTER, DSL.min(DSL.when(after, s.number(States.STEP))).over(wholeKey));
        fields.put(NEXT, DSL.lead(s.number(States.STEP)).over(dialect.offsetWindow(inOrder, wholeKey)));
        Alias m = Alias.of(Sql.select(fields).from(s.table()), "m");
        Condition isCut = dialect.same(m.get(NEXT), m.get(FIRST_AFTER));
        Map<String, Field<?>> kept = Sql.fields(m, States.namesOf(all));
        kept.put(IS_CUT, Sql.flag(isCut));
        return Sql.select(kept)
                .from(m.table())
                .where(dialect.likely(isCut.or(m.number(States.STEP).ge(m.number(FIRST_AFTER)))));
    }

    /** What makes a state the repair at the cutover. It is in the commit's own phase, as it shows what that left. */
    private Map<String, Field<?>> atTheCutover() {
        Adoption adoption = adopted.adoption();
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        fields.put(States.KIND, States.REPAIR);
        fields.put(States.LSN, lsn());
        fields.put(
                States.TIME,
                dialect.literal(LocalDateTime.ofInstant(adoption.cutoverTime(), ZoneOffset.UTC), SqlType.TIMESTAMP));
        Sql.putAll(fields, LogOrder.POINT, List.of(DSL.inline(adoption.restores()), lsn(), LogOrder.COMMIT));
        fields.put(QueryStates.CAUSE, Sql.ONE);
        fields.putAll(noHiddenChanges());
        return fields;
    }

    private Map<String, Field<?>> noHiddenChanges() {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        layout.attributes().stream()
                .map(attribute -> states.output(attribute.index()))
                .filter(OutputFields::hidesChanges)
                .forEach(output -> fields.put(output.hidden(), Sql.ZERO));
        return fields;
    }

    private Field<Object> lsn() {
        return dialect.literal(adopted.adoption().cutover().bytes(), SqlType.LSN);
    }

    /** The state in which each adopted version opens. What the old row does not say is as at the cutover. */
    private Select<?> adoptedStates(List<String> archived, Table<?> kept, @Nullable Stage keys) {
        List<String> keyNames = states.keyNames();
        Alias old = Alias.of(adopted.rows(), "old");
        Map<String, Field<?>> key = adopted.key(old, layout);
        List<Field<?>> keyValues = List.copyOf(key.values());
        Alias f = Alias.of(kept, "f");
        Alias firsts = Alias.of(
                DSL.select(f.all(Stream.concat(archived.stream(), Stream.of(IS_CUT))
                                .toList()))
                        .select(DSL.rowNumber()
                                .over(DSL.partitionBy(f.all(keyNames)).orderBy(f.get(States.STEP)))
                                .as("place"))
                        .from(f.table()),
                "n");
        Alias c = Alias.of(
                stages.of(DSL.select(firsts.all(Stream.concat(archived.stream(), Stream.of(IS_CUT))
                                        .toList()))
                                .from(firsts.table())
                                .where(firsts.has("place")))
                        .table(),
                "c");
        Condition open = adopted.own(old, Adoption.CLOSED_BY).isNull();
        Condition filled = open.and(c.has(IS_CUT)).and(c.has(States.LIVE));
        Field<Long> step = adopted.place(old).times(STEPS_PER_ROW);

        Map<String, Field<?>> fields = Sql.fields(c, archived);
        fields.putAll(key);
        fields.putAll(values(old, c, filled, step));
        fields.putAll(noHiddenChanges());
        fields.put(States.STEP, step);
        fields.put(States.LIVE, Sql.ONE);
        fields.put(States.KIND, Events.SEED);
        fields.put(States.TIME, adopted.own(old, Adoption.VALID_FROM));
        fields.put(States.LSN, dialect.literal(null, SqlType.LSN));
        fields.put(LogOrder.LSN, dialect.literal(null, SqlType.LSN));
        fields.put(ADOPTED_KEY, adopted.surrogateKey(old));
        fields.put(PARTIAL, Sql.ONE.minus(Sql.flag(filled)));
        fields.put(END, adopted.own(old, Adoption.VALID_TO));
        fields.put(
                DELETED,
                Sql.flag(adopted.own(old, Adoption.CLOSED_BY)
                        .coerce(String.class)
                        .eq(DSL.inline("delete"))));
        // Without a snapshot, a key of which the archive has seen nothing may well exist.
        Condition absent = layout.table().position().snapshotTaken()
                ? DSL.coalesce(c.number(IS_CUT), Sql.ZERO).eq(Sql.ZERO)
                : c.number(IS_CUT).eq(Sql.ZERO);
        fields.put(VANISHED, Sql.flag(open.and(absent)));

        Table<?> from = old.table();
        if (keys != null) {
            Alias k = Alias.of(keys.table(), "k");
            from = k.table().join(from).on(Sql.pairwise(keyValues, k.all(keyNames), dialect::sameInJoin));
        }
        return Sql.select(fields)
                .from(from.leftJoin(c.table()).on(Sql.pairwise(keyValues, c.all(keyNames), dialect::sameInJoin)))
                .where(adopted.surrogateKey(old).gt(Sql.ZERO));
    }

    private Map<String, Field<?>> values(Alias old, Alias cut, Condition filled, Field<Long> step) {
        List<Attribute> all = layout.attributes();
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        for (Attribute attribute : all) {
            OutputFields output = states.output(attribute.index());
            Optional<Adoption.Column> column = adopted.statesOf(attribute, all);
            if (attribute.index() < layout.key().columns().size()) {
                fields.putAll(output.given(adopted.keyParts(old, layout, attribute.index()), step));
            } else if (column.isPresent()) {
                fields.putAll(output.given(adopted.parts(old, column.get(), attribute), step));
            } else {
                output.given(null, step)
                        .forEach((name, none) ->
                                fields.put(name, DSL.when(filled, cut.get(name)).otherwise(Sql.untyped(none))));
            }
        }
        typeThree()
                .forEach(attribute -> fields.put(
                        Events.shown(attribute),
                        adopted.shownBy(attribute, all)
                                .<Field<?>>map(column ->
                                        adopted.parts(old, column, attribute).get(0))
                                .orElseGet(() -> dialect.literal(null, attribute.type()))));
        return fields;
    }

    private List<Attribute> typeThree() {
        return layout.attributes().stream()
                .filter(attribute -> attribute.is(Scd.PREVIOUS))
                .toList();
    }

    private static Map<String, Field<?>> ending(Alias state, List<String> names, long stepsLater) {
        Map<String, Field<?>> fields = Sql.fields(state, names);
        fields.put(States.STEP, state.number(States.STEP).plus(DSL.inline(stepsLater)));
        fields.put(States.LIVE, Sql.ZERO);
        return fields;
    }
}
