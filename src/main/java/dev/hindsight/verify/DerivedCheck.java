package dev.hindsight.verify;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.SplitRecords;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.Star;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.SelectJoinStep;
import org.jooq.impl.DSL;

/** Derives a dimension or fact table anew, and compares it with the stored one, row by row. */
final class DerivedCheck {
    private final Stages stages;
    private final Dialect dialect;
    private final DerivedTable derived;
    private final Findings findings;
    /** The column that numbers its rows. */
    private final String number;

    private final String rebuild;

    DerivedCheck(Stages stages, DerivedTable derived, Findings findings) {
        this.stages = stages;
        this.derived = derived;
        this.findings = findings;
        dialect = stages.dialect();
        number = derived.columns().get(0).name();
        rebuild = "Run rebuild " + derived.name() + (derived instanceof Fact ? "." : ". It keeps the surrogate keys.")
                + derived.orDrop();
    }

    void run(Star star, Archive archive) {
        if (!stages.warehouse().exists(derived.name())) {
            findings.fault("The table " + derived.name() + " is gone.", rebuild);
            return;
        }
        for (DerivedTable.Mark mark : derived.allMarks()) {
            ArchivedTable input = archive.find(mark.tableId()).orElse(null);
            if (input == null
                    || mark.lastRow() > input.position().lastRow()
                    || mark.erasureCount() > input.erasures().size()) {
                findings.fault(
                        derived.name() + " was built from more than the archive now has, so the archive was cut short.",
                        Findings.RESTORE_A_BACKUP);
                return;
            }
            if (mark.erasureCount() < input.erasures().size()) {
                findings.fault(
                        derived.name() + " may still hold the values of erasure "
                                + input.erasures().size() + " of " + input.name() + ", which did not finish.",
                        "Run the same erase command again.");
                return;
            }
        }
        long behind = derived.rowsBehind(archive);
        ArchivedTable table = derived.tables(archive).get(0);
        Optional<String> split = derived instanceof Dimension dimension
                ? SplitRecords.describe(stages, table, dimension)
                : Optional.empty();
        if (split.isPresent()) {
            findings.fault(
                    split.get(), "Run rebuild " + derived.name() + ", or load, which joins them." + derived.orDrop());
            return;
        }
        expectedRows(star).ifPresent(expected -> {
            compare(Alias.of(expected.table(), "e"), Alias.of(dialect.table(derived.name()), "d"));
            findings.finish(derived.name() + " has exactly the " + Text.count(expected.size(), "row")
                    + " that the archive gives."
                    + (behind == 0 ? "" : " Its next load takes in " + Text.count(behind, "more archived row") + "."));
        });
    }

    private Optional<Stage> expectedRows(Star star) {
        Optional<Stage> rows;
        try {
            rows = star.expectedRows(stages, derived);
        } catch (Failure failure) {
            if (failure.status() != ExitStatus.BAD_INPUT) {
                throw failure;
            }
            findings.fault(
                    derived.name() + " cannot be derived as "
                            + (derived instanceof Fact ? Fact.TABLE : Dimension.TABLE).name() + " describes it. "
                            + failure.getMessage(),
                    rebuild);
            return Optional.empty();
        }
        if (rows.isEmpty()) {
            findings.skipped(derived.name() + " was built before a table's columns changed, "
                    + (derived instanceof Fact ? "a dimension went on without it, " : "")
                    + "or the source was restored. The next load builds it anew; verify after that."
                    + derived.orDrop());
            return rows;
        }
        Optional<String> unreadable =
                stages.warehouse().alterations(star.tableDefinition(derived)).fault();
        unreadable.ifPresent(why -> findings.fault(why, rebuild));
        return unreadable.isPresent() ? Optional.empty() : rows;
    }

    private void compare(Alias expected, Alias stored) {
        Condition paired = expected.get(number).eq(stored.get(number));
        report(
                "missing",
                summary(expected)
                        .whereNotExists(DSL.selectOne().from(stored.table()).where(paired)));
        report(
                "that the archive does not give",
                summary(stored)
                        .whereNotExists(DSL.selectOne().from(expected.table()).where(paired)));
        Alias repeated = Alias.of(
                DSL.select(stored.get(number))
                        .from(stored.table())
                        .groupBy(stored.get(number))
                        .having(DSL.count().gt(DSL.inline(1))),
                "r");
        report("doubled", summary(repeated));

        List<Column> columns = derived.columns();
        List<Condition> differences = columns.stream()
                .map(column -> Sql.pairwise(exact(expected, column), exact(stored, column), dialect::same)
                        .not())
                .toList();
        List<Field<?>> fields = new ArrayList<>(totals(stored));
        differences.forEach(
                difference -> fields.add(DSL.max(Sql.flag(difference)).as("differs" + fields.size())));
        long[] altered = Sql.numbers(
                stages.warehouse(),
                DSL.select(fields)
                        .from(stored.table())
                        .join(expected.table())
                        .on(paired)
                        .where(DSL.or(differences)));
        int flags = altered.length - columns.size();
        report(
                "altered, in "
                        + IntStream.range(0, columns.size())
                                .filter(i -> altered[flags + i] == 1)
                                .mapToObj(i -> columns.get(i).name())
                                .collect(Collectors.joining(", ")),
                altered);
    }

    private List<Field<?>> exact(Alias row, Column column) {
        return dialect.exact(row.get(column.name()), column.type());
    }

    private List<Field<?>> totals(Alias rows) {
        Field<Long> key = rows.number(number);
        return List.of(
                DSL.count().as("found"), DSL.min(key).as("lowest"), DSL.max(key).as("highest"));
    }

    private SelectJoinStep<?> summary(Alias rows) {
        return DSL.select(totals(rows)).from(rows.table());
    }

    private void report(String what, Select<?> summary) {
        report(what, Sql.numbers(stages.warehouse(), summary));
    }

    private void report(String what, long[] totals) {
        if (totals[0] > 0) {
            String keys = number + " " + totals[1] + (totals[1] == totals[2] ? "" : " to " + totals[2]);
            findings.fault(
                    new Finding.Range(totals[1], totals[2]),
                    derived.name() + " has " + Text.count(totals[0], derived instanceof Fact ? "row" : "version") + " "
                            + what + " (" + keys + ").",
                    rebuild);
        }
    }
}
