package dev.hindsight.operate;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.fact.FactCounts;
import dev.hindsight.fact.Star;
import dev.hindsight.report.ExitStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How things stand, from the warehouse alone. Times are measured against this machine's clock and not the source's last
 * commit, which stands still while capture does.
 *
 * @param runs the newest first
 * @param lastSuccess when the last load that ended with status 0 did so
 */
public record Status(
        Instant at,
        List<TableStatus> tables,
        List<Run> runs,
        @Nullable Instant lastSuccess,
        @Nullable Retention retention) {

    /**
     * An archived table.
     *
     * @param positionTime the UTC commit time of the position
     * @param gaps those that a repair has recorded
     */
    public record TableStatus(
            TableName name,
            Lsn position,
            @Nullable Instant positionTime,
            String captureInstance,
            long archivedRows,
            boolean snapshotUnfinished,
            List<Gap> gaps,
            @Nullable OpenGap openGap,
            List<Progress> dimensions,
            List<FactStatus> facts) {}

    /**
     * How far a dimension or a fact table has come.
     *
     * @param rowsBehind the archived rows of all its tables that it has yet to take in
     * @param waitsFor the tables that have come less far than the others, and a fact's dimensions that are behind
     */
    public record Progress(String name, long rowsBehind, List<TableName> joins, List<String> waitsFor) {

        public static Progress of(DerivedTable table, Archive archive, Star star) {
            return new Progress(
                    table.name(),
                    table.rowsBehind(archive),
                    table.tables(archive).stream()
                            .skip(1)
                            .map(ArchivedTable::name)
                            .toList(),
                    star.waitsFor(table));
        }
    }

    /** @param dimensions those that it looks up */
    public record FactStatus(Progress progress, List<String> dimensions, FactCounts counts) {}

    public static Status read(Archive archive, Config config, int runs) {
        RunLog log = new RunLog(archive.warehouse());
        List<Run> latest = log.latest(runs);
        return new Status(
                Instant.now(),
                ArchiveStatus.tables(archive),
                latest,
                log.lastSuccess().map(Run::finishedAt).orElse(null),
                Retention.of(config, latest.isEmpty() ? null : latest.get(0).retentionMinutes())
                        .orElse(null));
    }

    public Optional<Duration> lag(TableStatus table) {
        return Optional.ofNullable(table.positionTime())
                .map(time -> time.isAfter(at) ? Duration.ZERO : Duration.between(time, at));
    }

    /** From when cleanup may delete changes that are not archived yet. */
    public Optional<Instant> cleanupAt(TableStatus table) {
        return Optional.ofNullable(retention)
                .flatMap(kept -> Optional.ofNullable(table.positionTime()).map(time -> time.plus(kept.length())));
    }

    /** Negative once cleanup may have passed the position. */
    public Optional<Duration> timeLeft(TableStatus table) {
        return cleanupAt(table).map(deadline -> Duration.between(at, deadline));
    }

    /** The tables whose time left is short, the most urgent first. */
    public List<TableStatus> shortOfTime() {
        return tables.stream()
                .filter(table -> retention != null
                        && timeLeft(table).filter(retention::isShort).isPresent())
                .sorted(Comparator.comparing(table -> timeLeft(table).orElseThrow()))
                .toList();
    }

    public Optional<Run> lastLoad() {
        return runs.stream()
                .filter(run -> run.isLoad() && run.exitStatus() != null)
                .findFirst();
    }

    /**
     * The last load's errors, if it found history at risk and no table has an open gap to show for it. Format 1 could
     * not store one, and neither can a table that has no archive yet.
     */
    public List<String> risksWithoutAGap() {
        return lastLoad()
                .filter(run -> Objects.equals(run.exitStatus(), ExitStatus.HISTORY_AT_RISK.code()))
                .filter(run -> tables.stream().allMatch(table -> table.openGap() == null))
                .map(Run::errors)
                .orElse(List.of());
    }

    Status keeping(Predicate<TableStatus> wanted) {
        return new Status(at, tables.stream().filter(wanted).toList(), runs, lastSuccess, retention);
    }
}
