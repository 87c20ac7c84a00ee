package dev.hindsight.verify;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/** Compares what each transaction found under a key with what the one before it left there. */
final class BeforeImageCheck {
    private static final String PREVIOUS = "previous_row";
    private static final String WAS_LIVE = "was_live";

    private final Stages stages;
    private final Dialect dialect;
    private final ArchivedTable table;
    private final Findings findings;
    private final List<HistoryColumn> columns;
    private final Select<?> rows;

    BeforeImageCheck(Stages stages, ArchivedTable table, Findings findings) {
        this.stages = stages;
        this.table = table;
        this.findings = findings;
        dialect = stages.dialect();
        columns = table.columns().stream()
                .filter(column -> column.retypedFrom() == null)
                .map(column -> table.lineage(column.number()))
                .toList();
        // Rows from before a key column was captured cannot be told apart.
        rows = table.rows(
                dialect,
                row -> DSL.and(table.key().columns().stream()
                        .map(column -> column.recorded(row.number(ArchiveLayout.SHAPE)))
                        .toList()));
    }

    void run() {
        if (table.registration().key().isEmpty()) {
            findings.skipped("The table has no key, so a before image has no previous state to be compared with.");
            return;
        }
        Alias s = Alias.of(stages.of(steps()).table(), "s");
        Alias before = Alias.of(rows, "b");
        Alias previous = Alias.of(rows, "p");
        Condition found = s.get(States.BEFORE).isNotNull();
        List<Condition> differences = columns.stream()
                .map(column -> differs(column, previous, before))
                .toList();

        List<Field<?>> fields = new ArrayList<>(table.layout().fields(before));
        List<SqlType> types = new ArrayList<>(table.layout().definition().types());
        List<Field<Long>> facts = new ArrayList<>(List.of(s.number(PREVIOUS), s.number(WAS_LIVE), Sql.flag(found)));
        differences.forEach(difference -> facts.add(Sql.flag(difference)));
        for (Field<Long> fact : facts) {
            fields.add(fact.as("_fact" + fields.size()));
            types.add(SqlType.BIGINT);
        }
        Select<?> disagreeing = DSL.select(fields)
                .from(s.table())
                .join(before.table())
                .on(before.get(ArchiveLayout.ROW).eq(s.get(States.ROW)))
                .join(previous.table())
                .on(previous.get(ArchiveLayout.ROW).eq(s.get(PREVIOUS)))
                .where(Sql.flag(found).ne(s.number(WAS_LIVE)).or(found.and(DSL.or(differences))))
                .orderBy(s.get(States.ROW));
        ArchiveLayout layout = table.layout();
        Sql.forEach(
                stages.warehouse(),
                disagreeing,
                types,
                row -> report(
                        layout.read(row),
                        Arrays.stream(row, row.length - facts.size(), row.length)
                                .mapToLong(fact -> (Long) requireNonNull(fact))
                                .toArray()));
        findings.finish("Every change starts from the state that the archive has.");
    }

    /** Each state that has one before it and no gap between: the first row of its change, and that earlier state. */
    private Select<?> steps() {
        Transitions transitions = Transitions.stage(stages, table, rows, table.key());
        Alias state = Alias.of(new States(transitions, List.of()).asRecorded(), "state");
        Supplier<WindowSpecification> inOrder =
                () -> DSL.partitionBy(state.all(transitions.keyNames())).orderBy(state.get(States.STEP));
        Map<String, Field<?>> fields = Sql.fields(state, List.of(States.BEFORE));
        fields.put(States.ROW, DSL.coalesce(state.get(States.BEFORE), state.get(States.ROW)));
        fields.put(PREVIOUS, DSL.lag(state.get(States.ROW)).over(inOrder.get()));
        fields.put(WAS_LIVE, DSL.lag(state.get(States.LIVE)).over(inOrder.get()));
        Alias l = Alias.of(Sql.select(fields).from(state.table()), "l");
        List<Condition> unbroken = table.gaps().stream()
                .map(gap -> l.number(PREVIOUS)
                        .ge(DSL.inline(gap.firstRow()))
                        .or(l.number(States.ROW).lt(DSL.inline(gap.firstRow()))))
                .toList();
        return DSL.select(l.all(List.copyOf(fields.keySet())))
                .from(l.table())
                .where(l.get(PREVIOUS).isNotNull())
                .and(DSL.and(unbroken));
    }

    private Condition differs(HistoryColumn column, Alias previous, Alias before) {
        List<Field<?>> was = column.parts(dialect, previous);
        List<Field<?>> is = column.parts(dialect, before);
        Condition differs = column.exactParts().same(dialect, was, is).not();
        if (column.wasRetyped()) {
            // Only the server knows what its conversion made of a value, but it never makes or unmakes a NULL.
            Condition unconverted = column.archiveColumnIn(previous.number(ArchiveLayout.SHAPE))
                    .eq(column.archiveColumnIn(before.number(ArchiveLayout.SHAPE)));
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

    /** The facts are the previous state's row, whether it was live, whether the change found one, and a flag per column. */
    private void report(ArchiveRow row, long[] facts) {
        String differing = IntStream.range(0, columns.size())
                .filter(i -> facts[3 + i] == 1)
                .mapToObj(i -> columns.get(i).name())
                .collect(Collectors.joining(", "));
        String what;
        if (facts[1] == 0) {
            what = "changes a row that the archive has as deleted";
        } else if (facts[2] == 0) {
            what = "inserts a row that the archive already has";
        } else {
            what = "has a before image that differs from the previous state in " + differing;
        }
        Finding.Range range = new Finding.Range(facts[0], row.number());
        findings.fault(
                range,
                KeyText.describe(row.image(), table.registration().key()) + ": the transaction at LSN "
                        + row.stamp().lsn() + " " + what + " (archive " + range + ").",
                "The source changed between these rows in a way that CDC did not deliver, so that stretch of the key's history is incomplete."
                        + " Run verify --source to see whether the table differs now, and load --repair " + table.name()
                        + " if it does.");
    }
}
