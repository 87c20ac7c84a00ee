package dev.hindsight.query;

import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The columns that a query's states have for one output: its value, and what tells a change of it from a mere difference. */
public final class OutputFields {
    private final Dialect dialect;
    private final Query query;
    private final Intervals inputs;
    private final int index;
    private final Output output;

    OutputFields(Dialect dialect, Query query, Intervals inputs, int index) {
        this.dialect = dialect;
        this.query = query;
        this.inputs = inputs;
        this.index = index;
        output = query.outputs().get(index);
    }

    /** The columns of the value and its exact parts. */
    public List<String> valueNames() {
        return Sql.names(output.exactParts().columns("v" + index));
    }

    /**
     * Whether a state of an existing key has a value, be it NULL. It has none before a column is captured, or once it is
     * dropped.
     *
     * @param recorded whether a large object that CDC left out of a key's first state counts as none too
     */
    public Condition isKnown(Alias state, boolean recorded) {
        Condition known = isConstant() ? DSL.noCondition() : state.has("has" + index);
        return recorded && output.isLargeObject()
                ? known.and(state.has("missing" + index).not())
                : known;
    }

    /**
     * Whether the value is another than in the window's previous state, by more than a conversion. So it is if an erasure
     * hides that it changed.
     *
     * @param startsAfresh whether a column that has only taken the name of a dropped one starts out NULL
     */
    public Condition differs(Alias state, Supplier<WindowSpecification> window, boolean startsAfresh) {
        List<Field<?>> value = state.all(valueNames());
        List<Field<?>> previous = new ArrayList<>();
        for (Field<?> part : value) {
            Field<?> before = DSL.lag(part).over(window.get());
            previous.add(
                    startsAfresh && wasReplaced()
                            ? DSL.when(isAsBefore(state, "age" + index, window), before)
                            : before);
        }
        Condition differs = output.exactParts().same(dialect, value, previous).not();
        if (InputStates.readsRetyped(output)) {
            differs = differs.and(DSL.or(IntStream.range(0, output.reads().size())
                    .mapToObj(read -> isAsBefore(state, changed(read), window).not())
                    .toList()));
        }
        return hidesChanges() ? differs.or(state.has(hidden())) : differs;
    }

    private Condition isAsBefore(Alias state, String column, Supplier<WindowSpecification> window) {
        return dialect.same(state.get(column), DSL.lag(state.get(column)).over(window.get()));
    }

    /** Whether the states have the flag {@link #hidden}. */
    public boolean hidesChanges() {
        return output.reads().stream().anyMatch(read -> statesOf(read).hidesChanges(inputs.placeOf(read)));
    }

    /** A flag for a change that an erasure hides. The archive notes it only for a column that is shown as it is. */
    public String hidden() {
        return "hidden" + index;
    }

