package dev.hindsight.states;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.RangedSnapshot;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Retypes;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.SoughtKeys;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Compares what each transaction found under a key with what the one before it left there. The table has a key.
 *
 * <pre>
 * row  operation  id  city  total
 *   1   initial    7  Oslo   10
 *   2      3       7  Oslo  NULL    differs from row 1 in total
 *   3      4       7  Rome  NULL
 *   4      2       7  Lima  NULL    inserts a row that is there
 *   5      1       8  Bern  NULL    changes a row that the snapshot did not have
 * </pre>
 */
public final class Contradictions {
    private static final String ROW = "archive_row";
    private static final String PREVIOUS = "previous_row";
    private static final String WAS_LIVE = "was_live";
    private static final String KIND = "kind";
    /** Where old rows are dear. A cause that affects a whole column shows in the recent ones too. */
    private static final int BATCHES_LOOKED_BACK = 20;

    /** How a transaction contradicts the archive. */
    public enum Kind {
        DIFFERS,
        CHANGES_DELETED,
        INSERTS_EXISTING,
        /** The record's history is whole if the snapshot merely lacked it, and doubled if its key is misspelled. */
        CHANGES_UNKNOWN;

        private Field<Long> code() {
            return DSL.inline((long) ordinal());
        }
    }

    /**
     * One of them.
     *
     * @param row the first of the change
     * @param previousRow shows the state before
     * @param columns those that differ
     */
    public record Contradiction(Kind kind, ArchiveRow row, long previousRow, List<String> columns) {}

    /** How often one kind was found, or one column differed, and the first row at which. */
    public record Tally(Kind kind, @Nullable String column, long count, long firstRow) {}

    private final Stages stages;
    private final Dialect dialect;
    private final ArchivedTable table;
    private final List<HistoryColumn> columns;
    private final Transitions transitions;
    private final Stage found;

    /**
     * @param afterRow only later rows are judged
     * @param knownAfter the row after which the rows show every record; empty if that is where their snapshot ends
     */
    private Contradictions(
            Stages stages, ArchivedTable table, TableLike<?> rows, long afterRow, OptionalLong knownAfter) {
        this.stages = stages;
        this.table = table;
        dialect = stages.dialect();
        columns = table.columns().stream()
                .filter(column -> column.retypedFrom() == null)
                .map(column -> table.lineage(column.number()))
                .filter(column -> table.registration().key().stream().noneMatch(column.name()::equalsIgnoreCase))
                .toList();
        transitions = Transitions.stage(stages, table, rows, table.key());
        found = stages.of(compare(
                Alias.of(stages.of(steps(afterRow, knownAfter(knownAfter))).table(), "s")));
    }

    /** In the whole archive. */
    public static Contradictions all(Stages stages, ArchivedTable table) {
        return new Contradictions(
                stages, table, table.rows(stages.dialect(), table.key()::recordedIn), 0, OptionalLong.empty());
    }

    /** In the rows that a table has gained. Of the earlier ones it reads the last transaction of each key that they touch. */
    public static Contradictions since(Stages stages, ArchivedTable table, long lastRow, boolean snapshotTaken) {
        Dialect dialect = stages.dialect();
        Key key = table.key();
        List<String> names = key.names(dialect);
        Select<?> gained = table.rows(dialect, row -> key.recordedIn(row)
                .and(row.number(ArchiveLayout.ROW).gt(DSL.inline(lastRow))));
        Select<?> batch =
                table.rangedSnapshot() == null || snapshotTaken ? gained : ofChangedKeys(stages, table, gained);
        long skipped = stages.warehouse().findsOldRowsCheaply()
                ? 0
                : Math.max(0, lastRow - BATCHES_LOOKED_BACK * (table.position().lastRow() - lastRow));
        OptionalLong knownAfter = skipped > 0
                ? OptionalLong.of(Long.MAX_VALUE)
                : snapshotTaken ? OptionalLong.of(0) : OptionalLong.empty();
        if (lastRow == 0) {
            return new Contradictions(stages, table, batch, 0, knownAfter);
        }
        Alias b = Alias.of(batch, "b");
        SoughtKeys sought = SoughtKeys.in(
                stages.warehouse(),
                stages.of(key.distinctIn(dialect, b, DSL.noCondition())).table(),
                names);

        Alias a = Alias.of(
                table.rows(dialect, row -> key.recordedIn(row)
                        .and(row.number(ArchiveLayout.ROW).le(DSL.inline(lastRow)))
                        .and(
                                skipped == 0
                                        ? DSL.noCondition()
                                        : row.number(ArchiveLayout.ROW)
                                                .gt(DSL.inline(skipped))
                                                .and(row.number(ArchiveLayout.TRANSACTION)
                                                        .gt(DSL.inline(skipped))))),
                "a");
        Map<String, Field<?>> numbers = Sql.fields(a, List.of(ArchiveLayout.ROW, ArchiveLayout.TRANSACTION));
        numbers.put(
                "latest",
                DSL.max(a.number(ArchiveLayout.TRANSACTION))
                        .over(DSL.partitionBy(sought.keys().all(names))));
        Alias n = Alias.of(Sql.select(numbers).from(sought.joinedTo(a, key.of(dialect, a))), "n");
        Alias last = Alias.of(
                stages.of(DSL.select(n.get(ArchiveLayout.ROW))
                                .from(n.table())
                                .where(n.get(ArchiveLayout.TRANSACTION).eq(n.get("latest"))))
                        .table(),
                "l");
        List<String> read = table.layout().imageColumns();
        Select<org.jooq.Record> rows = DSL.select(a.all(read))
                .from(last.table())
                .join(a.table())
                .on(dialect.findsRow(a.get(ArchiveLayout.ROW), last.get(ArchiveLayout.ROW)))
                .unionAll(DSL.select(b.all(read)).from(b.table()));
        return new Contradictions(stages, table, stages.of(rows).table(), lastRow, knownAfter);
    }

