package dev.hindsight.archive.seal;

import dev.hindsight.archive.layout.ArchiveLayout;
import java.security.SecureRandom;
import java.util.Arrays;

/** Random salts, drawn in bulk. */
public final class Salts {
    private final SecureRandom random = new SecureRandom();
    private final byte[] pool = new byte[256 * ArchiveLayout.SALT_BYTES];
    private int used = pool.length;

    public byte[] next() {
        if (used == pool.length) {
            random.nextBytes(pool);
            used = 0;
        }
        used += ArchiveLayout.SALT_BYTES;
        return Arrays.copyOfRange(pool, used - ArchiveLayout.SALT_BYTES, used);
    }
}
