package dev.hindsight.verify;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.SplitRecords;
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

/** Derives a dimension anew, and compares it with the stored one, version by version. */
final class DimensionCheck {
    private final Stages stages;
    private final Dialect dialect;
    private final Dimension dimension;
    private final Findings findings;
    private final String surrogateKey;
    private final String rebuild;

    DimensionCheck(Stages stages, Dimension dimension, Findings findings) {
        this.stages = stages;
        this.dimension = dimension;
        this.findings = findings;
        dialect = stages.dialect();
        surrogateKey = dimension.housekeeping("surrogate_key");
        rebuild = "Run rebuild " + dimension.name() + ". It keeps the surrogate keys.";
    }

    void run(Dimensions dimensions, Archive archive) {
        for (Dimension.Mark mark : dimension.marks()) {
            ArchivedTable input = archive.find(mark.tableId()).orElse(null);
            if (input == null
                    || mark.lastRow() > input.position().lastRow()
                    || mark.erasureCount() > input.erasures().size()) {
                findings.fault(
                        dimension.name()
                                + " was built from more than the archive now has, so the archive was cut short.",
                        Findings.RESTORE_A_BACKUP);
                return;
            }
            if (mark.erasureCount() < input.erasures().size()) {
                findings.fault(
                        dimension.name() + " may still hold the values of erasure "
                                + input.erasures().size() + " of " + input.name() + ", which did not finish.",
                        "Run the same erase command again.");
                return;
            }
        }
        long behind = dimension.rowsBehind(archive);
        ArchivedTable table = dimension.tables(archive).get(0);
        Optional<String> split = SplitRecords.describe(stages, table, dimension);
        if (split.isPresent()) {
            findings.fault(split.get(), "Run rebuild " + dimension.name() + ", or load, which joins them.");
            return;
        }
        expectedRows(dimensions).ifPresent(rows -> {
            Stage expected = stages.of(rows);
            compare(Alias.of(expected.table(), "e"), Alias.of(dialect.table(dimension.name()), "d"));
            findings.finish(dimension.name() + " has exactly the " + Text.count(expected.size(), "row")
                    + " that the archive gives."
                    + (behind == 0 ? "" : " Its next load takes in " + Text.count(behind, "more archived row") + "."));
        });
    }

    private Optional<Select<?>> expectedRows(Dimensions dimensions) {
        Optional<Select<?>> rows;
        try {
            rows = dimensions.expectedRows(stages, dimension);
        } catch (Failure failure) {
            if (failure.status() != ExitStatus.BAD_INPUT) {
                throw failure;
            }
            findings.fault(
                    dimension.name() + " cannot be derived as hindsight_dimensions describes it. "
                            + failure.getMessage(),
                    rebuild);
            return Optional.empty();
        }
        if (rows.isEmpty()) {
            findings.skipped(
                    dimension.name()
                            + " was built before a table's columns changed, or the source was restored. The next load builds it anew; verify after that.");
            return rows;
        }
        Optional<String> unreadable = stages.warehouse()
                .alterations(dimensions.tableDefinition(dimension))
                .fault();
        unreadable.ifPresent(why -> findings.fault(why, rebuild));
        return unreadable.isPresent() ? Optional.empty() : rows;
    }

    private void compare(Alias expected, Alias stored) {
        Condition paired = expected.get(surrogateKey).eq(stored.get(surrogateKey));
        report(
                "missing",
                summary(expected)
                        .whereNotExists(DSL.selectOne().from(stored.table()).where(paired)));
        report(
                "that the archive does not give",
                summary(stored)
                        .whereNotExists(DSL.selectOne().from(expected.table()).where(paired)));
        Alias repeated = Alias.of(
                DSL.select(stored.get(surrogateKey))
                        .from(stored.table())
                        .groupBy(stored.get(surrogateKey))
                        .having(DSL.count().gt(DSL.inline(1))),
                "r");
        report("doubled", summary(repeated));

        List<Column> columns = dimension.columns();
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
        Field<Long> key = rows.number(surrogateKey);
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
            String keys = surrogateKey + " " + totals[1] + (totals[1] == totals[2] ? "" : " to " + totals[2]);
            findings.fault(
                    new Finding.Range(totals[1], totals[2]),
                    dimension.name() + " has " + Text.count(totals[0], "version") + " " + what + " (" + keys + ").",
                    rebuild);
        }
    }
}
