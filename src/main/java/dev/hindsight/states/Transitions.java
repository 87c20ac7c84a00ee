package dev.hindsight.states;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.Operation;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * What each transaction did to each key: the image that it found, and the image that it left.
 *
 * <p>A delete (1) or a before image (3) removes an image from the table, and an insert (2) or an after image (4) adds
 * one. An image that a transaction both adds and removes was never seen from outside, so the two cancel. The removed
 * image that remains is the key's state before, and the added one is its state after. A key's last row would not do:
 * the log can put an insert before the delete that it follows, as in rows 7 and 8.
 *
 * <pre>
 * row  transaction  operation  id  city       id  before  after
 *   1       1           2       7  Oslo        7    -       1     simple: an insert
 *   2       2           3       7  Oslo
 *   3       2           4       7  Rome
 *   4       2           3       7  Rome        7    2       5     Rome cancels: Oslo became Lima
 *   5       2           4       7  Lima
 *   6       6           2       8  Pune        8    -       6     simple
 *   7       7           2       8  Bern
 *   8       7           1       8  Pune        8    8       7     an update: Pune became Bern
 *   9       9           2       9  Nice
 *  10       9           1       9  Nice                           all cancels: 9 has no transition
 * </pre>
 *
 * <p>Nearly every transition is simple: one insert, delete or update, whose last row tells all. Those are read straight
 * from the rows, and only the {@link CompoundTransitions} are grouped and compared.
 */
public final class Transitions {
    /** The number of the transaction's first archive row. */
    public static final String TRANSACTION = "txn";

    /** The archive row that shows the key before; NULL if it did not exist. */
    public static final String BEFORE = "before_row";

    /** The archive row that shows the key after; NULL if it is gone. */
    public static final String AFTER = "after_row";

    private final Dialect dialect;
    private final TableLike<?> rows;
    private final Key key;
    private final List<String> keyNames;
    private final Compound compound;
    private final Reuse reuse;

    /**
     * The transitions that are not simple. A part that is known to have no rows is left out of the queries.
     *
     * @param found of {@link CompoundTransitions#find}
     * @param cancelled of {@link CompoundTransitions#cancel}
     * @param nullKeys whether a key may hold NULL
     */
    private record Compound(Optional<TableLike<?>> found, Optional<TableLike<?>> cancelled, boolean nullKeys) {
        static final Compound NONE = new Compound(Optional.empty(), Optional.empty(), false);
    }

    /** Makes a query's rows fit to be read more than once. Empty if there are known to be none. */
    private interface Reuse {
        Optional<TableLike<?>> of(Select<?> query);
    }

    private Transitions(Dialect dialect, TableLike<?> rows, Key key, Compound compound, Reuse reuse) {
        this.dialect = dialect;
        this.rows = rows;
        this.key = key;
        this.compound = compound;
        this.reuse = reuse;
        keyNames = key.names(dialect);
    }

    /**
     * Runs the queries that find the compound transitions, and keeps their results in stages.
     *
     * @param rows whole transactions in the table's layout: its archive, part of that, or a stage
     */
    public static Transitions stage(Stages stages, ArchivedTable table, TableLike<?> rows, Key key) {
        Dialect dialect = stages.dialect();
        Reuse staged = staged(stages);
        CompoundTransitions queries = new CompoundTransitions(dialect, table, rows, key);
        Compound compound = staged.of(queries.find(true))
                .map(found -> stageCancelled(stages, queries, found))
                .orElse(Compound.NONE);
        return new Transitions(dialect, rows, key, compound, staged);
    }

    /**
     * Of rows that are known to hold only simple transitions. Nothing is run.
     *
     * @param olderKeys whether a key may be older than the rows
     */
    public static Transitions simple(Stages stages, TableLike<?> rows, Key key, boolean olderKeys) {
        return new Transitions(
                stages.dialect(), rows, key, Compound.NONE, olderKeys ? staged(stages) : query -> Optional.empty());
    }

