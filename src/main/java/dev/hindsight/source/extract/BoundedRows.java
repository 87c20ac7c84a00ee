package dev.hindsight.source.extract;

import java.io.IOException;
import java.io.Reader;
import org.apache.commons.io.input.ProxyReader;

/** Stops a parser from filling the heap with one row, as it would after a quote that is never closed. */
final class BoundedRows extends ProxyReader {
    /** Rows this long still load in the default heap. */
    static final int MOST_CHARACTERS = 10_000_000;

    /** Every separator may become an object, so they have a limit of their own. Short rows are not searched. */
    static final int MOST_SEPARATORS = 2_000_000;

    private static final int SHORT_ROW = 100_000;

    /** With room for separators and quotes, and for what a parser reads ahead. */
    static final int MOST_READ = MOST_CHARACTERS + SHORT_ROW;

    private final char separator;
    private long characters;
    private long separators;

    /** The row being read is past a limit. */
    static final class TooLong extends IOException {
        private static final long serialVersionUID = 1;
    }

    BoundedRows(Reader text, char separator) {
        super(text);
        this.separator = separator;
    }

    void startRow() {
        characters = 0;
        separators = 0;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        characters += count;
        if (characters > SHORT_ROW) {
            for (int i = offset; i < offset + count; i++) {
                separators += buffer[i] == separator ? 1 : 0;
            }
        }
        if (characters > MOST_READ || separators > MOST_SEPARATORS) {
            throw new TooLong();
        }
        return count;
    }
}
