package dev.hindsight.archive.seal;

import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/**
 * One link of a table's chain. The hashing here is part of the warehouse format.
 *
 * @param firstItem with {@code lastItem}, the archive rows covered, or the number of the one record
 */
@SuppressWarnings("ArrayRecordComponent")
public record Seal(int tableId, long number, Kind kind, long firstItem, long lastItem, byte[] digest, byte[] chain) {
    public static final RecordTable<Seal> TABLE = new RecordTable<>(FixedTables.SEALS, Seal.class);

    /** What a seal covers. For rows, the digest is the SHA-256 of their digests in order. */
    public enum Kind {
        ROWS,
        /** The table's name, key and columns. They may change, so only the latest such seal still has its records. */
        TABLE,
        SHAPE,
        DDL,
        GAP,
        ERASURE
    }

    /** The chain before the first seal. */
    public static byte[] origin() {
        return new byte[32];
    }

    /** The seal that follows a chain. */
    public static Seal after(byte[] chain, int tableId, long number, Kind kind, long first, long last, byte[] digest) {
        byte[] link = digestOf(chain, (long) tableId, number, kind.name(), first, last, digest);
        return new Seal(tableId, number, kind, first, last, digest, link);
    }

    /** The SHA-256 of values in their canonical encoding. */
    public static byte[] digestOf(@Nullable Object... values) {
        ValueEncoder encoder = new ValueEncoder();
        for (Object value : values) {
            encoder.write(value);
        }
        MessageDigest sha = sha256();
        sha.update(encoder.array(), 0, encoder.length());
        return sha.digest();
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
