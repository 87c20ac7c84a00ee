package dev.hindsight.source.extract;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits CSV into records of fields, as RFC 4180 says, with any line ending and a separator of any length. A quote
 * counts only at the start of a field, and white space after the closing quote is dropped. The null text is null unless
 * it is quoted.
 *
 * <p>It works on UTF-8 bytes, and makes no new string for a field that repeats the one above it, as most of an after
 * image does. docs/speed.md compares it with libraries.
 */
final class CsvParser implements Closeable {
    /** Rows this long still load in the default heap. Without a limit, a quote that is never closed would fill it. */
    static final int MOST_CHARACTERS = 10_000_000;

    static final int USUAL_BUFFER = 1 << 16;

    /** With room for separators and quotes. */
    private static final int MOST_READ = MOST_CHARACTERS + 100_000;

    /** Every field may become an object, so they have a limit of their own. */
    private static final int MOST_FIELDS = 2_000_000;

    private static final int MOST_READ_AHEAD = 1 << 22;

    /** The record runs past the bytes at hand. */
    private static final int UNFINISHED = -1;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EVERY_BYTE = 0x0101010101010101L;

    private final InputStream in;
    private final byte[] separator;
    private final Quotes quotes;
    private final @Nullable String nullText;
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

    private enum Quotes {
        /** They are ordinary characters. */
        NONE,
        STRICT,
        /** One may be left open, and text after a closing one joins the field. */
        LENIENT
    }

    /** The record is past a limit. */
    static final class TooLong extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** A field starts with a quote and does not end with one. */
    static final class UnmatchedQuote extends IOException {
        private static final long serialVersionUID = 1;
    }

    private CsvParser(InputStream utf8, String separator, Quotes quotes, @Nullable String nullText, int bufferBytes) {
        in = utf8;
        this.separator = separator.getBytes(StandardCharsets.UTF_8);
        this.quotes = quotes;
        this.nullText = nullText;
        buffer = new byte[bufferBytes];
    }

    /** Reads the records below a file's header. */
    static CsvParser below(Header header, InputStream file, String nullText, int bufferBytes) throws IOException {
        InputStream utf8 = header.encoding().equals(StandardCharsets.UTF_8)
                ? file
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(file, header.encoding().newDecoder()))
                        .setCharsetEncoder(StandardCharsets.UTF_8.newEncoder())
                        .get();
        CsvParser parser = new CsvParser(
                utf8, header.separator(), header.sqlcmd() ? Quotes.NONE : Quotes.STRICT, nullText, bufferBytes);
        parser.linesToSkip = header.lines();
        return parser;
    }

    /** The fields of a line that may not be CSV at all, such as a title above the header. No quote is refused. */
    static List<String> splitLine(String line, String separator) {
        byte[] bytes = line.getBytes(StandardCharsets.UTF_8);
        try (CsvParser parser =
                new CsvParser(new ByteArrayInputStream(bytes), separator, Quotes.LENIENT, null, bytes.length + 1)) {
            @Nullable String[] fields = line.isEmpty() ? null : parser.next();
            return fields == null
                    ? List.of()
                    : Arrays.stream(fields).map(Objects::requireNonNull).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null at the end. The caller may change the array. */
    @Nullable
    String @Nullable [] next() throws IOException {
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
                if (count >= MOST_FIELDS) {
                    throw new TooLong();
                }
                resize(2 * count + 1);
            }
            at = quotes != Quotes.NONE && at < limit && buffer[at] == '"' ? quoted(at, count) : bare(at, count);
            if (at == UNFINISHED) {
                return UNFINISHED;
            }
            if (at == limit || buffer[at] != separator[0]) {
                return passLineEnd(at) ? count + 1 : UNFINISHED;
            }
            at += separator.length;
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

    /** Where the next whole separator or line break starts. */
    private int fieldEnd(int from) {
        int at = nextStop(from);
        while (separator.length > 1 && at != UNFINISHED && at < limit && buffer[at] == separator[0]) {
            int end = at + separator.length;
            if (end > limit && !ended) {
                return UNFINISHED;
            }
            if (end <= limit && Arrays.equals(buffer, at, end, separator, 0, separator.length)) {
                break;
            }
            at = nextStop(at + 1);
        }
        return at;
    }

    /** Finds a line break, or the separator's first byte. */
    private int nextStop(int from) {
        byte first = separator[0];
        int at = from;
        for (; at + Long.BYTES <= limit; at += Long.BYTES) {
            long word = wordAt(at);
            long found = firstOf(first, word) | firstOf('\n', word) | firstOf('\r', word);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        for (; at < limit; at++) {
            if (buffer[at] == first || buffer[at] == '\n' || buffer[at] == '\r') {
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
        String trailing = end > close + 1 ? decode(close + 1, end) : "";
        if (quotes == Quotes.STRICT && (close == limit || !trailing.isBlank())) {
            refuseIfTooLong(position, close);
            throw new UnmatchedQuote();
        }
        if (!repeats(start, end, index)) {
            String written = decode(start + 1, close);
            String text = doubled ? written.replace("\"\"", "\"") : written;
            fields[index] = quotes == Quotes.LENIENT ? text + trailing : text;
        }
        return end;
    }

    /** Whether the field has the bytes of the one above it. Either way it notes where it lies, for the next record. */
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

    private void refuseIfTooLong(int from, int to) throws TooLong {
        if (to - from > MOST_READ
                && IntStream.range(from, to)
                                .filter(i -> (buffer[i] & 0xC0) != 0x80)
                                .count()
                        > MOST_READ) {
            throw new TooLong();
        }
    }

    /** The line, from 1, on which the record that was last asked for starts. */
    long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