    private static Reuse staged(Stages stages) {
        return query ->
                Optional.of(stages.of(query)).filter(stage -> stage.size() > 0).map(Stage::table);
    }

    private static Compound stageCancelled(Stages stages, CompoundTransitions queries, TableLike<?> found) {
        Alias t = Alias.of(found, "t");
        long[] any = Sql.numbers(
                stages.warehouse(),
                DSL.select(
                                DSL.max(t.number(CompoundTransitions.AMBIGUITY)).as("ambiguous"),
                                DSL.max(Sql.flag(queries.hasNullKey(t))).as("nulls"))
                        .from(t.table()));
        boolean nullKeys = any[1] > 0;
        Optional<TableLike<?>> cancelled = any[0] == 0
                ? Optional.empty()
                : Optional.of(stages.of(queries.cancel(found, sameKey(stages.dialect(), nullKeys)))
                        .table());
        return new Compound(Optional.of(found), cancelled, nullKeys);
    }

    /** Over a table's whole archive, as subqueries that hold for any rows it gains. Nothing is run. */
    public static Transitions forView(Dialect dialect, ArchivedTable table) {
        TableLike<?> rows = dialect.table(table.registration().archiveTable());
        CompoundTransitions queries = new CompoundTransitions(dialect, table, rows, table.key());
        Select<?> found = queries.find(false);
        Compound compound =
                new Compound(Optional.of(found), Optional.of(queries.cancel(found, sameKey(dialect, true))), true);
        return new Transitions(dialect, rows, table.key(), compound, Optional::of);
    }

    /** Where no key is NULL, a plain comparison is much the cheaper join. */
    private static BiFunction<List<Field<?>>, List<Field<?>>, Condition> sameKey(Dialect dialect, boolean nullKeys) {
        return (left, right) -> Sql.pairwise(left, right, nullKeys ? dialect::sameInJoin : Sql::equal);
    }

    Dialect dialect() {
        return dialect;
    }

    public TableLike<?> rows() {
        return rows;
    }

    /** Whether any key may hold NULL. */
    public boolean hasNullKeys() {
        return compound.nullKeys();
    }

    /** The columns that hold the key. */
    public List<String> keyNames() {
        return keyNames;
    }

    /** The key, {@link #TRANSACTION}, {@link #BEFORE} and {@link #AFTER}. */
    public Select<?> select() {
        Alias a = Alias.of(rows, "p");
        Select<org.jooq.Record> simple =
                Sql.select(simpleFields(a)).from(a.table()).where(endsSimpleTransition(a));
        return selectCompound().<Select<org.jooq.Record>>map(simple::unionAll).orElse(simple);
    }

    /** Whether an archived row is the last of a simple transition. */
    Condition endsSimpleTransition(Alias row) {
        Condition ends = is(row, Operation.BEFORE_UPDATE).not();
        if (compound.found().isEmpty()) {
            return ends;
        }
        Alias t = Alias.of(compound.found().get(), "compound");
        return ends.andNotExists(DSL.selectOne()
                .from(t.table())
                .where(
                        t.get(TRANSACTION).eq(row.get(ArchiveLayout.TRANSACTION)),
                        sameKey(t.all(keyNames), key.of(dialect, row))));
    }

    /** The columns of {@link #select}, from such a row. */
    Map<String, Field<?>> simpleFields(Alias row) {
        Field<Long> number = row.number(ArchiveLayout.ROW);
        Map<String, Field<?>> fields = key.fields(dialect, row);
        fields.put(TRANSACTION, row.get(ArchiveLayout.TRANSACTION));
        fields.put(
                BEFORE,
                DSL.when(is(row, Operation.AFTER_UPDATE), number.minus(Sql.ONE))
                        .when(is(row, Operation.DELETE), number));
        fields.put(AFTER, DSL.when(ArchiveLayout.adds(row), number));
        return fields;
    }

