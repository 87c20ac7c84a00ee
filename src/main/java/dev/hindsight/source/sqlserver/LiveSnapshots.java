package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.CaptureWatch;
import dev.hindsight.source.KeyRange;
import dev.hindsight.source.SnapshotSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A live server's tables.
 *
 * @param moveOn has the feed read its end and the catalog again
 */
record LiveSnapshots(Queries queries, DatabaseProbe probe, Reporter reporter, Duration captureTimeout, Runnable moveOn)
        implements SnapshotSource {
    @Override
    public boolean has(CaptureInstance instance) {
        return true;
    }

    @Override
    public boolean scansAheadOfCapture() {
        return true;
    }

    @Override
    public Lsn mayMissChangesFrom(CaptureInstance instance, Lsn at) {
        return at;
    }

    @Override
    public void scan(
            CaptureInstance instance, TableShape shape, Set<String> dropped, Consumer<@Nullable Object[]> rows) {
        scanOf(instance, shape, dropped).whole(rows);
    }

    @Override
    public Optional<KeyRange.End> scan(
            CaptureInstance instance,
            TableShape shape,
            Set<String> dropped,
            KeyRange range,
            Consumer<@Nullable Object[]> rows) {
        TableScan scan = scanOf(instance, shape, dropped);
        List<SourceColumn> key = range.key().stream()
                .map(name -> shape.column(name).orElseThrow())
                .toList();
        Optional<KeyOrder> order = key.isEmpty()
                ? Optional.empty()
                : KeyOrder.find(queries, Catalog.tableId(instance), key, scan.isVersioned());
        if (order.isPresent()) {
            return scan.range(
                    order.get(), key.stream().map(shape.columns()::indexOf).toList(), range, rows);
        }
        long[] scanned = {0};
        scan.whole(row -> {
            if (scanned[0]++ == range.mostRows()) {
                reporter.note(
                        instance.table() + " has no index by which to read it in ranges, so its snapshot is one scan"
                                + " and one commit. docs/gaps.md says which indexes will do.");
            }
            rows.accept(row);
        });
        return Optional.empty();
    }

    private TableScan scanOf(CaptureInstance instance, TableShape shape, Set<String> dropped) {
        return new TableScan(
                queries,
                probe.allowsSnapshotIsolation(),
                instance.table(),
                shape,
                new Catalog(queries).tableColumns(List.of(instance)).getOrDefault(instance.name(), List.of()),
                dropped);
    }

    @Override
    public CaptureWatch watchCapture() {
        return new CaptureWait(queries, moveOn);
    }

    @Override
    public void awaitCapture() {
        new CaptureWait(queries, moveOn).await(reporter, captureTimeout);
    }
}
