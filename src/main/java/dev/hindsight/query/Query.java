package dev.hindsight.query;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.config.Places;
import dev.hindsight.expression.Expression;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A mapping's joins, filter, business key and columns, resolved against what the archives have now. */
public final class Query {
    private final String name;
    private final List<ArchivedTable> tables;
    private final Key key;
    private final List<Output> outputs;
    private final List<Join> joins;
    private final @Nullable Bound where;
    private final List<Input> inputs;
    private final LogOrder order;

    /**
     * Fails, naming the place, over a wrong name or type.
     *
     * @param name what messages call the result
     * @param outputs they start with the columns of the key
     */
    public Query(String name, Scope scope, Key key, List<Output> outputs, Places places) {
        this.name = name;
        this.key = key;
        this.outputs = List.copyOf(outputs);
        tables = scope.tables();
        joins = IntStream.range(1, tables.size())
                .mapToObj(input -> Join.of(scope, input, places))
                .toList();
        Expression filter = scope.settings().where();
        where = filter == null ? null : places.checking(() -> condition(scope, filter), "where");
        inputs = IntStream.range(0, tables.size())
                .mapToObj(
                        index -> new Input(index, tables.get(index), recordKey(index, scope, places), columnsOf(index)))
                .toList();
        order = new LogOrder(tables);
    }

    private static Bound condition(Scope scope, Expression filter) {
        Bound bound = scope.bind(filter, scope.tables().size() - 1, false);
        bound.typeChecker(scope.dialect()).condition(filter);
        return bound;
    }

    /** A business key need be unique only among the rows that pass the filter, so then the table's own key helps. */
    private Key recordKey(int input, Scope scope, Places places) {
        ArchivedTable table = tables.get(input);
        List<HistoryColumn> own =
                table.key().columns().stream().map(scope.reading()).toList();
        if (input > 0) {
            if (own.isEmpty()) {
                throw places.fault(
                        "the source names no key for " + table.name() + ", so its rows cannot be followed."
                                + " Give it a mapping of its own, with source: " + table.name() + " and key: [id].",
                        "join",
                        join(input).name(),
                        "table");
            }
            return new Key(own);
        }
        List<HistoryColumn> columns = new ArrayList<>(key.columns());
        if (where != null) {
            own.stream()
                    .filter(column -> !key.sourceNames().contains(column.name()))
                    .forEach(columns::add);
        }
        return new Key(columns);
    }

    private List<HistoryColumn> columnsOf(int input) {
        List<HistoryColumn> columns = new ArrayList<>();
        Stream.concat(
                        outputs.stream().flatMap(output -> output.reads().stream()),
                        conditions().values().stream().flatMap(condition -> condition.reads().stream()))
                .filter(read -> read.input() == input)
                .forEachOrdered(read -> {
                    if (columns.stream().noneMatch(read::isOf)) {
                        columns.add(read.column());
                    }
                });
        return columns;
    }

    /** All that decides which rows there are, by the path of its setting. */
    private Map<List<String>, Bound> conditions() {
        Map<List<String>, Bound> conditions = new LinkedHashMap<>();
        for (Join join : joins) {
            conditions.put(List.of("join", join.name(), "on"), join.on());
            if (join.prefer() != null) {
                conditions.put(
                        List.of("join", join.name(), "prefer"), join.prefer().column());
            }
        }
        if (where != null) {
            conditions.put(List.of("where"), where);
        }
        return conditions;
    }

    /** Fails if a join or the filter reads a column that has been dropped, as no row could be placed from then on. */
    public void requireConditionsRecorded(Places places) {
        conditions().forEach((path, condition) -> requireRecorded(condition.reads(), places, path));
    }

    /** Fails if one of the columns that a setting reads has been dropped. */
    public void requireRecorded(List<Read> reads, Places places, List<String> path) {
        reads.stream()
                .filter(read -> ColumnLife.wasDropped(read.column()))
                .findFirst()
                .ifPresent(read -> {
                    throw places.fault(
                            read.column().name() + " was dropped from "
                                    + tables.get(read.input()).name() + ", or is no longer captured, so " + name
                                    + " is left as it is. Its changes are archived. Write this without that column, and"
                                    + " run rebuild " + name + ".",
                            path.toArray(String[]::new));
                });
    }

    /** A sentence for each condition that reads a column which has been erased in some record. */
    public List<String> warningsOfErasures(Places places) {
        List<String> warnings = new ArrayList<>();
        conditions().forEach((path, condition) -> condition.reads().stream()
                .filter(read -> ErasedRows.mayBeErased(
                        tables.get(read.input()), read.column().name()))
                .forEach(read -> warnings.add(places.of(path.toArray(String[]::new)) + ": "
                        + read.column().name()
                        + " has been erased in "
                        + (tables.get(read.input())
                                        .erasedForAllKeys()
                                        .contains(read.column().name())
                                ? "all"
                                : "some")
                        + " records of "
                        + tables.get(read.input()).name()
                        + ". It is NULL there, so " + name + " may lack their versions or matches.")));
        return warnings;
    }

    /** A label for each fact, rows apart, that the result rests on. What was derived is stale once these change. */
    public List<String> basis() {
        List<String> basis = new ArrayList<>(order.basis());
        for (Input input : inputs) {
            String start = "input " + input.index() + " ";
            basis.add(start + "key "
                    + input.key().columns().stream().map(Query::basisOf).toList());
            input.columns().forEach(column -> basis.add(start + basisOf(column)));
            Stream.concat(input.key().columns().stream(), input.columns().stream())
                    .forEach(column -> column.readings().forEach(reading -> basis.add(tableOf(column) + reading)));
        }
        return basis.stream().distinct().sorted().toList();
    }

    /** A column by only those of its readings that are in a {@link #basis}. */
    public static HistoryColumn readBy(HistoryColumn column, List<String> basis) {
        return column.readBy(column.readings().stream()
                .filter(reading -> basis.contains(tableOf(column) + reading))
                .toList());
    }

    private static String tableOf(HistoryColumn column) {
        return "table " + column.table().id() + " ";
    }

    private static String basisOf(HistoryColumn column) {
        return column.archiveColumns().stream().map(held -> held.number()).toList() + " " + column.type()
                + (ColumnLife.isConstant(column) ? "" : " " + ColumnLife.changes(column));
    }

    /** Whether no table has had a gap or other columns, so that the same rows give the same result at every point. */
    public boolean isSteady() {
        return tables.stream()
                .allMatch(table -> table.shapes().size() == 1 && table.gaps().isEmpty());
    }

    public String name() {
        return name;
    }

    /** The source, then the table of each join. */
    public List<ArchivedTable> tables() {
        return tables;
    }

    public Key key() {
        return key;
    }

    public List<Output> outputs() {
        return outputs;
    }

    public LogOrder order() {
        return order;
    }

    List<Input> inputs() {
        return inputs;
    }

    Input source() {
        return inputs.get(0);
    }

    Join join(int input) {
        return joins.get(input - 1);
    }

    @Nullable
    Bound where() {
        return where;
    }
}
