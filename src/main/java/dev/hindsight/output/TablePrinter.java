package dev.hindsight.output;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/**
 * Columns sized by the first rows; a later value that is longer widens its column from there on. Nothing is cut off: if
 * the columns do not fit the width, each row becomes a record with a line to a column.
 */
final class TablePrinter extends RowPrinter {
    private static final int SAMPLE_ROWS = 500;
    private static final int SAMPLE_CHARACTERS = 1 << 20;
    private static final String GAP = "  ";

    private final Writer out;
    private final String[] names;
    private final int[] widths;
    private final boolean[] numeric;
    private final int room;
    private final List<String[]> sample = new ArrayList<>();
    private long sampled;
    private boolean started;
    private boolean asRecords;
    private long records;

    TablePrinter(Writer out, List<String> columns, int room) {
        this.out = out;
        this.room = room;
        names = columns.stream().map(Text::neutralised).toArray(String[]::new);
        widths = Arrays.stream(names).mapToInt(TablePrinter::width).toArray();
        numeric = new boolean[names.length];
    }

    @Override
    protected void write(@Nullable Object[] row) throws IOException {
        String[] cells = new String[row.length];
        for (int i = 0; i < row.length; i++) {
            cells[i] = Text.readable(row[i]);
            int width = width(cells[i]);
            if (!started) {
                numeric[i] |= row[i] instanceof Number;
                sampled += cells[i].length();
            }
            // One huge value far down should not pad every row after it.
            if (width > widths[i] && (!started || width <= room)) {
                widths[i] = width;
            }
        }
        if (started) {
            emit(cells);
            return;
        }
        sample.add(cells);
        if (sample.size() == SAMPLE_ROWS || sampled > SAMPLE_CHARACTERS) {
            start();
        }
    }

    private void start() throws IOException {
        started = true;
        long total = Arrays.stream(widths).asLongStream().sum() + (long) GAP.length() * (names.length - 1);
        asRecords = total > room && !sample.isEmpty();
        if (!asRecords) {
            line(names);
            line(Arrays.stream(widths).mapToObj("-"::repeat).toArray(String[]::new));
        }
        for (String[] cells : sample) {
            emit(cells);
        }
        sample.clear();
    }

    private void emit(String[] cells) throws IOException {
        if (!asRecords) {
            line(cells);
            return;
        }
        int labels = Arrays.stream(names).mapToInt(TablePrinter::width).max().orElse(0);
        out.write("-- row " + ++records + " --\n");
        for (int i = 0; i < cells.length; i++) {
            out.write((names[i] + " ".repeat(labels - width(names[i])) + GAP + cells[i]).stripTrailing() + "\n");
        }
    }

    private void line(String[] cells) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.length; i++) {
            String padding = " ".repeat(Math.max(0, widths[i] - width(cells[i])));
            line.append(numeric[i] ? padding : cells[i])
                    .append(numeric[i] ? cells[i] : padding)
                    .append(GAP);
        }
        out.write(line.toString().stripTrailing());
        out.write('\n');
    }

    private static int width(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > '~') {
                return text.codePoints()
                        .map(c -> Math.max(0, WCWidth.wcwidth(c)))
                        .sum();
            }
        }
        return text.length();
    }

    @Override
    protected void finish() throws IOException {
        if (!started) {
            start();
        }
        out.flush();
    }
}
