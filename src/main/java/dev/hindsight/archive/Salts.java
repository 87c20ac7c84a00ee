package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import java.security.SecureRandom;
import java.util.Arrays;

/** Random salts, drawn in bulk. */
final class Salts {
    private final SecureRandom random = new SecureRandom();
    private final byte[] pool = new byte[256 * ArchiveLayout.SALT_BYTES];
    private int used = pool.length;

    byte[] next() {
        if (used == pool.length) {
            random.nextBytes(pool);
            used = 0;
        }
        used += ArchiveLayout.SALT_BYTES;
        return Arrays.copyOfRange(pool, used - ArchiveLayout.SALT_BYTES, used);
    }
}
