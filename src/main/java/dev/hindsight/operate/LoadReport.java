package dev.hindsight.operate;

import dev.hindsight.cdc.Operation;
import dev.hindsight.fact.FactCounts;
import dev.hindsight.load.LoadOptions;
import dev.hindsight.load.LoadSummary;
import dev.hindsight.load.LoadSummary.DimensionOutcome;
import dev.hindsight.load.LoadSummary.FactOutcome;
import dev.hindsight.load.LoadSummary.TableOutcome;
import dev.hindsight.output.Json;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything about one load, for people, schedulers, {@code after_load} and metrics.
 *
 * @param runId null for a dry run, or if the warehouse could not be opened
 * @param standing how the mapped tables stood afterwards, if the warehouse could say
 * @param afterLoadTime how long {@code after_load} took, if it ran
 */
public record LoadReport(
        @Nullable Long runId,
        LoadOptions options,
        Instant startedAt,
        Instant finishedAt,
        LoadSummary summary,
        List<String> warnings,
        @Nullable Status standing,
        @Nullable Duration afterLoadTime) {

    public ExitStatus status() {
        return summary.status();
    }

    public long rowsArchived() {
        return summary.tables().stream().mapToLong(TableOutcome::rowsArchived).sum();
    }

    public long versionsWritten() {
        return summary.dimensions().stream()
                .mapToLong(DimensionOutcome::versionsWritten)
                .sum();
    }

    public long factsWritten() {
        return summary.facts().stream().mapToLong(FactOutcome::rowsWritten).sum();
    }

    /** Whether it failed before it reached any table. */
    public boolean neverBegan() {
        return summary.tables().isEmpty() && !summary.faults().isEmpty();
    }

    LoadReport afterCommand(Duration took, List<Failure> failures) {
        return new LoadReport(
                runId, options, startedAt, Instant.now(), with(summary, failures), warnings, standing, took);
    }

    static LoadSummary with(LoadSummary summary, List<Failure> more) {
        List<Failure> faults =
                Stream.concat(summary.faults().stream(), more.stream()).toList();
        return new LoadSummary(
                summary.tables(),
                summary.dimensions(),
                summary.facts(),
                faults,
                summary.head(),
                summary.sourceTime(),
                summary.retention());
    }

    /** The summary that {@code --format jsonl} prints. */
    public Map<String, @Nullable Object> fields() {
        return fields(true);
    }

    /** Without the tables and dimensions to which nothing happened, so that the record of runs stays small. */
    String forTheRecord() {
        return Json.of(fields(false));
    }

    private Map<String, @Nullable Object> fields(boolean all) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("run_id", runId);
        fields.put("started_at", startedAt.truncatedTo(ChronoUnit.MILLIS));
        fields.put("finished_at", finishedAt.truncatedTo(ChronoUnit.MILLIS));
        fields.put("exit_status", status().code());
        fields.put("dry_run", options.dryRun());
        fields.put("archive_only", options.archiveOnly());
        fields.put("changed", summary.changedSomething());
        fields.put("rows_archived", rowsArchived());
        fields.put("versions_written", versionsWritten());
        fields.put("head", summary.head());
        fields.put("time_left_seconds", leastTimeLeft().map(Duration::toSeconds).orElse(null));
        fields.put(
                "tables",
                summary.tables().stream()
                        .filter(table -> all
                                || table.status() != ExitStatus.DONE
                                || table.rowsArchived() + table.ddlStatements() > 0)
                        .map(LoadReport::fields)
                        .toList());
        fields.put(
                "dimensions",
                summary.dimensions().stream()
                        .filter(dimension ->
                                all || dimension.status() != ExitStatus.DONE || dimension.versionsWritten() > 0)
                        .map(LoadReport::fields)
                        .toList());
        fields.put("facts_written", factsWritten());
        fields.put(
                "facts",
                summary.facts().stream()
                        .filter(fact ->
                                all || fact.status() != ExitStatus.DONE || fact.rowsWritten() + fact.rekeyed() > 0)
                        .map(LoadReport::fields)
                        .toList());
        fields.put("warnings", warnings);
        fields.put("errors", summary.faults().stream().map(Failure::getMessage).toList());
        return fields;
    }

    public static Map<String, @Nullable Object> fields(TableOutcome table) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("table", table.table().toString());
        fields.put("exit_status", table.status().code());
        fields.putAll(counts(table));
        fields.put("ddl", table.ddlStatements());
        fields.put("position", table.position());
        fields.put("position_time", table.positionTime());
        fields.put("seconds", seconds(table.elapsed()));
        return fields;
    }

    public static Map<String, @Nullable Object> fields(DimensionOutcome dimension) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("dimension", dimension.name());
        fields.put("table", dimension.table().toString());
        fields.put("exit_status", dimension.status().code());
        fields.put("versions_written", dimension.versionsWritten());
        fields.put("seconds", seconds(dimension.elapsed()));
        return fields;
    }

    public static Map<String, @Nullable Object> fields(FactOutcome fact) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("fact", fact.name());
        fields.put("table", fact.table().toString());
        fields.put("exit_status", fact.status().code());
        fields.put("facts_written", fact.rowsWritten());
        fields.put("facts_rekeyed", fact.rekeyed());
        fields.putAll(fields(fact.counts()));
        fields.put("seconds", seconds(fact.elapsed()));
        return fields;
    }

    public static Map<String, @Nullable Object> fields(@Nullable FactCounts counts) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("rows", counts == null ? null : counts.rows());
        fields.put("unknown_rows", counts == null ? null : counts.unknown());
        fields.put("inferred_rows", counts == null ? null : counts.inferred());
        return fields;
    }

    /** What was archived, by the names of {@code history}'s events. An update counts once, though it is two rows. */
    public static Map<String, Long> counts(TableOutcome table) {
        Map<String, Long> counts = new LinkedHashMap<>();
        counts.put("initial", table.snapshotRows());
        counts.put("insert", table.changes().getOrDefault(Operation.INSERT, 0L));
        counts.put("update", table.changes().getOrDefault(Operation.AFTER_UPDATE, 0L));
        counts.put("delete", table.changes().getOrDefault(Operation.DELETE, 0L));
        counts.put("repair", table.repairRows());
        return counts;
    }

    private Optional<Duration> leastTimeLeft() {
        return Optional.ofNullable(standing).flatMap(status -> status.tables().stream()
                .flatMap(table -> status.timeLeft(table).stream())
                .min(Duration::compareTo));
    }

    private static BigDecimal seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3);
    }
}
