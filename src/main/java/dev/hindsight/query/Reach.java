package dev.hindsight.query;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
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
    /** For each input, all archived rows of some records up to its mark. */
    public record Rows(List<TableLike<?>> rows, List<Long> marks) {}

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
        List<TableLike<?>> rows = new ArrayList<>(List.of(rowsUnder(query.source(), query.key(), keys)));
        for (Input input : query.inputs().subList(1, marks.size())) {
            Join join = query.join(input.index());
            Stage records = stages.of(across(join, rows.get(join.parent()), input, input.key()));
            rows.add(rowsUnder(input, input.key(), records));
        }
        return new Rows(rows, marks);
    }

    /** The business keys that the rows after some earlier marks can touch, if there are any. */
    public Optional<Stage> keysTouchedAfter(List<Long> earlier) {
        return keysRestingOn(input -> {
            long after = earlier.get(input.index());
            return after == marks.get(input.index()) ? Optional.empty() : Optional.of(changedAfter(input, after));
        });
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
        List<List<Select<?>>> found = new ArrayList<>();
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

    private Optional<Stage> union(Key key, List<Select<?>> parts) {
        return parts.stream()
                .map(part -> Alias.of(part, "k"))
                .<Select<org.jooq.Record>>map(k ->
                        Sql.select(Sql.fields(k, key.names(stages.dialect()))).from(k.table()))
                .reduce(Select::union)
                .map(stages::of)
                .filter(keys -> keys.size() > 0);
    }

    /** The records that have gained a state that the query can tell from the one before. */
    private Select<?> changedAfter(Input input, long row) {
        Dialect dialect = stages.dialect();
        long mark = marks.get(input.index());
        Alias batch = Alias.of(input.table().rows(dialect, row, mark), "b");
        Table<?> rows =
                rowsUnder(input, input.key(), stages.of(input.key().distinctIn(dialect, batch, DSL.noCondition())));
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
                        .on(Sql.pairwise(linkValues(join, forth, a), v.all(names), dialect::sameInJoin)),
                "found");
        return DSL.selectDistinct(k.all(key.names(dialect))).from(k.table());
    }

    private List<Field<?>> linkValues(Join join, boolean own, Alias row) {
        Dialect dialect = stages.dialect();
        return join.linkValues(
                dialect, own, read -> read.column().parts(dialect, row).get(0));
    }

    private Table<?> rowsUnder(Input input, Key key, Stage keys) {
        Dialect dialect = stages.dialect();
        Alias k = Alias.of(keys.table(), "k");
        Alias a = Alias.of(archived(input), "a");
        return stages.of(DSL.select(input.table().layout().fields(a))
                        .from(k.table())
                        .join(a.table())
                        .on(Sql.pairwise(key.of(dialect, a), k.all(key.names(dialect)), dialect::sameInJoin)))
                .table();
    }

    private Select<?> archived(Input input) {
        return input.table().rows(stages.dialect(), 0, marks.get(input.index()));
    }
}
