package dev.hindsight.dimension;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.SoughtKeys;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * The events of a dimension that shows one table as it is: the {@link States} of some archive rows.
 *
 * <p>A load reads only its batch. So that the rules see what came before, each key's states are preceded by a seed: its
 * latest version, recast as a state with a negative step. A rebuild has the whole history, and no seeds.
 *
 * <pre>
 * in the dimension   surrogate_key 5, id 7, Rome, version 2, open     step -5  seed    Rome
 * in the batch       rows 11 and 12, id 7, from Rome to Lima          step 12  change  Lima
 * </pre>
 *
 * <p>From those two events, {@link Versions} gives version 5 again, now closed, and the new version 12.
 */
final class TableEvents implements Events {
    /** A column of {@link #versionsTouched}: the surrogate key of the business key's latest version. */
    static final String LATEST = "_latest";

    private final DimensionLayout layout;
    private final Transitions transitions;
    private final Dialect dialect;
    private final States states;

    TableEvents(DimensionLayout layout, Transitions transitions, Dialect dialect) {
        this.layout = layout;
        this.transitions = transitions;
        this.dialect = dialect;
        states = new States(
                transitions, layout.attributes().stream().map(Attribute::column).toList());
    }

    @Override
    public List<String> keyNames() {
        return transitions.keyNames();
    }

    @Override
    public List<String> valueNames(Attribute attribute) {
        return states.valueNames(attribute.index());
    }

    @Override
    public Condition differs(Attribute attribute, Alias event, Supplier<WindowSpecification> window) {
        boolean versioned = attribute.is(Scd.VERSIONED);
        Condition differs = states.differs(attribute.index(), event, window, versioned);
        return versioned ? differs.or(attribute.column().listedIn(event.text(States.ERASED_CHANGES))) : differs;
    }

    /** The stored versions that a batch can change or start from, with {@link #LATEST}. */
    Select<?> versionsTouched() {
        Alias t = Alias.of(transitions.select(), "t");
        Alias keys = Alias.of(DSL.selectDistinct(t.all(keyNames())).from(t.table()), "k");
        Alias d = Alias.of(dialect.table(layout.name()), "d");
        Map<String, Field<?>> fields = Sql.fields(d, Sql.names(layout.columns()));
        if (layout.attributes().stream().noneMatch(Attribute::isKeyWide)) {
            // Only seeds are made of them, and a column store pays for each column across the whole table.
            fields.keySet().removeAll(List.of(layout.housekeeping("closed_lsn"), layout.housekeeping("is_current")));
        }
        // Not by surrogate key: where an insert sorts before its delete, the initial version has the higher one.
        var newestFirst = DSL.partitionBy(keys.all(keyNames()))
                .orderBy(d.get(layout.housekeeping("version_number")).desc());
        fields.put(LATEST, DSL.firstValue(d.number(layout.surrogateKey())).over(newestFirst));
        TableDefinition.Settled settled = layout.tableDefinition().settled();
        return Sql.select(fields)
                .from(new SoughtKeys(dialect, keys, keyNames(), transitions.hasNullKeys()).joinedTo(d, layout.keyOf(d)))
                .where(d.number(layout.surrogateKey()).gt(Sql.ZERO))
                .and(settled == null ? DSL.noCondition() : settled.excludes(d));
    }

    /** The events of rows that start with the archive's first. */
    Select<?> withoutSeeds() {
        return withLargeObjects(batch(Alias.of(states.asRecorded(), "r")));
    }

    /** The events of a batch, given the result of {@link #versionsTouched}. */
    Select<?> withSeedsFrom(TableLike<?> versions) {
        Select<org.jooq.Record> seeds = seeds(Alias.of(versions, "v"));
        return withLargeObjects(
                batch(Alias.of(states.asRecordedAfter(seeds), "r")).unionAll(seeds));
    }

    private Select<?> withLargeObjects(Select<?> events) {
        return states.withLargeObjects(
                events, index -> layout.attributes().get(index).carriesOver());
    }

