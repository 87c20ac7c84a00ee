package dev.hindsight.states;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.Operation;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What each transaction did to each key: the image that it found and the one that it left. What happened in between
 * cancels out. A transaction that left no trace on a key has no row here.
 *
 * <p>Nearly all are plain: one insert, delete or update, whose last row tells everything. Only the rest are stored.
 */
public final class Transitions {
    /** The number of the transaction's first archive row. */
    public static final String TRANSACTION = "txn";

    /** The archive row that shows the key before; NULL if it did not exist. */
    public static final String BEFORE = "before_row";

    /** The archive row that shows the key after; NULL if it is gone. */
    public static final String AFTER = "after_row";

    private final @Nullable Stages stages;
    private final Dialect dialect;
    private final TableLike<?> rows;
    private final Key key;
    private final List<String> keyNames;

    /** The keys and transactions that are not plain; null if there are none. */
    private final @Nullable TableLike<?> touches;

    private final boolean nullKeys;
    private final @Nullable TableLike<?> untangled;

    /** Works them out for whole transactions in the table's layout: its archive, part of that, or a stage. */
    public Transitions(Stages stages, ArchivedTable table, TableLike<?> rows, Key key) {
        this.stages = stages;
        this.rows = rows;
        this.key = key;
        dialect = stages.dialect();
        keyNames = key.names(dialect);
        Cancellation tangles = new Cancellation(dialect, table, rows, key);
        Stage unusual = stages.of(tangles.touches(true));
        touches = unusual.size() == 0 ? null : unusual.table();
        Alias t = Alias.of(unusual.table(), "t");
        long[] found = touches == null
                ? new long[2]
                : Sql.numbers(
                        stages.warehouse(),
                        DSL.select(
                                        DSL.max(t.number(Cancellation.TANGLE)).as("tangles"),
                                        DSL.max(Sql.flag(tangles.hasNullKey(t))).as("nulls"))
                                .from(t.table()));
        nullKeys = found[1] > 0;
        untangled = found[0] > 0
                ? stages.of(tangles.untangle(unusual.table(), this::sameKey)).table()
                : null;
    }

    /** Over a whole archive and with nothing staged, as a view needs them. */
    public Transitions(Dialect dialect, ArchivedTable table) {
        this.dialect = dialect;
        stages = null;
        rows = dialect.table(table.registration().archiveTable());
        key = table.key();
        keyNames = key.names(dialect);
        Cancellation tangles = new Cancellation(dialect, table, rows, key);
        touches = tangles.touches(false);
        nullKeys = true;
        untangled = tangles.untangle(touches, this::sameKey);
    }

    public Stages stages() {
        return requireNonNull(stages, "these transitions are a view's");
    }

    Dialect dialect() {
        return dialect;
    }

    public TableLike<?> rows() {
        return rows;
    }

    /** The columns that hold the key. */
    public List<String> keyNames() {
        return keyNames;
    }

    /** The key, {@link #TRANSACTION}, {@link #BEFORE} and {@link #AFTER}. */
    public Select<?> select() {
        Alias a = Alias.of(rows, "p");
        Select<org.jooq.Record> plain =
                Sql.select(plainFields(a)).from(a.table()).where(endsPlainTransition(a));
        return unusual().<Select<org.jooq.Record>>map(plain::unionAll).orElse(plain);
    }

    /** Whether an archived row is the last of a plain transition. */
    Condition endsPlainTransition(Alias row) {
        Condition ends = is(row, Operation.BEFORE_UPDATE).not();
        if (touches == null) {
            return ends;
        }
        Alias t = Alias.of(touches, "unusual");
        return ends.andNotExists(DSL.selectOne()
                .from(t.table())
                .where(
                        t.get(TRANSACTION).eq(row.get(ArchiveLayout.TRANSACTION)),
                        sameKey(t.all(keyNames), key.of(dialect, row))));
    }

    /** The columns of {@link #select}, from such a row. */
    Map<String, Field<?>> plainFields(Alias row) {
        Field<Long> number = row.number(ArchiveLayout.ROW);
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, keyNames, key.of(dialect, row));
        fields.put(TRANSACTION, row.get(ArchiveLayout.TRANSACTION));
        fields.put(
                BEFORE,
                DSL.when(is(row, Operation.AFTER_UPDATE), number.minus(Sql.ONE))
                        .when(is(row, Operation.DELETE), number));
        fields.put(AFTER, DSL.when(ArchiveLayout.adds(row), number));
        return fields;
    }

    /** The part of {@link #select} that is not plain. */
    Optional<Select<org.jooq.Record>> unusual() {
        if (touches == null) {
            return Optional.empty();
        }
        List<String> columns = Stream.concat(keyNames.stream(), Stream.of(TRANSACTION, BEFORE, AFTER))
                .toList();
        Alias t = Alias.of(touches, "t");
        Select<org.jooq.Record> simple = Sql.select(Sql.fields(t, columns))
                .from(t.table())
                .where(t.number(Cancellation.TANGLE).eq(Sql.ZERO));
        if (untangled == null) {
            return Optional.of(simple);
        }
        Alias u = Alias.of(untangled, "u");
        return Optional.of(simple.unionAll(Sql.select(Sql.fields(u, columns))
                .from(u.table())
                .where(u.get(BEFORE).isNotNull().or(u.get(AFTER).isNotNull()))));
    }

    /** A query's rows, worked out once unless these are a view's transitions. Empty if there are known to be none. */
    Optional<TableLike<?>> kept(Select<?> query) {
        return stages == null
                ? Optional.of(query)
                : Optional.of(stages.of(query))
                        .filter(stage -> stage.size() > 0)
                        .map(Stage::table);
    }

    private static Condition is(Alias row, Operation operation) {
        return row.number(ArchiveLayout.OPERATION).eq(DSL.inline((long) operation.code()));
    }

    /** Whether two keys are the same, where one of them is among these transitions'. */
    public Condition sameKey(List<Field<?>> left, List<Field<?>> right) {
        // A plain comparison is much the cheaper join.
        return Sql.pairwise(left, right, nullKeys ? dialect::sameInJoin : Sql::equal);
    }

    /** Whether a key is among these transitions'. */
    public Condition include(List<Field<?>> otherKey) {
        Alias touched = Alias.of(select(), "touched");
        return DSL.exists(DSL.selectOne().from(touched.table()).where(sameKey(touched.all(keyNames), otherKey)));
    }

    /** The keys that existed before their first transition, each with the row that shows it, as {@link #BEFORE}. */
    public Select<?> older() {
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
    public Select<?> survivors() {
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
     * The first row that left a second image under its key.
     *
     * @param enforced whether the server keeps the key unique, so that odd before images cannot mean two rows
     */
    public OptionalLong firstRowWithDuplicateKey(boolean enforced) {
        if (untangled == null) {
            return OptionalLong.empty();
        }
        Alias u = Alias.of(untangled, "u");
        Condition crowded = u.number(enforced ? "growth" : "survivors").gt(Sql.ONE);
        long row = Sql.numbers(
                stages().warehouse(),
                DSL.select(DSL.min(u.number(AFTER)).as("crowded"))
                        .from(u.table())
                        .where(crowded))[0];
        return row == 0 ? OptionalLong.empty() : OptionalLong.of(row);
    }
}
