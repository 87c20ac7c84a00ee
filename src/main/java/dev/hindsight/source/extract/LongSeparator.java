package dev.hindsight.source.extract;

import java.io.IOException;
import java.io.Reader;

/**
 * Lets a parser that takes one character as its separator read files with a longer one, such as bcp's {@code |~|}. The
 * separator is replaced by a marker on the way in, and put back where it stood inside quotes. A marker that the file
 * itself holds is escaped meanwhile. With a separator of one character nothing is replaced.
 */
record LongSeparator(String text) {
    private static final String MARKER = "\uFFFF";
    private static final String ESCAPE = "\uFFFE";
    private static final int CHUNK = 8192;

    char shortForm() {
        return (text.length() == 1 ? text : MARKER).charAt(0);
    }

    Reader shorten(Reader file) {
        return text.length() == 1 ? file : new Shortening(file, text);
    }

    /** A field as the file has it. */
    String restore(String field) {
        return text.length() == 1
                ? field
                : field.replace(MARKER, text).replace(ESCAPE + "1", MARKER).replace(ESCAPE + "0", ESCAPE);
    }

    private static final class Shortening extends Reader {
        private final Reader file;
        private final String separator;
        private final char[] chunk = new char[CHUNK];
        private final StringBuilder heldBack = new StringBuilder();
        private String ready = "";
        private int position;

        Shortening(Reader file, String separator) {
            this.file = file;
            this.separator = separator;
        }

        @Override
        public int read(char[] into, int offset, int length) throws IOException {
            while (position == ready.length()) {
                if (!shortenNextChunk()) {
                    return -1;
                }
            }
            int count = Math.min(length, ready.length() - position);
            ready.getChars(position, position + count, into, offset);
            position += count;
            return count;
        }

        /** Holds back the end of a chunk if that may be part of a separator. False at the end of the file. */
        private boolean shortenNextChunk() throws IOException {
            int count = file.read(chunk);
            int safe = Math.max(count, 0);
            while (safe > 0 && separator.indexOf(chunk[safe - 1]) >= 0) {
                safe--;
            }
            if (count > 0 && safe == 0) {
                heldBack.append(chunk, 0, count);
                return true;
            }
            ready = heldBack.append(chunk, 0, safe)
                    .toString()
                    .replace(ESCAPE, ESCAPE + "0")
                    .replace(MARKER, ESCAPE + "1")
                    .replace(separator, MARKER);
            position = 0;
            heldBack.setLength(0);
            heldBack.append(chunk, safe, Math.max(count, 0) - safe);
            return !ready.isEmpty();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
