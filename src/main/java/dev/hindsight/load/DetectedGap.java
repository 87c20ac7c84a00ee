package dev.hindsight.load;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import org.jspecify.annotations.Nullable;

/**
 * A break between the archive's history and the source's, which no repair has recorded as a {@link Gap} yet.
 *
 * @param description a sentence for messages
 * @param skippedFrom after a restore, the start of the retained changes that are not read, because some of them are
 *     archived already; null if none is skipped
 */
record DetectedGap(Gap.Cause cause, String description, @Nullable Lsn skippedFrom) {
    DetectedGap(Gap.Cause cause, String description) {
        this(cause, description, null);
    }

    static DetectedGap restore(String evidence) {
        return new DetectedGap(
                Gap.Cause.RESTORED,
                "the source was restored, so its history has left the archive's: " + evidence + ".");
    }

    DetectedGap skippingFrom(Lsn lsn) {
        return new DetectedGap(cause, description, lsn);
    }

    Failure failure(ArchivedTable table) {
        String remedy = cause == Gap.Cause.RESTORED
                ? " If the restore is meant to stay, run load --repair. It keeps the abandoned history, records the restore"
                : " Run load --repair. It keeps all earlier history, records the gap";
        return Failure.historyAtRisk(table.name() + ": " + description + " Nothing more was archived for this table."
                + remedy + " and appends the differences from a snapshot of the table.");
    }
}
