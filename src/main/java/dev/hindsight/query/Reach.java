package dev.hindsight.query;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.SoughtKeys;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * Walks a query's joins: back from changed records to the business keys that they can touch, and from those keys to all the
 * rows that they rest on. It pays no heed to time, so it may find too much, and never too little.
 *
 * <pre>
 * country NO is renamed
 * back      country NO, cities 1 and 3 that were ever in NO, customers 1 and 2 that ever lived in those
 * forth     all rows of customers 1 and 2, of cities 1, 2 and 3, of countries NO and PE
 * </pre>
 *
 * <p>Those keys' whole histories are then derived again. So a row that bears on the past is like any other: a late snapshot's,
 * or the before image of a city's first change, which shows what it was called all along.
 *
 * @param marks for each input, the last archive row that counts
 */
public record Reach(Stages stages, Query query, List<Long> marks) {
    /** For each input, all archived rows of some records up to its mark, with the columns that states read. */
    public record Rows(List<TableLike<?>> rows, List<Long> marks) {}

    /** Some business keys, and the rows that they rest on. */
    public record Touched(Stage keys, Rows rows) {}

    /** Tells the warehouse what a batch searches the archives by. A column whose reading is an expression is scanned. */
    public void expectSearches() {
        Dialect dialect = stages.dialect();
        if (query.key().columns().stream().allMatch(Reach::isStoredAsRead)) {
            expect(
                    query.source(),
                    query.key()
                            .exact(
                                    dialect,
                                    index -> stored(query.key().columns().get(index))));
        }
        for (Input input : query.inputs().subList(1, marks.size())) {
            Join join = query.join(input.index());
            if (join.linksColumnsOfOneFamily(Reach::isStoredAsRead)) {
                Function<Read, Field<?>> value = read -> stored(read.column()).get(0);
                expect(input, join.linkValues(dialect, true, value));
                expect(query.inputs().get(join.parent()), join.linkValues(dialect, false, value));
            }
        }
    }

    private static boolean isStoredAsRead(HistoryColumn column) {
        return column.archiveColumns().size() == 1 && column.readings().isEmpty() && !ColumnLife.wasDropped(column);
    }

    private static List<Field<?>> stored(HistoryColumn column) {
        return column.exactParts().columns(column.archiveColumns().get(0).name()).stream()
                .<Field<?>>map(part -> DSL.field(DSL.name(part.name())))
                .toList();
    }

    private void expect(Input input, List<Field<?>> values) {
        stages.warehouse().expectSearches(input.table().layout().definition(), values);
    }

    /** Of every key. Fails if records cannot be followed through a change of their key's type. */
    public Rows all() {
        // Such a change always leads here, so a batch need not look again.
        query.inputs().forEach(input -> InputStates.guard(stages, query, input).refuseObstacle());
        return new Rows(
                query.inputs().stream().<TableLike<?>>map(this::archived).toList(), marks);
    }

    /** Of the business keys in a stage. */
    public Rows of(Stage keys) {
        return restingOn(rowsUnder(query.source(), query.key(), keys));
    }

    private Rows restingOn(Table<?> sourceRows) {
        List<TableLike<?>> rows = new ArrayList<>(List.of(sourceRows));
        for (Input input : query.inputs().subList(1, marks.size())) {
            Join join = query.join(input.index());
            Stage records = stages.of(across(join, rows.get(join.parent()), input, input.key()));
            rows.add(rowsUnder(input, input.key(), records));
        }
        return new Rows(rows, marks);
    }

    /** The business keys that the rows after some earlier marks can touch, if there are any. */
    public Optional<Touched> touchedAfter(List<Long> earlier) {
        Optional<Stage> throughJoins = keysRestingOn(
                input -> input.index() == 0 || earlier.get(input.index()).equals(marks.get(input.index()))
                        ? Optional.empty()
                        : Optional.of(recordsChangedAfter(input, earlier.get(input.index()))));
        if (earlier.get(0).equals(marks.get(0))) {
            return throughJoins.map(keys -> new Touched(keys, of(keys)));
        }
        // The source's archive is searched once, for all keys that may turn out to be touched.
        Input source = query.source();
        Key key = query.key();
        Stage own = stages.of(inBatch(source, earlier.get(0)));
        Stage candidates = throughJoins
                .flatMap(keys -> union(key, List.of(keys.table(), own.table())))
                .orElse(own);
        Table<?> fetched = rowsUnder(source, key, candidates);
        Function<Stage, Table<?>> under =
                keys -> keys.size() == candidates.size() ? fetched : rowsAmong(fetched, source, key, keys);

        List<TableLike<?>> touched = new ArrayList<>(List.of(changedAmong(under.apply(own), source, earlier.get(0))));
        throughJoins.ifPresent(keys -> touched.add(keys.table()));
        return union(key, touched).map(keys -> new Touched(keys, restingOn(under.apply(keys))));
    }

