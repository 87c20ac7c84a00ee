package dev.hindsight.operate;

import dev.hindsight.load.LoadSummary;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.report.ExitStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The metrics of this process's loads. A value that a load could not learn stays as the load before left it. */
final class Meters {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<String, MultiGauge> gauges = new HashMap<>();

    Meters(String pipeline) {
        registry.config().commonTags("pipeline", pipeline);
    }

    synchronized void record(LoadReport report) {
        LoadSummary summary = report.summary();
        for (LoadSummary.TableOutcome table : summary.tables()) {
            LoadReport.counts(table)
                    .forEach((operation, rows) -> counter(
                            "rows",
                            "Changes archived by this process",
                            Tags.of("table", table.table().toString(), "operation", operation),
                            rows));
            step("archive", table.table().toString(), table.elapsed());
        }
        for (LoadSummary.DimensionOutcome dimension : summary.dimensions()) {
            counter(
                    "versions",
                    "Versions written by this process",
                    Tags.of("dimension", dimension.name()),
                    dimension.versionsWritten());
            step("dimension", dimension.name(), dimension.elapsed());
        }
        for (LoadSummary.FactOutcome fact : summary.facts()) {
            Tags name = Tags.of("fact", fact.name());
            counter("facts", "Facts written or removed by this process", name, fact.rowsWritten());
            counter("facts.rekeyed", "Facts that this process gave another key", name, fact.rekeyed());
            step("fact", fact.name(), fact.elapsed());
        }
        if (report.afterLoadTime() != null) {
            step("after_load", "", report.afterLoadTime());
        }
        step("load", "", Duration.between(report.startedAt(), report.finishedAt()));

        single(
                "exit.status",
                "The exit status of the last load",
                report.status().code());
        single(
                "last.run.timestamp.seconds",
                "When the last load ended",
                report.finishedAt().getEpochSecond());
        Status status = report.standing();
        Instant success =
                report.status() == ExitStatus.DONE ? report.finishedAt() : status == null ? null : status.lastSuccess();
        if (success != null) {
            single(
                    "last.success.timestamp.seconds",
                    "When the last load with status 0 ended",
                    success.getEpochSecond());
        }
        if (!summary.tables().isEmpty()) {
            gauge(
                    "table.exit.status",
                    "A table's part in the last exit status",
                    summary.tables().stream()
                            .map(table -> MultiGauge.Row.of(
                                    Tags.of("table", table.table().toString()),
                                    table.status().code())));
        }
        if (status != null) {
            record(status);
        }
    }

    private void record(Status status) {
        byTable(status, "lag.seconds", "The age of the position when the last load ended", table -> status.lag(table)
                .map(Duration::toSeconds));
        byTable(
                status,
                "time.left.seconds",
                "The time left before cleanup when the last load ended",
                table -> status.timeLeft(table).map(Duration::toSeconds));
        byTable(status, "cleanup.timestamp.seconds", "When cleanup may reach the position", table -> status.cleanupAt(
                        table)
                .map(Instant::getEpochSecond));
        byTable(
                status,
                "gaps",
                "Gaps on record",
                table -> Optional.of((long) table.gaps().size()));
        byTable(
                status,
                "open.gaps",
                "1 while a gap waits for its repair",
                table -> Optional.of(table.openGap() == null ? 0L : 1L));
        byTable(status, "archive.rows", "Rows in the archive", table -> Optional.of(table.archivedRows()));
        gauge(
                "dimension.rows.behind",
                "Archived rows that a dimension has yet to take in",
                status.tables().stream()
                        .flatMap(table -> table.dimensions().stream())
                        .map(dimension ->
                                MultiGauge.Row.of(Tags.of("dimension", dimension.name()), dimension.rowsBehind())));
        byFact(status, "rows", "Rows in a fact table", fact -> fact.counts().rows());
        byFact(status, "unknown.rows", "Facts that have an unknown member", fact -> fact.counts()
                .unknown());
        byFact(status, "inferred.rows", "Facts that have an inferred member", fact -> fact.counts()
                .inferred());
        byFact(status, "rows.behind", "Archived rows that a fact table has yet to take in", fact -> fact.progress()
                .rowsBehind());
        if (status.retention() != null) {
            single(
                    "retention.seconds",
                    "How long the source keeps changes",
                    status.retention().length().toSeconds());
        }
    }

    /** In Prometheus's text format. */
    synchronized String scrape() {
        return registry.scrape();
    }

    private void counter(String name, String help, Tags tags, long more) {
        Counter.builder("hindsight." + name)
                .description(help)
                .tags(tags)
                .register(registry)
                .increment((double) more);
    }

    private void step(String step, String name, Duration took) {
        Timer.builder("hindsight.step")
                .description("The time that steps took")
                .tags("step", step, "name", name)
                .register(registry)
                .record(took);
    }

    private void single(String name, String help, long value) {
        gauge(name, help, Stream.of(MultiGauge.Row.of(Tags.empty(), value)));
    }

    private void byTable(Status status, String name, String help, Function<TableStatus, Optional<Long>> value) {
        gauge(
                name,
                help,
                status.tables().stream()
                        .flatMap(table -> value
                                .apply(table)
                                .map(number -> MultiGauge.Row.of(
                                        Tags.of("table", table.name().toString()), number))
                                .stream()));
    }

    private void byFact(Status status, String name, String help, ToLongFunction<Status.FactStatus> value) {
        gauge(
                "fact." + name,
                help,
                status.tables().stream()
                        .flatMap(table -> table.facts().stream())
                        .map(fact -> MultiGauge.Row.of(
                                Tags.of("fact", fact.progress().name()), value.applyAsLong(fact))));
    }

    private void gauge(String name, String help, Stream<MultiGauge.Row<Number>> rows) {
        gauges.computeIfAbsent(name, absent -> MultiGauge.builder("hindsight." + name)
                        .description(help)
                        .register(registry))
                .register(rows.toList(), true);
    }
}
