package dev.hindsight.archive.seal;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.encoding.ValueEncoder;
import java.security.MessageDigest;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Works out rows' digests. For one thread. */
public final class RowDigests {
    private final ArchiveLayout layout;
    private final ValueEncoder encoder = new ValueEncoder();
    private final MessageDigest sha = Seal.sha256();
    private final CRC32C checksum = new CRC32C();
    private int valuesStart;

    public RowDigests(ArchiveLayout layout) {
        this.layout = layout;
    }

    /** The digest of a row, given with its form in the table. */
    public byte[] of(ArchiveRow row, @Nullable Object[] stored) {
        valuesStart = layout.encode(row, stored, encoder.reset());
        sha.update(encoder.array(), 0, encoder.length());
        return sha.digest();
    }

    /** A checksum of the source's values in the last row. */
    public int valuesChecksum() {
        checksum.reset();
        checksum.update(encoder.array(), valuesStart, encoder.length() - valuesStart);
        return (int) checksum.getValue();
    }
}
