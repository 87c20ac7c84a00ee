package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.encoding.ValueEncoder;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Shows a {@link RowScreen} the rows that a restore writes, which spares their first derivation the same queries as a load's. */
final class RestoredRows implements Consumer<@Nullable Object[]> {
    private final ArchiveLayout layout;
    private final RowScreen screen;
    private final ValueEncoder encoder = new ValueEncoder();
    private final CRC32C checksum = new CRC32C();

    RestoredRows(ArchiveLayout layout, RowScreen screen) {
        this.layout = layout;
        this.screen = screen;
    }

    @Override
    public void accept(@Nullable Object[] stored) {
        ArchiveRow row;
        try {
            row = layout.read(stored);
        } catch (RuntimeException malformed) {
            // The screen does not vouch for a table of which it has missed a row, and the seals will show the damage.
            return;
        }
        encoder.reset();
        for (Object value : row.image().values()) {
            encoder.write(value);
        }
        checksum.reset();
        checksum.update(encoder.array(), 0, encoder.length());
        screen.add(row, (int) checksum.getValue());
    }
}
