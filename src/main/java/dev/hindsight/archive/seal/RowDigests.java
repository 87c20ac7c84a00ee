package dev.hindsight.archive.seal;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.encoding.ValueEncoder;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Works out rows' digests. For one thread. */
public final class RowDigests {
    private final ArchiveLayout layout;
    private final ValueEncoder encoder = new ValueEncoder();
    private final MessageDigest sha = Seal.sha256();

    public RowDigests(ArchiveLayout layout) {
        this.layout = layout;
    }

    /** The digest of a row, given with its form in the table. */
    public byte[] of(ArchiveRow row, @Nullable Object[] stored) {
        layout.encode(row, stored, encoder.reset());
        sha.update(encoder.array(), 0, encoder.length());
        return sha.digest();
    }
}
