package dev.hindsight.operate;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hindsight.load.LoadSummary;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code hindsight_runs}.
 *
 * @param finishedAt null, like {@code exitStatus}, while it runs and after it was killed
 * @param retentionMinutes the last that the source reported, in this run or before
 * @param afterLoadPending whether {@code after_load} is pending; only the latest run's counts
 * @param summary JSON
 */
public record Run(
        long id,
        String command,
        Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Integer exitStatus,
        long rowsArchived,
        long versionsWritten,
        @Nullable String head,
        @Nullable Long retentionMinutes,
        @Nullable Instant sourceTime,
        boolean afterLoadPending,
        @Nullable String summary) {

    static final RecordTable<Run> TABLE = new RecordTable<>(FixedTables.RUNS, Run::encode, Run::decode);

    static final String LOAD = "load";

    /** A run that has begun, and takes over what the one before it knew and left pending. */
    static Run after(Optional<Run> previous, String command, Instant startedAt) {
        return new Run(
                previous.map(Run::id).orElse(0L) + 1,
                command,
                startedAt,
                null,
                null,
                0,
                0,
                null,
                previous.map(Run::retentionMinutes).orElse(null),
                null,
                previous.map(Run::afterLoadPending).orElse(false),
                null);
    }

    Run finished(Instant at, ExitStatus status, long rows, long versions, String json) {
        return new Run(
                id,
                command,
                startedAt,
                at,
                status.code(),
                rows,
                versions,
                head,
                retentionMinutes,
                sourceTime,
                afterLoadPending,
                json);
    }

    Run knowing(LoadSummary load) {
        Duration retention = load.retention();
        Long minutes = retention == null ? retentionMinutes : Long.valueOf(retention.toMinutes());
        return new Run(
                id,
                command,
                startedAt,
                finishedAt,
                exitStatus,
                rowsArchived,
                versionsWritten,
                load.head(),
                minutes,
                load.sourceTime(),
                afterLoadPending,
                summary);
    }

    Run withAfterLoadPending(boolean pending) {
        return new Run(
                id,
                command,
                startedAt,
                finishedAt,
                exitStatus,
                rowsArchived,
                versionsWritten,
                head,
                retentionMinutes,
                sourceTime,
                pending,
                summary);
    }

    /** This run's outcome in the place of an earlier run, and from its start. */
    Run extending(Run earlier) {
        return new Run(
                earlier.id,
                command,
                earlier.startedAt,
                finishedAt,
                exitStatus,
                rowsArchived,
                versionsWritten,
                head,
                retentionMinutes,
                sourceTime,
                afterLoadPending,
                summary);
    }

    /** Whether it ended and wrote nothing. */
    boolean wasIdle() {
        return exitStatus != null && rowsArchived == 0 && versionsWritten == 0;
    }

    public boolean isLoad() {
        return command.startsWith(LOAD);
    }

    /** The messages of its failures. */
    public List<String> errors() {
        if (summary == null) {
            return List.of();
        }
        try {
            return new ObjectMapper()
                    .readTree(summary)
                    .path("errors")
                    .valueStream()
                    .map(JsonNode::asText)
                    .toList();
        } catch (JsonProcessingException edited) {
            return List.of("The summary of run " + id + " in hindsight_runs is not JSON.");
        }
    }

    private void encode(StoredRow row) {
        row.set("run_id", id)
                .set("command", command)
                .set("started_at", startedAt)
                .set("finished_at", finishedAt)
                .set("exit_status", exitStatus)
                .set("rows_archived", rowsArchived)
                .set("versions_written", versionsWritten)
                .set("head", head)
                .set("retention_minutes", retentionMinutes)
                .set("source_time", sourceTime)
                .set("after_load_pending", afterLoadPending)
                .set("summary", summary);
    }

    private static Run decode(StoredRow row) {
        return new Run(
                row.bigint("run_id"),
                row.text("command"),
                row.utcTime("started_at"),
                row.orNull("finished_at", row::utcTime),
                row.orNull("exit_status", row::integer),
                row.bigint("rows_archived"),
                row.bigint("versions_written"),
                row.orNull("head", row::text),
                row.orNull("retention_minutes", row::bigint),
                row.orNull("source_time", row::utcTime),
                row.flag("after_load_pending"),
                row.orNull("summary", row::text));
    }
}