    /** The business keys that may rest on some archived rows of a table, if there are any. */
    public Optional<Stage> keysRestingOn(int tableId, Function<Alias, Condition> rows) {
        return keysRestingOn(input -> {
            Alias a = Alias.of(archived(input), "a");
            return input.table().id() == tableId
                    ? Optional.of(keyOf(input).distinctIn(stages.dialect(), a, rows.apply(a)))
                    : Optional.empty();
        });
    }

    /** @param start some of an input's records, under {@link #keyOf} */
    private Optional<Stage> keysRestingOn(Function<Input, Optional<Select<?>>> start) {
        List<List<TableLike<?>>> found = new ArrayList<>();
        query.inputs()
                .forEach(input ->
                        found.add(new ArrayList<>(start.apply(input).stream().toList())));
        for (int index = marks.size() - 1; index > 0; index--) {
            Input input = query.inputs().get(index);
            Join join = query.join(index);
            Input parent = query.inputs().get(join.parent());
            union(keyOf(input), found.get(index))
                    .map(records -> across(join, rowsUnder(input, input.key(), records), parent, keyOf(parent)))
                    .ifPresent(found.get(join.parent())::add);
        }
        return union(query.key(), found.get(0));
    }

    private Key keyOf(Input input) {
        return input.index() == 0 ? query.key() : input.key();
    }

    private Optional<Stage> union(Key key, List<TableLike<?>> parts) {
        return parts.stream()
                .map(part -> Alias.of(part, "k"))
                .<Select<org.jooq.Record>>map(k ->
                        Sql.select(Sql.fields(k, key.names(stages.dialect()))).from(k.table()))
                .reduce(Select::union)
                .map(stages::of)
                .filter(keys -> keys.size() > 0);
    }

    private Select<?> inBatch(Input input, long afterRow) {
        Alias batch = Alias.of(input.table().rows(stages.dialect(), afterRow, marks.get(input.index())), "b");
        return keyOf(input).distinctIn(stages.dialect(), batch, DSL.noCondition());
    }

    private Select<?> recordsChangedAfter(Input joined, long row) {
        return changedAmong(rowsUnder(joined, joined.key(), stages.of(inBatch(joined, row))), joined, row);
    }

    /** The keys, among some with all their rows, that have gained a state which the query can tell from the one before. */
    private Select<?> changedAmong(Table<?> rows, Input input, long row) {
        Dialect dialect = stages.dialect();
        long mark = marks.get(input.index());
        Alias s = Alias.of(new InputStates(stages, query, input, rows, mark, 0).table(), "s");
        Alias a = Alias.of(rows, "a");
        return keyOf(input)
                .distinctIn(
                        dialect,
                        a,
                        a.number(ArchiveLayout.ROW)
                                .in(DSL.select(s.number(States.ROW))
                                        .from(s.table())
                                        .where(s.number(States.ROW).gt(DSL.inline(row)))));
    }

    /** The keys of the rows on one side of a join that ever equalled one of some rows on the other. */
    private Select<?> across(Join join, TableLike<?> from, Input to, Key key) {
        Dialect dialect = stages.dialect();
        boolean forth = to.index() == join.input();
        Alias f = Alias.of(from, "f");
        List<Field<?>> given = linkValues(join, !forth, f);
        List<String> names =
                IntStream.range(0, given.size()).mapToObj(i -> "link" + i).toList();
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, names, given);
        Alias l = Alias.of(Sql.select(fields).from(f.table()), "l");
        Alias v = Alias.of(
                stages.of(DSL.selectDistinct(l.all(names))
                                .from(l.table())
                                .where(l.all(names).stream()
                                        .map(Field::isNotNull)
                                        .toList()))
                        .table(),
                "v");
        Alias a = Alias.of(archived(to), "a");
        Alias k = Alias.of(
                Sql.select(key.fields(dialect, a))
                        .from(v.table())
                        .join(a.table())
                        .on(Sql.pairwise(linkValues(join, forth, a), v.all(names), dialect::finds)),
                "found");
        return DSL.selectDistinct(k.all(key.names(dialect))).from(k.table());
    }

    private List<Field<?>> linkValues(Join join, boolean own, Alias row) {
        Dialect dialect = stages.dialect();
        return join.linkValues(
                dialect, own, read -> read.column().parts(dialect, row).get(0));
    }

    private Table<?> rowsUnder(Input input, Key key, Stage keys) {
        return rowsAmong(archived(input), input, key, keys);
    }

    private Table<?> rowsAmong(TableLike<?> rows, Input input, Key key, Stage keys) {
        Dialect dialect = stages.dialect();
        Alias a = Alias.of(rows, "a");
        List<String> read = new ArrayList<>(input.table().layout().imageColumns());
        read.addAll(List.of(ArchiveLayout.LSN, ArchiveLayout.COMMIT_TIME));
        return stages.of(DSL.select(a.all(read))
                        .from(SoughtKeys.in(stages.warehouse(), keys.table(), key.names(dialect))
                                .joinedTo(a, key.of(dialect, a))))
                .table();
    }

    private Select<?> archived(Input input) {
        return input.table().rows(stages.dialect(), 0, marks.get(input.index()));
    }
}
