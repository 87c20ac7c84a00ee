package dev.hindsight.archive.seal;

import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One link of a table's chain. The hashing here is part of the format, which docs/format.md defines.
 *
 * @param firstItem with {@code lastItem}, the archive rows or key map entries covered, or the number of the one record
 */
@SuppressWarnings("ArrayRecordComponent")
public record Seal(int tableId, long number, Kind kind, long firstItem, long lastItem, byte[] digest, byte[] chain) {
    public static final RecordTable<Seal> TABLE = new RecordTable<>(FixedTables.SEALS, Seal::encode, Seal::decode);

    /** What a seal covers. For rows, the digest is the SHA-256 of their digests in order. */
    public enum Kind {
        ROWS("rows"),
        /** The table's name, key and columns. They may change, so only the latest such seal still has its records. */
        TABLE("table"),
        SHAPE("shape"),
        DDL("ddl"),
        GAP("gap"),
        ERASURE("erasure"),
        ERASED_KEY("erased_key"),
        ADOPTION("adoption"),
        /** A block of the key map's entries. */
        KEYS("keys");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        /** As it is stored. A link covers it in upper case. */
        public String label() {
            return label;
        }
    }

    /** The chain before the first seal. */
    public static byte[] origin() {
        return new byte[32];
    }

    /** The seal that follows a chain. */
    public static Seal after(byte[] chain, int tableId, long number, Kind kind, long first, long last, byte[] digest) {
        byte[] link =
                digestOf(chain, (long) tableId, number, kind.label().toUpperCase(Locale.ROOT), first, last, digest);
        return new Seal(tableId, number, kind, first, last, digest, link);
    }

    /** What a {@link Kind#TABLE} seal covers: the table's row, then those of its columns in their order. */
    public static byte[] digestOfTable(StoredRow registration, List<StoredRow> columns) {
        return digestOf(Stream.concat(Stream.of(registration), columns.stream())
                .flatMap(row -> Arrays.stream(row.values()))
                .toArray());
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

    /** The link of a table's chain after so many seals. */
    public static Optional<byte[]> linkAt(Warehouse warehouse, int tableId, long seals) {
        Condition last = DSL.field(DSL.name("table_id"), Long.class)
                .eq(DSL.inline((long) tableId))
                .and(DSL.field(DSL.name("seal_number"), Long.class).eq(DSL.inline(seals)));
        return TABLE.read(warehouse, last).stream().map(Seal::chain).findFirst();
    }

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("seal_number", number)
                .set("kind", kind.label())
                .set("first_item", firstItem)
                .set("last_item", lastItem)
                .set("digest", digest)
                .set("chain", chain);
    }

    private static Seal decode(StoredRow row) {
        return new Seal(
                row.integer("table_id"),
                row.bigint("seal_number"),
                row.oneOf("kind", Kind.values(), Kind::label),
                row.bigint("first_item"),
                row.bigint("last_item"),
                row.bytes("digest"),
                row.bytes("chain"));
    }
}