    /** A key that has nothing but its initial row contradicts nothing. */
    private static Select<?> ofChangedKeys(Stages stages, ArchivedTable table, Select<?> rows) {
        Alias r = Alias.of(rows, "r");
        Stage changed = stages.of(table.key()
                .distinctIn(
                        stages.dialect(),
                        r,
                        ArchiveLayout.isOf(r, Origin.INITIAL).not()));
        return DSL.select(table.layout().fields(r))
                .from(r.table())
                .where(
                        changed.size() == 0
                                ? Sql.ONE.eq(Sql.ZERO)
                                : table.key().among(stages.dialect(), changed).apply(r));
    }

    public boolean hasNullKeys() {
        return transitions.hasNullKeys();
    }

    /** In the order of their rows. */
    public void forEach(Consumer<Contradiction> action) {
        ArchiveLayout layout = table.layout();
        Alias f = Alias.of(found.table(), "f");
        Alias a = Alias.of(dialect.table(layout.definition().name()), "a");
        List<Field<?>> fields = new ArrayList<>(layout.fields(a));
        List<SqlType> types = new ArrayList<>(layout.definition().types());
        int facts = fields.size();
        List<String> names = new ArrayList<>(List.of(KIND, PREVIOUS));
        IntStream.range(0, columns.size()).forEach(i -> names.add(differs(i)));
        for (String name : names) {
            fields.add(f.get(name).as("_" + name));
            types.add(SqlType.BIGINT);
        }
        Select<?> query = DSL.select(fields)
                .from(f.table())
                .join(a.table())
                .on(a.get(ArchiveLayout.ROW).eq(f.get(ROW)))
                .orderBy(f.get(ROW));
        Sql.forEach(
                stages.warehouse(),
                query,
                types,
                row -> action.accept(new Contradiction(
                        Kind.values()[((Long) requireNonNull(row[facts])).intValue()],
                        layout.read(row),
                        (Long) requireNonNull(row[facts + 1]),
                        IntStream.range(0, columns.size())
                                .filter(i -> Long.valueOf(1).equals(row[facts + 2 + i]))
                                .mapToObj(i -> columns.get(i).name())
                                .toList())));
    }

    /** One for each column that differs, and one for each other kind that was found. */
    public List<Tally> tallies() {
        List<Tally> tallies = new ArrayList<>();
        if (found.size() > 0) {
            Alias f = Alias.of(found.table(), "f");
            for (int i = 0; i < columns.size(); i++) {
                tallies.add(tally(Kind.DIFFERS, columns.get(i).name(), f, f.has(differs(i))));
            }
            for (Kind kind : List.of(Kind.CHANGES_DELETED, Kind.INSERTS_EXISTING, Kind.CHANGES_UNKNOWN)) {
                tallies.add(tally(kind, null, f, f.number(KIND).eq(kind.code())));
            }
        }
        return tallies.stream().filter(tally -> tally.count() > 0).toList();
    }

    private Tally tally(Kind kind, @Nullable String column, Alias f, Condition condition) {
        long[] totals = Sql.numbers(
                stages.warehouse(),
                DSL.select(DSL.count().as("found"), DSL.min(f.number(ROW)).as("lowest"))
                        .from(f.table())
                        .where(condition));
        return new Tally(kind, column, totals[0], totals[1]);
    }

    /** The row after which the archive knows every record. */
    private long knownAfter(OptionalLong given) {
        if (!table.key().columns().stream().allMatch(HistoryColumn::alwaysRecorded)) {
            return Long.MAX_VALUE;
        }
        if (given.isPresent()) {
            return given.getAsLong();
        }
        // Changes come between the ranges, and the last ranges may have had no row to add.
        RangedSnapshot ranged = table.rangedSnapshot();
        if (ranged != null) {
            return Objects.requireNonNullElse(ranged.finishedRow(), Long.MAX_VALUE);
        }
        Alias a = Alias.of(transitions.rows(), "a");
        long snapshot = Sql.numbers(
                stages.warehouse(),
                DSL.select(DSL.max(a.number(ArchiveLayout.ROW)).as("snapshot"))
                        .from(a.table())
                        .where(ArchiveLayout.isOf(a, Origin.INITIAL)))[0];
        return snapshot == 0 ? Long.MAX_VALUE : snapshot;
    }

