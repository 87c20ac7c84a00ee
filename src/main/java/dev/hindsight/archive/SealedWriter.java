package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Warehouse;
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
    private @Nullable RowWriter writer;
    private @Nullable ArchiveRow last;

    /** With no warehouse, the rows go nowhere. */
    SealedWriter(@Nullable Warehouse warehouse, ArchivedTable table, Chain chain, @Nullable RowScreen screen) {
        this.screen = screen;
        this.warehouse = warehouse;
        this.chain = chain;
        layout = table.layout();
        digests = new RowDigests(layout);
    }

    @Override
    public void accept(ArchiveRow row) {
        @Nullable Object[] stored = layout.stored(row);
        chain.addRow(row.number(), digests.of(row, stored));
        if (screen != null) {
            screen.add(row, digests.valuesChecksum());
        }
        last = row;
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
        return Optional.ofNullable(last);
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
    }
}
