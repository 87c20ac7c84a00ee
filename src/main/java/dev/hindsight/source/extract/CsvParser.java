package dev.hindsight.source.extract;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.input.ProxyReader;
import org.jspecify.annotations.Nullable;

/**
 * The records of a file, as Jackson's CSV parser splits them. A quote counts only at the start of a field, and spaces
 * after the closing quote are dropped.
 */
final class CsvParser implements Closeable {
    /** Rows this long still load in the default heap. Without a limit, a quote that is never closed would fill it. */
    static final int MOST_CHARACTERS = 10_000_000;

    /** With room for separators and quotes, and for what the parser reads ahead. */
    private static final int MOST_READ = MOST_CHARACTERS + 100_000;

    /** Every field may become an object, so they have a limit of their own. */
    private static final int MOST_FIELDS = 2_000_000;

    private static final Factory CSV = new Factory();

    static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");

    private final BufferedReader text;
    private final Jackson parser;
    private final LongSeparator separator;
    private final int linesAbove;
    private final List<String> fields = new ArrayList<>();
    private final BitSet quoted = new BitSet();
    private long charactersRead;
    private boolean endsInNul;
    private long linesRead;
    private long line;

    /** The record is past a limit. */
    static final class TooLong extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** A field starts with a quote and does not end with one. The library's own message would repeat a value. */
    static final class UnmatchedQuote extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** Jackson knows whether a field was quoted, and tells only a subclass. */
    private static final class Jackson extends com.fasterxml.jackson.dataformat.csv.CsvParser {
        Jackson(IOContext context, int features, int csvFeatures, Reader text) {
            super(context, features, csvFeatures, null, text);
        }

        int row() {
            return _reader.getCurrentRow();
        }

        boolean wasQuoted() {
            return _reader.isCurrentTokenQuoted();
        }
    }

    private static final class Factory extends CsvFactory {
        private static final long serialVersionUID = 1;

        @Override
        protected Jackson _createParser(Reader text, IOContext context) {
            return new Jackson(context, _parserFeatures, _csvParserFeatures, text);
        }
    }

    private CsvParser(BufferedReader text, String separator, Quoting quoting, int linesAbove) throws IOException {
        this.text = text;
        this.separator = new LongSeparator(separator);
        this.linesAbove = linesAbove;
        Reader shortened = this.separator.shorten(new ProxyReader(text) {
            @Override
            public int read(char[] into, int offset, int length) throws IOException {
                int count = super.read(into, offset, length);
                if (count > 0) {
                    charactersRead += count;
                    endsInNul = into[offset + count - 1] == 0;
                }
                if (charactersRead > MOST_READ) {
                    throw new TooLong();
                }
                return count;
            }
        });
        parser = (Jackson) CSV.createParser(quoting.prepare(shortened, this.separator.shortForm()));
        parser.setSchema(quoting.schema(this.separator.shortForm()));
    }

    /** Reads the records below a file's header. */
    static CsvParser below(Header header, InputStream file) throws IOException {
        BufferedReader text =
                new BufferedReader(new InputStreamReader(file, header.encoding().newDecoder()));
        return new CsvParser(text, header.separator(), header.quoting(), header.lines());
    }

    /** Reads a whole text that is already in memory. */
    static CsvParser of(String text, String separator, Quoting quoting) throws IOException {
        return new CsvParser(new BufferedReader(new StringReader(text)), separator, quoting, 0);
    }

    /** The fields of a line that may be a header. None if it is not CSV with this separator, as a title need not be. */
    static List<String> splitLine(String line, String separator, Quoting quoting) {
        try (CsvParser parser = of(line, separator, quoting)) {
            String[] fields = parser.next();
            return fields == null ? List.of() : List.of(fields);
        } catch (UnmatchedQuote notCsv) {
            return List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null at the end. The caller may change the array. */
    String @Nullable [] next() throws IOException {
        for (; linesRead < linesAbove; linesRead++) {
            text.readLine();
        }
        long lastLine = line;
        line = linesRead + 1;
        charactersRead = 0;
        int row = parser.row();
        try {
            if (parser.nextToken() == null) {
                if (zerosFollowLastQuote()) {
                    line = lastLine;
                    throw new UnmatchedQuote();
                }
                return null;
            }
            fields.clear();
            quoted.clear();
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                if (fields.size() == MOST_FIELDS) {
                    throw new TooLong();
                }
                if (parser.wasQuoted()) {
                    quoted.set(fields.size());
                }
                fields.add(separator.restore(parser.getText()));
            }
        } catch (JsonProcessingException e) {
            throw new UnmatchedQuote();
        }
        linesRead += 1 + (parser.row() == row + 1 ? 0 : lineBreaksInFields());
        return fields.toArray(String[]::new);
    }

    /** Whether a field of the last record stood in quotes. */
    boolean isQuoted(int index) {
        return quoted.get(index);
    }

    /** A crash can leave the rest of a file as zeros. After a quote, Jackson drops them as it does spaces. */
    private boolean zerosFollowLastQuote() {
        String last = fields.isEmpty() ? null : fields.get(fields.size() - 1);
        return endsInNul && last != null && !last.endsWith("\0");
    }

    /** Jackson's own count takes a CR LF for two breaks where it straddles a buffer. */
    private long lineBreaksInFields() {
        return fields.stream()
                .mapToLong(field -> LINE_BREAK.matcher(field).results().count())
                .sum();
    }

    /** The line, from 1, on which the record that was last asked for starts. */
    long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
