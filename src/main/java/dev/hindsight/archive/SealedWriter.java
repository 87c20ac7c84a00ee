package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.RowsBehind;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Seals rows and writes them to their archive table. */
final class SealedWriter implements Consumer<ArchiveRow>, AutoCloseable {
    private final @Nullable Warehouse warehouse;
    private final ArchiveLayout layout;
    private final RowDigests digests;
    private final Chain chain;
    private final @Nullable RowScreen screen;
    private final RowsBehind<ArchiveRow> behind = new RowsBehind<>(this::seal);
    private @Nullable RowWriter writer;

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
        if (writer == null && warehouse != null) {
            writer = warehouse.append(layout.definition());
        }
        behind.add(row, RowWriter.sizeOf(row.image().values()));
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
        List<ArchiveRow> last = behind.finish();
        if (writer != null) {
            writer.finish();
        }
        return last.isEmpty() ? Optional.empty() : Optional.of(last.get(last.size() - 1));
    }

    /** The engine's writer is closed only once the thread has left it. */
    @Override
    public void close() {
        behind.close();
        if (writer != null) {
            writer.close();
        }
    }
}
