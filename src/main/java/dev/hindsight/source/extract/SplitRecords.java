package dev.hindsight.source.extract;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVException;
import org.jspecify.annotations.Nullable;

/**
 * The same records as {@link ParsedRecords} gives, for the usual file: UTF-8, with a separator of one byte. It works
 * on the bytes, and makes no new string for a field that repeats the one above it, as most of an after image does.
 */
final class SplitRecords implements Records {
    static final int USUAL_BUFFER = 1 << 16;

    private static final int MOST_READ_AHEAD = 1 << 22;

    /** The record runs past the bytes at hand. */
    private static final int UNFINISHED = -1;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EVERY_BYTE = 0x0101010101010101L;

    private final InputStream in;
    private final byte separator;
    private final boolean quoting;
    private final String nullText;
    private byte[] buffer;
    private int position;
    private int limit;
    private boolean ended;

    private int linesToSkip;
    private long line;
    private long nextLine = 1;
    private int breaksInFields;

    /** The fields of the last record, and where each lies in the buffer; an end of -1 stands for nowhere. */
    private @Nullable String[] fields = new String[0];

    private int[] starts = new int[0];
    private int[] ends = new int[0];

    SplitRecords(InputStream in, Header header, String nullText, int bufferBytes) {
        this.in = in;
        this.nullText = nullText;
        separator = (byte) header.separator().charAt(0);
        quoting = !header.sqlcmd();
        linesToSkip = header.lines();
        buffer = new byte[bufferBytes];
    }

    static boolean reads(Header header) {
        return header.encoding().equals(StandardCharsets.UTF_8)
                && header.separator().getBytes(StandardCharsets.UTF_8).length == 1;
    }

    @Override
    public @Nullable String @Nullable [] next() throws IOException {
        while (!ended || position < limit) {
            line = nextLine;
            breaksInFields = 0;
            int start = position;
            boolean skipping = linesToSkip > 0;
            int count = skipping ? skipLine() : split();
            if (count == UNFINISHED) {
                fill();
                continue;
            }
            refuseIfTooLong(start, position);
            nextLine += 1 + breaksInFields;
            if (!skipping) {
                return Arrays.copyOf(fields, count);
            }
            linesToSkip--;
        }
        return null;
    }

    private void resize(int count) {
        int known = fields.length;
        fields = Arrays.copyOf(fields, count);
        starts = Arrays.copyOf(starts, count);
        ends = Arrays.copyOf(ends, count);
        Arrays.fill(ends, known, count, -1);
    }

    private int skipLine() {
        int at = position;
        while (at < limit && buffer[at] != '\n' && buffer[at] != '\r') {
            at++;
        }
        return passLineEnd(at) ? 0 : UNFINISHED;
    }

    /** Reads one record into {@link #fields} and counts them. */
    private int split() throws IOException {
        int at = position;
        for (int count = 0; ; count++) {
            if (count == fields.length) {
                if (count >= BoundedRows.MOST_SEPARATORS) {
                    throw new BoundedRows.TooLong();
                }
                resize(2 * count + 1);
            }
            at = quoting && at < limit && buffer[at] == '"' ? quoted(at, count) : bare(at, count);
            if (at == UNFINISHED) {
                return UNFINISHED;
            }
            if (at == limit || buffer[at] != separator) {
                return passLineEnd(at) ? count + 1 : UNFINISHED;
            }
            at++;
        }
    }

    private boolean passLineEnd(int at) {
        // A carriage return at the buffer's end may be half of a line break.
        if (at + 1 >= limit && !ended) {
            return false;
        }
        position = Math.min(limit, at + 1 < limit && buffer[at] == '\r' && buffer[at + 1] == '\n' ? at + 2 : at + 1);
        return true;
    }