    /**
     * The columns for a state that is not the archive's.
     *
     * @param parts its value; null if it has none
     * @param step tells it from the state before
     */
    public Map<String, Field<?>> given(@Nullable List<Field<?>> parts, Field<Long> step) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        List<Column> columns = output.exactParts().columns("v" + index);
        for (int i = 0; i < columns.size(); i++) {
            fields.put(
                    columns.get(i).name(),
                    parts != null && i < parts.size()
                            ? parts.get(i)
                            : dialect.literal(null, columns.get(i).type()));
        }
        if (!isConstant()) {
            fields.put("has" + index, parts == null ? Sql.ZERO : Sql.ONE);
        }
        if (output.isLargeObject()) {
            fields.put("missing" + index, Sql.ZERO);
        }
        for (int i = 0; InputStates.readsRetyped(output) && i < output.reads().size(); i++) {
            fields.put(changed(i), step);
        }
        return fields;
    }

    /** The columns for a span that is joined to its inputs, and to the point at which it begins. */
    Map<String, Field<?>> of(Alias span, Alias point) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Condition known;
        Condition hidden = Sql.ONE.eq(Sql.ZERO);
        if (output instanceof Output.Shown shown) {
            Read read = shown.read();
            Optional<ColumnLife> life = lifeOf(read, point);
            Sql.putAll(fields, valueNames(), partsOf(read, point));
            // Like a mapping of one table, the source's own row knows an added column only once it has had a value.
            known = life.map(read.input() == 0 ? ColumnLife::shows : ColumnLife::exists)
                    .orElse(DSL.noCondition());
            life.ifPresent(its -> fields.put("age" + index, its.age()));
            hidden = !hidesChanges()
                    ? hidden
                    : flag(read, InputStates::hidden)
                            .and(inputs.alias(read.input()).get(Timeline.FROM).eq(span.get(Timeline.FROM)));
        } else {
            known = DSL.and(output.reads().stream()
                    .flatMap(read -> lifeOf(read, point).stream())
                    .map(life -> life.isDropped().not())
                    .toList());
            Sql.putAll(fields, valueNames(), computed((Output.Computed) output, known, point));
        }
        if (!isConstant()) {
            fields.put("has" + index, Sql.flag(known));
        }
        if (hidesChanges()) {
            fields.put(hidden(), Sql.flag(hidden));
        }
        if (output.isLargeObject()) {
            fields.put(
                    "missing" + index,
                    Sql.flag(DSL.or(output.reads().stream()
                            .filter(read -> read.column().isLargeObject())
                            .map(read -> flag(read, InputStates::missing))
                            .toList())));
        }
        for (int i = 0; InputStates.readsRetyped(output) && i < output.reads().size(); i++) {
            Read read = output.reads().get(i);
            fields.put(changed(i), inputs.alias(read.input()).get(InputStates.changed(inputs.placeOf(read))));
        }
        return fields;
    }

    private List<Field<?>> computed(Output.Computed computed, Condition known, Alias point) {
        List<Condition> needs = new ArrayList<>(isConstant() ? List.of() : List.of(known));
        computed.reads().stream()
                .filter(read -> statesOf(read).isErasable(inputs.placeOf(read)))
                .forEach(
                        read -> needs.add(Sql.flag(flag(read, ErasedRows::flag)).eq(Sql.ZERO)));
        Field<?> value = new TypeEpochs(
                        dialect,
                        query.order(),
                        computed.sql(),
                        read -> partsOf(read, point).get(0),
                        point)
                .value(computed.type());
        List<Field<?>> parts = new ArrayList<>();
        for (Column part : computed.exactParts().columns("")) {
            parts.add(dialect.literal(null, part.type()));
        }
        parts.set(0, needs.isEmpty() ? value : DSL.when(DSL.and(needs), value));
        return parts;
    }

    private List<Field<?>> partsOf(Read read, Alias point) {
        return lifeOf(read, point)
                .map(life -> inputs.parts(read).stream()
                        .<Field<?>>map(part -> DSL.when(life.shows(), part))
                        .toList())
                .orElseGet(() -> inputs.parts(read));
    }

    private Optional<ColumnLife> lifeOf(Read read, Alias point) {
        return ColumnLife.isConstant(read.column())
                ? Optional.empty()
                : Optional.of(new ColumnLife(
                        inputs.alias(read.input()).number(InputStates.age(inputs.placeOf(read))),
                        ColumnLife.ageAt(dialect, query.order(), read.column(), point)));
    }

    private Condition flag(Read read, IntFunction<String> name) {
        return inputs.alias(read.input()).has(name.apply(inputs.placeOf(read)));
    }

    private InputStates statesOf(Read read) {
        return inputs.states().get(read.input());
    }

    /** Whether every state of an existing key has a value. */
    public boolean isConstant() {
        return output.reads().stream().map(Read::column).allMatch(ColumnLife::isConstant);
    }

    private boolean wasReplaced() {
        return output instanceof Output.Shown shown && shown.read().column().wasReplaced();
    }

    private String changed(int read) {
        return "changed" + index + "_" + read;
    }
}
