package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Warehouse;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Seals rows and writes them to their archive table. */
final class SealedWriter implements Consumer<ArchiveRow>, AutoCloseable {
    private final @Nullable Warehouse warehouse;
    private final ArchiveLayout layout;
    private final ChainFeeder seals;
    private final @Nullable RowScreen screen;
    private @Nullable RowWriter writer;
    private @Nullable ArchiveRow last;
    private @Nullable Object[] stamped = {};

    /** With no warehouse, the rows go nowhere. */
    SealedWriter(@Nullable Warehouse warehouse, ArchivedTable table, Chain chain, @Nullable RowScreen screen) {
        this.warehouse = warehouse;
        this.screen = screen;
        layout = table.layout();
        seals = new ChainFeeder(layout, chain);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void accept(ArchiveRow row) {
        if (last == null || last.stamp() != row.stamp()) {
            stamped = layout.stamped(row.stamp());
        }
        last = row;
        @Nullable Object[] stored = layout.stored(row, stamped);
        int checksum = seals.add(row, stored);
        if (screen != null) {
            screen.add(row, checksum);
        }
        if (warehouse != null) {
            if (writer == null) {
                writer = warehouse.append(layout.definition());
            }
            writer.write(stored);
        }
    }

    /** Returns the last row. */
    Optional<ArchiveRow> finish() {
        if (writer != null) {
            writer.finish();
        }
        seals.finish();
        return Optional.ofNullable(last);
    }

    @Override
    public void close() {
        seals.close();
        if (writer != null) {
            writer.close();
        }
    }
}
