package dev.hindsight.cli;

import dev.hindsight.load.LoadSummary;
import dev.hindsight.load.LoadSummary.TableOutcome;
import dev.hindsight.operate.LoadReport;
import dev.hindsight.output.Format;
import dev.hindsight.output.Json;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A load's summary on standard output, and its failures on standard error. */
final class LoadPrinter {
    private static final List<String> TABLE_COLUMNS =
            List.of("table", "initial", "insert", "update", "delete", "repair", "ddl", "result");
    private static final List<String> DIMENSION_COLUMNS = List.of("dimension", "table", "versions_written", "result");
    private static final List<String> FACT_COLUMNS = List.of(
            "fact", "table", "facts_written", "facts_rekeyed", "rows", "unknown_rows", "inferred_rows", "result");

    private static final List<String> CSV_COLUMNS = List.of(
            "run_id",
            "table",
            "dimension",
            "exit_status",
            "initial",
            "insert",
            "update",
            "delete",
            "repair",
            "ddl",
            "versions_written",
            "position",
            "position_time",
            "seconds",
            "fact",
            "facts_written",
            "facts_rekeyed",
            "rows",
            "unknown_rows",
            "inferred_rows");

    private final Context context;
    private final Format format;
    private boolean headerPrinted;
    private @Nullable LoadReport lastPoll;

    LoadPrinter(Context context, Format format) {
        this.context = context;
        this.format = format;
    }

    void whole(LoadReport report) {
        if (format != Format.TABLE) {
            forMachines(report);
        } else if (!report.neverBegan()) {
            tables(report);
            context.println(sentence(report)
                    + head(report).map(head -> "\nHead: " + head).orElse(""));
        }
        report.summary().faults().forEach(context::report);
    }

    /** A poll is shown only if it changed something or ended otherwise than the one before. */
    void poll(LoadReport report, Unrepeated unrepeated) {
        LoadReport last = lastPoll;
        if (last == null || last.status() != report.status() || report.summary().changedSomething()) {
            if (format == Format.TABLE) {
                context.println(Text.of(report.finishedAt().truncatedTo(ChronoUnit.SECONDS)) + " " + sentence(report)
                        + head(report).map(head -> " Head: " + head).orElse(""));
            } else {
                forMachines(report);
            }
        }
        if (last != null && report.status() == ExitStatus.DONE) {
            last.summary().faults().forEach(passed -> unrepeated.forget(passed.getMessage()));
        }
        report.summary().faults().stream()
                .filter(fault -> unrepeated.isNews(fault.getMessage()))
                .forEach(context::report);
        lastPoll = report;
    }

    private void forMachines(LoadReport report) {
        if (format == Format.JSONL) {
            context.printLine(Json.of(report.fields()));
            return;
        }
        List<Map<String, @Nullable Object>> rows = new ArrayList<>();
        report.summary().tables().forEach(table -> rows.add(LoadReport.fields(table)));
        report.summary().dimensions().forEach(dimension -> rows.add(LoadReport.fields(dimension)));
        report.summary().facts().forEach(fact -> rows.add(LoadReport.fields(fact)));
        rows.forEach(row -> row.put("run_id", report.runId()));
        ByteArrayOutputStream csv = new ByteArrayOutputStream();
        try (RowPrinter printer = format.printer(csv, CSV_COLUMNS, 0)) {
            values(rows, CSV_COLUMNS).forEach(printer::print);
        }
        // Later polls go on under the first one's header.
        String text = csv.toString(StandardCharsets.UTF_8);
        String wanted = headerPrinted ? text.substring(text.indexOf('\n') + 1) : text;
        headerPrinted = true;
        if (!wanted.isEmpty()) {
            context.printLine(wanted.substring(0, wanted.length() - 1));
        }
    }

    private void tables(LoadReport report) {
        LoadSummary summary = report.summary();
        if (!summary.changedSomething() && summary.faults().isEmpty()) {
            return;
        }
        section(
                TABLE_COLUMNS,
                summary.tables().stream()
                        .map(table -> with(LoadReport.fields(table), table.status()))
                        .toList());
        // A dry run derives no versions, so a count of none would mislead.
        section(
                DIMENSION_COLUMNS,
                summary.dimensions().stream()
                        .filter(dimension -> !report.options().dryRun() || dimension.status() != ExitStatus.DONE)
                        .map(dimension -> with(LoadReport.fields(dimension), dimension.status()))
                        .toList());
        section(
                FACT_COLUMNS,
                summary.facts().stream()
                        .filter(fact -> !report.options().dryRun() || fact.status() != ExitStatus.DONE)
                        .map(fact -> with(LoadReport.fields(fact), fact.status()))
                        .toList());
    }

    private void section(List<String> columns, List<Map<String, @Nullable Object>> rows) {
        if (!rows.isEmpty()) {
            context.printRows(format, columns, values(rows, columns));
            context.println("");
        }
    }

    private static List<@Nullable Object[]> values(List<Map<String, @Nullable Object>> rows, List<String> columns) {
        List<@Nullable Object[]> values = new ArrayList<>();
        for (Map<String, @Nullable Object> row : rows) {
            values.add(columns.stream().map(row::get).toArray());
        }
        return values;
    }

    private static Map<String, @Nullable Object> with(Map<String, @Nullable Object> fields, ExitStatus status) {
        fields.put("result", status.inWords());
        return fields;
    }

    private static String sentence(LoadReport report) {
        LoadSummary summary = report.summary();
        String rows = Text.count(report.rowsArchived(), "row");
        String written = Stream.concat(
                        summary.dimensions().stream()
                                .limit(1)
                                .map(any -> Text.count(report.versionsWritten(), "version")),
                        summary.facts().stream().limit(1).map(any -> Text.count(report.factsWritten(), "fact")))
                .collect(Collectors.joining(" and "));
        String took = " in " + Text.of(Duration.between(report.startedAt(), report.finishedAt()));
        String done;
        if (report.options().dryRun()) {
            done = "Dry run, so nothing was written. A load would archive " + rows + ".";
        } else if (!summary.changedSomething()) {
            done = summary.faults().isEmpty() ? "Nothing new to load." : "Nothing was loaded.";
        } else {
            done = "Archived " + rows + (written.isEmpty() ? "" : " and wrote " + written) + took + ".";
        }
        String reach = summary.tables().stream()
                .map(TableOutcome::positionTime)
                .flatMap(Stream::ofNullable)
                .min(Instant::compareTo)
                .filter(time -> summary.faults().isEmpty() && !report.options().dryRun())
                .map(time -> " History reaches " + Text.of(time.truncatedTo(ChronoUnit.SECONDS)) + ".")
                .orElse("");
        return done
                + reach
                + (summary.faults().isEmpty()
                        ? ""
                        : " " + Text.count(summary.faults().size(), "error") + ".");
    }

    private static Optional<String> head(LoadReport report) {
        return Optional.ofNullable(report.summary().head())
                .filter(head -> !report.options().dryRun());
    }
}
