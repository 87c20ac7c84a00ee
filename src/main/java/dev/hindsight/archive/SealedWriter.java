package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WriteQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Seals rows and writes them to their archive table. A long run of them is taken on a thread of its own, behind the reader. */
final class SealedWriter implements Consumer<ArchiveRow>, AutoCloseable {
    private static final int BATCH_BYTES = 128 << 10;

    /** Few, since the collector copies every row that waits. */
    private static final int BATCHES_AHEAD = 8;

    private final @Nullable Warehouse warehouse;
    private final ArchiveLayout layout;
    private final RowDigests digests;
    private final Chain chain;
    private final @Nullable RowScreen screen;
    private final WriteQueue queue = new WriteQueue((long) BATCHES_AHEAD * BATCH_BYTES);
    private @Nullable Batch batch;
    private @Nullable RowWriter writer;

    /** All that changes with each row is in here, since two cores that write to one object slow each other down. */
    private static final class Batch {
        private final List<ArchiveRow> rows = new ArrayList<>();
        private long bytes;
    }

    /** With no warehouse, the rows go nowhere. */
    SealedWriter(@Nullable Warehouse warehouse, ArchivedTable table, Chain chain, @Nullable RowScreen screen) {
        this.warehouse = warehouse;
        this.chain = chain;
        this.screen = screen;
        layout = table.layout();
        digests = new RowDigests(layout);
    }

    @Override
    public void accept(ArchiveRow row) {
        if (batch == null) {
            writer = warehouse == null ? null : warehouse.append(layout.definition());
            batch = new Batch();
        } else if (batch.bytes >= BATCH_BYTES) {
            List<ArchiveRow> full = batch.rows;
            queue.add(() -> seal(full), batch.bytes);
            batch = new Batch();
        }
        batch.rows.add(row);
        batch.bytes += RowWriter.sizeOf(row.image().values());
    }

    @SuppressWarnings("ReferenceEquality")
    private void seal(List<ArchiveRow> rows) {
        Stamp stamp = null;
        @Nullable Object[] stamped = {};
        for (ArchiveRow row : rows) {
            if (row.stamp() != stamp) {
                stamp = row.stamp();
                stamped = layout.stamped(stamp);
            }
            @Nullable Object[] stored = layout.stored(row, stamped);
            chain.addRow(row.number(), digests.of(row, stored));
            if (screen != null) {
                screen.add(row, digests.valuesChecksum());
            }
            if (writer != null) {
                writer.write(stored);
            }
        }
    }

    /** Returns the last row. */
    Optional<ArchiveRow> finish() {
        if (batch == null) {
            return Optional.empty();
        }
        queue.drain();
        seal(batch.rows);
        if (writer != null) {
            writer.finish();
        }
        return Optional.of(batch.rows.get(batch.rows.size() - 1));
    }

    /** The engine's writer is closed only once the thread has left it. */
    @Override
    public void close() {
        queue.close();
        if (writer != null) {
            writer.close();
        }
    }
}
