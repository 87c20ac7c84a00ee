package dev.hindsight.load;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import org.jspecify.annotations.Nullable;

/**
 * The next stretch of a table's changes, and the capture instance to read it from.
 *
 * @param loss what lies between the position and this stretch, if anything is missing there
 */
record Course(CaptureInstance instance, Lsn from, Lsn upTo, @Nullable Loss loss) {
    /**
     * Why the archive's history does not run on into the source's.
     *
     * @param what a sentence
     * @param unseenSince where the retained changes start, if the course passes over them
     */
    record Loss(Gap.Cause cause, String what, @Nullable Lsn unseenSince) {
        Loss(Gap.Cause cause, String what) {
            this(cause, what, null);
        }

        Failure failure(ArchivedTable table) {
            String remedy = cause == Gap.Cause.RESTORED
                    ? " If the restore is meant to stay, run load --repair. It keeps the abandoned history, records the restore"
                    : " Run load --repair. It keeps all earlier history, records the gap";
            return Failure.historyAtRisk(table.name() + ": " + what + " Nothing more was archived for this table."
                    + remedy + " and appends the differences from a snapshot of the table.");
        }
    }
}
