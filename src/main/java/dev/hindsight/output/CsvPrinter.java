package dev.hindsight.output;

import java.io.IOException;
import java.io.Writer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * CSV that a spreadsheet opens without running anything. NULL is an empty field and the empty string is {@code ""}, a
 * difference that Commons CSV can write only by quoting every value.
 */
final class CsvPrinter extends RowPrinter {
    /** Leading apostrophes count, so that taking one off always gives the value back. */
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\\t\\r\\n]|[\\s\\p{Z}\\p{C}]*+[=+\\-@＝＋－＠])");

    private static final Pattern NEGATIVE_NUMBER = Pattern.compile("-\\d++(?:\\.\\d++)?");

    private final Writer out;

    CsvPrinter(Writer out, List<String> columns) throws IOException {
        this.out = out;
        write(columns.toArray());
    }

    @Override
    protected void write(@Nullable Object[] row) throws IOException {
        for (int i = 0; i < row.length; i++) {
            if (i > 0) {
                out.write(',');
            }
            Object value = row[i];
            if (value instanceof Map || value instanceof Collection) {
                out.write(quotedIfNeeded(Json.of(value)));
            } else if (value != null) {
                out.write(value instanceof Number ? Text.of(value) : quotedIfNeeded(inert(Text.of(value))));
            }
        }
        out.write('\n');
    }

    private static String inert(String text) {
        boolean formula = !text.isEmpty()
                && !Character.isLetterOrDigit(text.charAt(0))
                && FORMULA.matcher(text).lookingAt()
                && !NEGATIVE_NUMBER.matcher(text).matches();
        return formula ? "'" + text : text;
    }

    private static String quotedIfNeeded(String text) {
        boolean needed = text.isEmpty() || text.startsWith(" ") || text.endsWith(" ") || text.equalsIgnoreCase("NULL");
        for (int i = 0; i < text.length() && !needed; i++) {
            char c = text.charAt(i);
            needed = c < ' ' || c == ',' || c == '"' || c == ';';
        }
        return needed ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    @Override
    protected void finish() throws IOException {
        out.flush();
    }
}
