package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;

/** Random salts, drawn in bulk. */
final class Salts {
    private static final SecureRandom RANDOM = drbg();

    private final byte[] pool = new byte[256 * ArchiveLayout.SALT_BYTES];
    private int used = pool.length;

    /** The default asks the system for every byte and then mixes in SHA-1, which takes as long as the seal itself. */
    private static SecureRandom drbg() {
        try {
            return SecureRandom.getInstance("DRBG");
        } catch (NoSuchAlgorithmException notProvided) {
            return new SecureRandom();
        }
    }

    byte[] next() {
        if (used == pool.length) {
            RANDOM.nextBytes(pool);
            used = 0;
        }
        used += ArchiveLayout.SALT_BYTES;
        return Arrays.copyOfRange(pool, used - ArchiveLayout.SALT_BYTES, used);
    }
}