    private int fieldEnd(int from) {
        int at = from;
        for (; at + Long.BYTES <= limit; at += Long.BYTES) {
            long word = wordAt(at);
            long found = firstOf(separator, word) | firstOf('\n', word) | firstOf('\r', word);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        for (; at < limit; at++) {
            if (buffer[at] == separator || buffer[at] == '\n' || buffer[at] == '\r') {
                return at;
            }
        }
        return ended ? limit : UNFINISHED;
    }

    private long wordAt(int at) {
        return (long) WORDS.get(buffer, at);
    }

    /** Searches eight bytes at once: the result's lowest set bit lies in the first byte that matches. */
    private static long firstOf(int unit, long word) {
        long differences = word ^ (unit * EVERY_BYTE);
        return (differences - EVERY_BYTE) & ~differences & (EVERY_BYTE << 7);
    }

    private int bare(int start, int index) throws IOException {
        int end = fieldEnd(start);
        if (end != UNFINISHED && !repeats(start, end, index)) {
            String text = decode(start, end);
            fields[index] = text.equals(nullText) ? null : text;
        }
        return end;
    }

    private int quoted(int start, int index) throws IOException {
        int close = start + 1;
        boolean doubled = false;
        while (close < limit && (buffer[close] != '"' || (close + 1 < limit && buffer[close + 1] == '"'))) {
            byte unit = buffer[close];
            breaksInFields += unit == '\r' || (unit == '\n' && buffer[close - 1] != '\r') ? 1 : 0;
            doubled |= unit == '"';
            close += unit == '"' ? 2 : 1;
        }
        int end = fieldEnd(close + 1);
        if (end == UNFINISHED) {
            return UNFINISHED;
        }
        if (close == limit || (end > close + 1 && !decode(close + 1, end).isBlank())) {
            refuseIfTooLong(position, close);
            throw new CSVException("the quotes of a field do not match");
        }
        if (!repeats(start, end, index)) {
            String text = decode(start + 1, close);
            fields[index] = doubled ? text.replace("\"\"", "\"") : text;
        }
        return end;
    }

    private boolean repeats(int start, int end, int index) {
        boolean same = ends[index] - starts[index] == end - start && sameBytes(starts[index], start, end - start);
        starts[index] = start;
        ends[index] = end;
        return same;
    }

    private boolean sameBytes(int earlier, int later, int length) {
        if (length > 0 && length <= Long.BYTES && later + Long.BYTES <= limit) {
            return (wordAt(earlier) ^ wordAt(later)) << (Long.SIZE - Byte.SIZE * length) == 0;
        }
        return Arrays.equals(buffer, earlier, earlier + length, buffer, later, later + length);
    }

    private String decode(int start, int end) throws IOException {
        String text = new String(buffer, start, end - start, StandardCharsets.UTF_8);
        // The constructor hides bad bytes behind this character, and a decoder refuses them.
        return text.indexOf('\uFFFD') < 0
                ? text
                : StandardCharsets.UTF_8
                        .newDecoder()
                        .decode(ByteBuffer.wrap(buffer, start, end - start))
                        .toString();
    }

    /** Moves the unfinished record to the front, and reads on. */
    private void fill() throws IOException {
        int kept = limit - position;
        refuseIfTooLong(position, limit);
        byte[] target = buffer.length - kept < Math.min(kept, MOST_READ_AHEAD)
                ? new byte[kept + Math.min(kept + 2, MOST_READ_AHEAD)]
                : buffer;
        System.arraycopy(buffer, position, target, 0, kept);
        buffer = target;
        position = 0;
        limit = kept + in.readNBytes(buffer, kept, buffer.length - kept);
        ended = limit < buffer.length;
        Arrays.fill(ends, -1);
    }

    private void refuseIfTooLong(int from, int to) throws BoundedRows.TooLong {
        if (to - from > BoundedRows.MOST_READ
                && IntStream.range(from, to)
                                .filter(i -> (buffer[i] & 0xC0) != 0x80)
                                .count()
                        > BoundedRows.MOST_READ) {
            throw new BoundedRows.TooLong();
        }
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
