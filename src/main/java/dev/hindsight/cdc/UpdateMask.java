package dev.hindsight.cdc;

import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The columns that a change touched: one big-endian number whose lowest bit is ordinal 1. */
public final class UpdateMask {
    private final byte[] bytes;

    private UpdateMask(byte[] bytes) {
        this.bytes = bytes;
    }

    public static UpdateMask of(byte[] bytes) {
        return new UpdateMask(bytes.clone());
    }

    public static UpdateMask ofOrdinals(Collection<Integer> ordinals, int columnCount) {
        byte[] bytes = new byte[(columnCount + 7) / 8];
        for (int ordinal : ordinals) {
            bytes[bytes.length - 1 - (ordinal - 1) / 8] |= (byte) (1 << (ordinal - 1) % 8);
        }
        return new UpdateMask(bytes);
    }

    public boolean has(int ordinal) {
        int index = bytes.length - 1 - (ordinal - 1) / 8;
        return index >= 0 && (bytes[index] >> (ordinal - 1) % 8 & 1) == 1;
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof UpdateMask mask && Arrays.equals(bytes, mask.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
    }
}