    /** The part of {@link #select} that is not simple. */
    Optional<Select<org.jooq.Record>> selectCompound() {
        if (compound.found().isEmpty()) {
            return Optional.empty();
        }
        List<String> columns = Stream.concat(keyNames.stream(), Stream.of(TRANSACTION, BEFORE, AFTER))
                .toList();
        Alias t = Alias.of(compound.found().get(), "t");
        Select<org.jooq.Record> ordered = Sql.select(Sql.fields(t, columns))
                .from(t.table())
                .where(t.number(CompoundTransitions.AMBIGUITY).eq(Sql.ZERO));
        if (compound.cancelled().isEmpty()) {
            return Optional.of(ordered);
        }
        Alias u = Alias.of(compound.cancelled().get(), "u");
        return Optional.of(ordered.unionAll(Sql.select(Sql.fields(u, columns))
                .from(u.table())
                .where(u.get(BEFORE).isNotNull().or(u.get(AFTER).isNotNull()))));
    }

    /** A query's rows, to be read more than once. Empty if there are known to be none. */
    Optional<TableLike<?>> reusable(Select<?> query) {
        return reuse.of(query);
    }

    private static Condition is(Alias row, Operation operation) {
        return row.number(ArchiveLayout.OPERATION).eq(DSL.inline((long) operation.code()));
    }

    /** Whether two keys are the same, where one of them is among these transitions'. */
    public Condition sameKey(List<Field<?>> left, List<Field<?>> right) {
        return sameKey(dialect, compound.nullKeys()).apply(left, right);
    }

    /** Whether any of these transitions is of this key. */
    public Condition touchKey(List<Field<?>> otherKey) {
        Alias touched = Alias.of(select(), "touched");
        return DSL.exists(DSL.selectOne().from(touched.table()).where(sameKey(touched.all(keyNames), otherKey)));
    }

    /** The keys that existed before their first transition, each with the row that shows it, as {@link #BEFORE}. */
    public Select<?> firstBeforeImages() {
        Alias t = Alias.of(select(), "t");
        Map<String, Field<?>> fields = Sql.fields(t, keyNames);
        fields.put(BEFORE, DSL.min(t.number(BEFORE)));
        Field<Long> transaction = t.number(TRANSACTION);
        return Sql.select(fields)
                .from(t.table())
                .groupBy(t.all(keyNames))
                .having(DSL.min(transaction).eq(DSL.min(DSL.when(t.get(BEFORE).isNotNull(), transaction))));
    }

    /** The keys that exist after their last transition, each with the row that shows it, as {@link #AFTER}. */
    public Select<?> lastAfterImages() {
        Alias t = Alias.of(select(), "t");
        Map<String, Field<?>> fields = Sql.fields(t, keyNames);
        fields.put(AFTER, DSL.max(t.number(AFTER)));
        Field<Long> transaction = t.number(TRANSACTION);
        return Sql.select(fields)
                .from(t.table())
                .groupBy(t.all(keyNames))
                .having(DSL.max(transaction).eq(DSL.max(DSL.when(t.get(AFTER).isNotNull(), transaction))));
    }

    /**
     * The first row after whose transaction the table had two rows under one key.
     *
     * @param enforced whether the server keeps the key unique. Two images may then be left merely because a before
     *     image disagrees with the archive, so only a net gain of two rows counts.
     */
    public OptionalLong firstRowWithDuplicateKey(Warehouse warehouse, boolean enforced) {
        if (compound.cancelled().isEmpty()) {
            return OptionalLong.empty();
        }
        Alias u = Alias.of(compound.cancelled().get(), "u");
        Condition duplicate = u.number(enforced ? "growth" : "survivors").gt(Sql.ONE);
        long row = Sql.numbers(
                warehouse,
                DSL.select(DSL.min(u.number(AFTER)).as("duplicate"))
                        .from(u.table())
                        .where(duplicate))[0];
        return row == 0 ? OptionalLong.empty() : OptionalLong.of(row);
    }
}