    private Select<org.jooq.Record> batch(Alias r) {
        Alias next = Alias.of(transitions.rows(), "n");
        Map<String, Field<?>> fields = Sql.fields(r, keyNames());
        fields.putAll(
                Sql.fields(r, List.of(States.STEP, States.ROW, States.BEFORE, States.LIVE, States.KIND, States.LSN)));
        fields.put(States.TIME, DSL.coalesce(r.get(States.TIME), dialect.literal(States.BEGINNING, SqlType.TIMESTAMP)));
        fields.putAll(Sql.fields(r, List.of(States.SHAPE, States.ERASED_CHANGES)));
        fields.put(SEED_VERSION, dialect.literal(null, SqlType.INT));
        fields.put(SEED_OPENED_BY, dialect.literal(null, DimensionLayout.EVENT));
        for (Attribute attribute : layout.attributes()) {
            HistoryColumn source = attribute.column();
            fields.putAll(Sql.fields(r, valueNames(attribute)));
            Condition known = r.has(States.LIVE).and(source.recorded(r.number(States.SHAPE)));
            if (source.isLargeObject()) {
                fields.putAll(Sql.fields(r, List.of(States.unrecorded(attribute.index()))));
                // Where both images of an update lack it, it was unchanged, and the older state's NULL is a value.
                Condition recorded = r.has(States.unrecorded(attribute.index()))
                        .not()
                        .or(source.listedIn(next.text(ArchiveLayout.UNRECORDED)));
                known = attribute.carriesOver() ? known : known.and(recorded);
            }
            if (source.wasRetyped()) {
                fields.putAll(Sql.fields(r, List.of(States.imagesDiffer(attribute.index()))));
            }
            fields.put(Events.known(attribute), Sql.flag(known));
            if (attribute.is(Scd.PREVIOUS)) {
                fields.put(Events.shown(attribute), dialect.literal(null, source.type()));
            }
        }
        var batch = Sql.select(fields).from(r.table());
        if (layout.attributes().stream()
                .allMatch(attribute ->
                        attribute.carriesOver() || !attribute.column().isLargeObject())) {
            return batch;
        }
        return batch.leftJoin(next.table())
                .on(
                        next.number(ArchiveLayout.ROW).eq(Sql.ONE.minus(r.number(States.STEP))),
                        next.number(ArchiveLayout.OPERATION).eq(DSL.inline((long) Operation.AFTER_UPDATE.code())));
    }

    /** The same columns as {@link #batch}, in the same order. */
    private Select<org.jooq.Record> seeds(Alias v) {
        Field<Long> surrogate = v.number(layout.surrogateKey());
        Condition open = v.get(layout.housekeeping("closed_by")).isNull();
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, keyNames(), layout.keyOf(v));
        fields.put(States.STEP, surrogate.neg());
        fields.put(States.ROW, surrogate);
        fields.put(States.BEFORE, dialect.literal(null, SqlType.BIGINT));
        fields.put(States.LIVE, Sql.flag(open));
        fields.put(States.KIND, SEED);
        fields.put(States.LSN, v.get(layout.housekeeping("opened_lsn")));
        fields.put(
                States.TIME,
                DSL.when(open, v.get(layout.housekeeping("valid_from")))
                        .otherwise(v.get(layout.housekeeping("valid_to"))));
        fields.put(
                States.SHAPE,
                layout.keepsOpeningShape() ? v.get(DimensionLayout.OPENING_SHAPE) : dialect.literal(null, SqlType.INT));
        fields.put(States.ERASED_CHANGES, dialect.literal(null, ArchiveLayout.NUMBER_LIST));
        fields.put(SEED_VERSION, v.get(layout.housekeeping("version_number")));
        fields.put(SEED_OPENED_BY, v.get(layout.housekeeping("opened_by")));
        for (Attribute attribute : layout.attributes()) {
            List<String> names = valueNames(attribute);
            List<Column> kept = attribute.compared();
            for (int part = 0; part < names.size(); part++) {
                fields.put(
                        names.get(part),
                        part < kept.size() ? v.get(kept.get(part).name()) : dialect.literal(null, SqlType.SMALLINT));
            }
            if (attribute.column().isLargeObject()) {
                fields.put(States.unrecorded(attribute.index()), Sql.ZERO);
            }
            if (attribute.column().wasRetyped()) {
                fields.put(States.imagesDiffer(attribute.index()), dialect.literal(null, SqlType.INT));
            }
            fields.put(
                    Events.known(attribute),
                    attribute.knownFlag().map(flag -> v.number(flag.name())).orElse(Sql.ONE));
            if (attribute.is(Scd.PREVIOUS)) {
                fields.put(Events.shown(attribute), v.get(attribute.name()));
            }
        }
        return Sql.select(fields).from(v.table()).where(dialect.likely(surrogate.eq(v.number(LATEST))));
    }
}
