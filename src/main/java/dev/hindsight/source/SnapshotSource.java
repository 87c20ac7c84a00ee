package dev.hindsight.source;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableShape;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of the source tables themselves, as opposed to their changes. */
public interface SnapshotSource {
    /** Whether {@link #scan} has rows to give: always on a server, and in an export that has the table's file. */
    boolean has(CaptureInstance instance);

    /**
     * Whether a scan reads the table as it is at that moment. It may then show changes that capture has not reached, so
     * it can be used only after {@link #awaitCapture}.
     */
    boolean scansAheadOfCapture();

    /** Of the changes below {@code at}, the LSN of the first that a scan may not show; {@code at} if it shows them all. */
    Lsn mayMissChangesFrom(CaptureInstance instance, Lsn at);

    /** The LSN of the last change that a scan may show, given the feed's end. */
    default Lsn mayShowChangesUpTo(Lsn end) {
        return end;
    }

    /**
     * Streams the source table's rows, without a table lock, one value per column of the shape. Computed columns,
     * columns that the table no longer has, and those named in {@code dropped} are null.
     */
    void scan(CaptureInstance instance, TableShape shape, Set<String> dropped, Consumer<@Nullable Object[]> rows);

    /**
     * As the other {@code scan}, for one range. A source that cannot keep to it gives more: the whole table, or a range from
     * the table's beginning.
     *
     * @return empty if no rows are left
     */
    default Optional<KeyRange.End> scan(
            CaptureInstance instance,
            TableShape shape,
            Set<String> dropped,
            KeyRange range,
            Consumer<@Nullable Object[]> rows) {
        scan(instance, shape, dropped, rows);
        return Optional.empty();
    }

    /** One without marks. It is only for a source that {@link #scansAheadOfCapture}. */
    default CaptureWatch watchCapture() {
        throw new IllegalStateException("These scans need no wait");
    }

    /**
     * Waits until capture has passed every scan made so far, and then moves {@link Feed#end} and the catalog on. Fails
     * at the timeout. An export has nothing to wait for.
     */
    void awaitCapture();
}