    /**
     * Each transition that can be judged: the first row of its change, and the row of the state before, if no gap lies
     * between. A key's first before image is its own previous state.
     */
    private Select<?> steps(long afterRow, long knownAfter) {
        Alias t = Alias.of(transitions.select(), "t");
        Supplier<WindowSpecification> inOrder =
                () -> DSL.partitionBy(t.all(transitions.keyNames())).orderBy(t.get(Transitions.TRANSACTION));
        Field<Long> before = t.number(Transitions.BEFORE);
        Field<Long> after = t.number(Transitions.AFTER);
        Map<String, Field<?>> fields = Sql.fields(t, List.of(Transitions.BEFORE));
        fields.put(ROW, DSL.coalesce(before, after));
        // One number tells both the row and whether the key outlived it.
        fields.put(PREVIOUS, DSL.lag(DSL.coalesce(after, before.neg())).over(inOrder.get()));
        Alias l = Alias.of(Sql.select(fields).from(t.table()), "l");
        Field<Long> row = l.number(ROW);
        Field<Long> previous = DSL.coalesce(DSL.abs(l.number(PREVIOUS)), row);
        Map<String, Field<?>> step = Sql.fields(l, List.of(Transitions.BEFORE, ROW));
        step.put(PREVIOUS, previous);
        step.put(WAS_LIVE, Sql.flag(DSL.coalesce(l.number(PREVIOUS), row).gt(Sql.ZERO)));
        List<Condition> unbroken = table.gaps().stream()
                .map(gap -> previous.ge(DSL.inline(gap.firstRow())).or(row.lt(DSL.inline(gap.firstRow()))))
                .toList();
        Condition unknown = l.get(Transitions.BEFORE).isNotNull().and(row.gt(DSL.inline(knownAfter)));
        return Sql.select(step)
                .from(l.table())
                .where(l.get(PREVIOUS).isNotNull().or(unknown), row.gt(DSL.inline(afterRow)))
                .and(DSL.and(unbroken));
    }

    /** The steps that contradict, each with its kind and a flag per column. */
    private Select<?> compare(Alias s) {
        Alias before = Alias.of(transitions.rows(), "b");
        Alias previous = Alias.of(transitions.rows(), "p");
        Condition finds = s.get(Transitions.BEFORE).isNotNull();
        List<Condition> differences = columns.stream()
                .map(column -> finds.and(s.has(WAS_LIVE)).and(differs(column, previous, before)))
                .toList();
        Condition unknown = s.get(PREVIOUS).eq(s.get(ROW)).and(ArchiveLayout.isOf(before, Origin.CHANGE));
        Condition misplaced = Sql.flag(finds).ne(s.number(WAS_LIVE));
        Map<String, Field<?>> fields = Sql.fields(s, List.of(ROW, PREVIOUS));
        fields.put(
                KIND,
                DSL.when(unknown, Kind.CHANGES_UNKNOWN.code())
                        .when(misplaced.and(finds), Kind.CHANGES_DELETED.code())
                        .when(misplaced, Kind.INSERTS_EXISTING.code())
                        .otherwise(Kind.DIFFERS.code()));
        IntStream.range(0, columns.size()).forEach(i -> fields.put(differs(i), Sql.flag(differences.get(i))));
        return Sql.select(fields)
                .from(s.table())
                .join(before.table())
                .on(before.get(ArchiveLayout.ROW).eq(s.get(ROW)))
                .join(previous.table())
                .on(previous.get(ArchiveLayout.ROW).eq(s.get(PREVIOUS)))
                .where(unknown.or(misplaced).or(DSL.or(differences)));
    }

    private static String differs(int column) {
        return "differs" + column;
    }

    private Condition differs(HistoryColumn column, Alias previous, Alias before) {
        List<Field<?>> was = column.parts(dialect, previous);
        List<Field<?>> is = column.parts(dialect, before);
        Condition differs = column.exactParts().same(dialect, was, is).not();
        Retypes retypes = column.retypes().altering();
        if (!retypes.all().isEmpty()) {
            // Only the server knows what its conversion made of a value, but it never makes or unmakes a NULL.
            Condition unconverted = retypes.passedBy(previous.number(ArchiveLayout.SHAPE))
                    .eq(retypes.passedBy(before.number(ArchiveLayout.SHAPE)));
            differs =
                    differs.and(unconverted.or(was.get(0).isNull()).or(is.get(0).isNull()));
        }
        return differs.and(hasValue(column, previous)).and(hasValue(column, before));
    }

    private static Condition hasValue(HistoryColumn column, Alias row) {
        return column.recorded(row.number(ArchiveLayout.SHAPE))
                .and(row.get(ArchiveLayout.UNRECORDED)
                        .isNull()
                        .or(column.listedIn(row.text(ArchiveLayout.UNRECORDED)).not()));
    }
}
