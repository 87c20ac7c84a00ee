package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapExtent;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.operate.CleanupWarnings;
import dev.hindsight.operate.LoadReport;
import dev.hindsight.operate.Run;
import dev.hindsight.operate.Status;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.operate.StatusWords;
import dev.hindsight.output.Format;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show positions, the time left before cleanup, gaps and the last runs.",
        footer = {
            "%nIt reads the warehouse only.",
            "%nExample:",
            "  hindsight status",
            "  hindsight status --runs 20 --format jsonl"
        })
final class StatusCommand implements Subcommand {
    private static final int RUNS_IN_OVERVIEW = 5;
    private static final int MOST_RUNS = 10_000;
    private static final List<String> TABLE_FIELDS = List.of(
            "table",
            "capture_instance",
            "position",
            "position_time",
            "lag_seconds",
            "time_left_seconds",
            "cleanup_at",
            "archive_rows",
            "gaps",
            "dimensions",
            "open_gap",
            "facts",
            "snapshot_unfinished");
    private static final List<String> RUN_FIELDS = List.of(
            "run_id",
            "command",
            "started_at",
            "finished_at",
            "exit_status",
            "rows_archived",
            "versions_written",
            "head",
            "after_load_pending",
            "errors");

    @Option(names = "--runs", paramLabel = "N", description = "Show the last N runs in place of the tables.")
    private @Nullable Integer runs;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        if (runs != null && (runs < 1 || runs > MOST_RUNS)) {
            throw Failure.badInput(
                    "--runs takes a number from 1 to " + MOST_RUNS + ". For more, query hindsight_runs.");
        }
        Status status;
        List<String> leftovers;
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            status = Status.read(Archive.open(warehouse), context.config(), runs == null ? RUNS_IN_OVERVIEW : runs);
            leftovers = leftovers(status, warehouse, NamingMapping.in(context));
        }
        if (format.get() == Format.TABLE) {
            StatusOverview overview = new StatusOverview(context, status);
            if (runs == null) {
                overview.print();
            } else {
                overview.printRuns();
            }
        } else if (runs == null) {
            context.printRows(
                    format.get(),
                    TABLE_FIELDS,
                    status.tables().stream().map(table -> row(status, table)).toList());
        } else {
            context.printRows(
                    format.get(),
                    RUN_FIELDS,
                    status.runs().stream().map(StatusCommand::row).toList());
        }
        if (format.get() != Format.TABLE || runs != null) {
            // The overview has said these already.
            status.tables().forEach(table -> StatusWords.openGap(table).ifPresent(context.reporter()::warn));
            status.risksWithoutAGap().forEach(context.reporter()::warn);
        }
        status.tables().forEach(table -> StatusWords.unfinishedSnapshot(table).ifPresent(context.reporter()::warn));
        CleanupWarnings.standing(status).ifPresent(context.reporter()::warn);
        leftovers.forEach(context.reporter()::warn);
        return ExitStatus.DONE;
    }

    /** The dimensions and facts that were dropped by hand, or that fall behind for want of a mapping. */
    private static List<String> leftovers(Status status, Warehouse warehouse, NamingMapping mappings) {
        List<String> warnings = new ArrayList<>();
        status.tables().stream()
                .flatMap(table -> Stream.concat(
                        table.dimensions().stream(), table.facts().stream().map(Status.FactStatus::progress)))
                .forEach(table -> {
                    String name = table.name();
                    if (!warehouse.exists(name)) {
                        warnings.add(NamingMapping.adviceIfGone(name));
                    } else if (table.rowsBehind() > 0 && mappings.lacks(name)) {
                        warnings.add(NamingMapping.adviceWithout(name));
                    }
                });
        return warnings;
    }

    private static @Nullable Object[] row(Status status, TableStatus table) {
        return new @Nullable Object[] {
            table.name().toString(),
            table.captureInstance(),
            table.position(),
            table.positionTime(),
            status.lag(table).map(Duration::toSeconds).orElse(null),
            status.timeLeft(table).map(Duration::toSeconds).orElse(null),
            status.cleanupAt(table).orElse(null),
            table.archivedRows(),
            table.gaps().stream().map(StatusCommand::fields).toList(),
            table.dimensions().stream()
                    .map(dimension -> fields("dimension", dimension))
                    .toList(),
            table.openGap() == null ? null : fields(table.openGap()),
            table.facts().stream().map(StatusCommand::fields).toList(),
            table.snapshotUnfinished()
        };
    }

    private static Map<String, @Nullable Object> fields(String kind, Status.Progress progress) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put(kind, progress.name());
        fields.put("rows_behind", progress.rowsBehind());
        fields.put("joins", progress.joins().stream().map(Object::toString).toList());
        fields.put("waits_for", progress.waitsFor());
        return fields;
    }

    private static Map<String, @Nullable Object> fields(Status.FactStatus fact) {
        Map<String, @Nullable Object> fields = fields("fact", fact.progress());
        fields.put("dimensions", fact.dimensions());
        fields.putAll(LoadReport.fields(fact.counts()));
        return fields;
    }

    private static Map<String, @Nullable Object> fields(Gap gap) {
        Map<String, @Nullable Object> fields = fields(GapExtent.of(gap));
        fields.put("repaired_at", gap.repairedAt());
        return fields;
    }

    private static Map<String, @Nullable Object> fields(OpenGap gap) {
        Map<String, @Nullable Object> fields = fields(GapExtent.of(gap));
        fields.put("found_at", gap.foundAt());
        fields.put("found_in", gap.foundIn());
        fields.put("description", gap.description());
        return fields;
    }

    private static Map<String, @Nullable Object> fields(GapExtent gap) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("cause", gap.cause().label());
        fields.put("after_lsn", gap.afterLsn());
        fields.put("after_time", gap.afterTime());
        fields.put("before_lsn", gap.beforeLsn());
        fields.put("before_time", gap.beforeTime());
        return fields;
    }

    private static @Nullable Object[] row(Run run) {
        return new @Nullable Object[] {
            run.id(),
            run.command(),
            run.startedAt(),
            run.finishedAt(),
            run.exitStatus(),
            run.rowsArchived(),
            run.versionsWritten(),
            run.head(),
            run.afterLoadPending(),
            run.errors()
        };
    }
}
