package dev.hindsight.standin.tds;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** A growing little-endian buffer. */
final class Bytes {
    private byte[] data = new byte[256];
    private int size;

    Bytes u8(int value) {
        return number(value, 1);
    }

    Bytes u16(int value) {
        return number(value, 2);
    }

    Bytes number(long value, int width) {
        reserve(width);
        for (int i = 0; i < width; i++) {
            data[size++] = (byte) (value >> 8 * i);
        }
        return this;
    }

    Bytes raw(byte[] bytes) {
        reserve(bytes.length);
        System.arraycopy(bytes, 0, data, size, bytes.length);
        size += bytes.length;
        return this;
    }

    /** Code unit by code unit, as the server stores it: a lone surrogate survives. */
    Bytes utf16(String text) {
        for (int i = 0; i < text.length(); i++) {
            u16(text.charAt(i));
        }
        return this;
    }

    /** Text after a one-byte count of its characters. */
    Bytes shortText(String text) {
        return u8(text.length()).utf16(text);
    }

    /** A token whose body follows its two-byte length. */
    Bytes token(int type, Bytes body) {
        return u8(type).u16(body.size).raw(body.toArray());
    }

    int size() {
        return size;
    }

    byte[] toArray() {
        return Arrays.copyOf(data, size);
    }

    void drainTo(OutputStream out) throws IOException {
        out.write(data, 0, size);
        size = 0;
    }

    private void reserve(int more) {
        if (size + more > data.length) {
            data = Arrays.copyOf(data, Math.max(data.length * 2, size + more));
        }
    }
}
