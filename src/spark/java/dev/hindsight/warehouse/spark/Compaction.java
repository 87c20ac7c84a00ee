package dev.hindsight.warehouse.spark;

import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.actions.BinPackRewriteFilePlanner;
import org.apache.iceberg.actions.SizeBasedFileRewritePlanner;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.iceberg.util.PropertyUtil;

/** Rewrites data files on the executors, so that frequent loads leave neither countless files nor mostly dead ones. */
final class Compaction {
    static final int SMALL_FILES = 32;
    private static final long DEAD_ROWS = 10_000;

    /** Iceberg's planner also takes each file of which 30% is deleted. */
    private static final Map<String, String> ROUTINE = Map.of(
            SizeBasedFileRewritePlanner.MIN_FILE_SIZE_BYTES, Integer.toString(Layout.FILE_SIZE / 32),
            SizeBasedFileRewritePlanner.MIN_INPUT_FILES, Integer.toString(SMALL_FILES));

    private static final Map<String, String> EVERY_DEAD_ROW = Map.of(
            SizeBasedFileRewritePlanner.MIN_FILE_SIZE_BYTES, "0", BinPackRewriteFilePlanner.DELETE_FILE_THRESHOLD, "1");

    private final BufferedTable buffered;
    private final Queries queries;

    Compaction(BufferedTable buffered, Queries queries) {
        this.buffered = buffered;
        this.queries = queries;
    }

    /** Finds out without starting Spark. */
    boolean isDue() {
        if (total(SnapshotSummary.TOTAL_DATA_FILES_PROP) < SMALL_FILES
                && total(SnapshotSummary.TOTAL_POS_DELETES_PROP) < DEAD_ROWS) {
            return false;
        }
        BinPackRewriteFilePlanner planner = new BinPackRewriteFilePlanner(buffered.table());
        planner.init(ROUTINE);
        return planner.plan().totalGroupCount() > 0;
    }

    void run() {
        rewrite(ROUTINE);
    }

    /** Leaves no row that is only marked as deleted. */
    void dropDeadRows() {
        if (total(SnapshotSummary.TOTAL_DELETE_FILES_PROP) > 0) {
            rewrite(EVERY_DEAD_ROW);
        }
    }

    private void rewrite(Map<String, String> options) {
        queries.tune(buffered.storedRows());
        SparkActions.get(queries.session())
                .rewriteDataFiles(buffered.table())
                .options(options)
                .execute();
    }

    private long total(String name) {
        Snapshot snapshot = buffered.table().currentSnapshot();
        return snapshot == null ? 0 : PropertyUtil.propertyAsLong(snapshot.summary(), name, 0);
    }
}
