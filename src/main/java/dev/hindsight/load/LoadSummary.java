package dev.hindsight.load;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.TableName;
import dev.hindsight.fact.FactCounts;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a load did, or in a dry run would do.
 *
 * @param faults every failure of a mapping, table, dimension or fact, none of which has been reported yet
 * @param head the head of the seals, in hex; null while nothing is sealed
 * @param sourceTime the UTC commit time of the source's highest LSN
 * @param retention how long the source keeps changes, if it can say
 */
public record LoadSummary(
        List<TableOutcome> tables,
        List<DimensionOutcome> dimensions,
        List<FactOutcome> facts,
        List<Failure> faults,
        @Nullable String head,
        @Nullable Instant sourceTime,
        @Nullable Duration retention) {

    /**
     * One table's part.
     *
     * @param changes CDC's rows archived, by operation
     * @param snapshotRows initial rows archived
     * @param repairRows rows of differences archived
     */
    public record TableOutcome(
            TableName table,
            ExitStatus status,
            Map<Operation, Long> changes,
            long snapshotRows,
            long repairRows,
            long ddlStatements,
            @Nullable Lsn position,
            @Nullable Instant positionTime,
            Duration elapsed) {

        public long rowsArchived() {
            return changes.values().stream().mapToLong(Long::longValue).sum() + snapshotRows + repairRows;
        }
    }

    /** One dimension's part. {@code versionsWritten} counts new versions and rewritten ones. */
    public record DimensionOutcome(
            String name, TableName table, ExitStatus status, long versionsWritten, Duration elapsed) {}

    /**
     * One fact table's part.
     *
     * @param rowsWritten those added, changed or removed for changes in its own tables
     * @param rekeyed how often a stored row got another key from a dimension
     * @param counts of the table afterwards; null if it is not built, or cannot be read
     */
    public record FactOutcome(
            String name,
            TableName table,
            ExitStatus status,
            long rowsWritten,
            long rekeyed,
            @Nullable FactCounts counts,
            Duration elapsed) {}

    public ExitStatus status() {
        return faults.stream().map(Failure::status).reduce(ExitStatus.DONE, ExitStatus::orWorse);
    }

    public boolean changedSomething() {
        return tables.stream().anyMatch(table -> table.rowsArchived() + table.ddlStatements() > 0)
                || dimensions.stream().anyMatch(dimension -> dimension.versionsWritten() > 0)
                || facts.stream().anyMatch(fact -> fact.rowsWritten() + fact.rekeyed() > 0);
    }
}
