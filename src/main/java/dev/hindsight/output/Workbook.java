package dev.hindsight.output;

import dev.hindsight.report.Failure;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import org.dhatim.fastexcel.Worksheet;
import org.jspecify.annotations.Nullable;

/**
 * An Excel file, written as its rows come. It is whole only after {@link #finish}. It holds no thread or temporary file,
 * so after a failure it can simply be dropped, along with what it wrote.
 */
public final class Workbook {
    /** Stands for the lack of a value, as "(erased)". Shown grey and italic so that it cannot be taken for text. */
    public record Remark(String text) {}

    /** A line of the first sheet. */
    public record Line(String label, Object value) {}

    private static final String COVER = "About";

    private final OutputStream out;
    private final org.dhatim.fastexcel.Workbook book;
    private final SheetNames names = new SheetNames();
    private final Worksheet about;
    private @Nullable SheetPrinter current;
    private boolean finished;

    public Workbook(OutputStream out) {
        // The library writes a zip file's headers a byte at a time.
        this.out = new BufferedOutputStream(out, 1 << 16);
        book = new org.dhatim.fastexcel.Workbook(this.out, "Hindsight", null);
        // Tabs are in the order of their making, whichever is written first.
        about = book.newWorksheet(names.claim(COVER));
    }

    /** Throws Failure.badInput if a sheet cannot hold so many rows under its header. For refusing early. */
    public static void requireRoomFor(long rows) {
        if (rows >= Worksheet.MAX_ROWS) {
            throw tooLarge(
                    "An Excel sheet holds at most %,d rows, counting its header, and this one needs more.",
                    Worksheet.MAX_ROWS);
        }
    }

    /**
     * The next sheet. One is open at a time; closing the printer ends it. The header row and the first {@code frozen}
     * columns stay in sight.
     */
    public RowPrinter sheet(String name, List<String> columns, int frozen) {
        if (columns.size() > Worksheet.MAX_COLS) {
            throw tooLarge(
                    "An Excel sheet holds at most %,d columns, and this one needs %,d.",
                    Worksheet.MAX_COLS, columns.size());
        }
        try {
            endSheet();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        current = new SheetPrinter(book.newWorksheet(names.claim(name)), columns, frozen);
        return current;
    }

    /**
     * Writes the cover, which is the first sheet of the file and the active one though it is known last, and ends the
     * file. Leaves the stream open.
     */
    public void finish(List<Line> cover) {
        try {
            endSheet();
            finished = true;
            writeCover(cover);
            book.finish();
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void endSheet() throws IOException {
        if (finished) {
            throw new IllegalStateException("the workbook is finished");
        }
        if (current != null) {
            current.end();
            current = null;
        }
    }

    private void writeCover(List<Line> cover) {
        int labels = 0;
        for (int row = 0; row < cover.size(); row++) {
            SheetCell label = SheetCell.of(cover.get(row).label());
            labels = Math.max(labels, label.width());
            writeOnCover(row, 0, label);
            writeOnCover(row, 1, SheetCell.of(cover.get(row).value()));
        }
        about.width(0, SheetPrinter.columnWidth(labels));
        about.width(1, 100);
        // Or each value would be printed on another page than its label.
        about.fitToWidth((short) 1);
        about.fitToHeight((short) 0);
        about.keepInActiveTab();
    }

    private void writeOnCover(int row, int column, SheetCell cell) {
        if (cell.isTooLong()) {
            throw tooLong(cell, about, column == 0 ? "A" : "B", row + 1);
        }
        cell.write(about, row, column);
        var style = cell.look().on(about.style(row, column));
        (column == 0 ? style.bold() : style)
                .horizontalAlignment("left")
                .wrapText(true)
                .set();
    }

    static Failure tooLong(SheetCell cell, Worksheet sheet, String column, int row) {
        return tooLarge(
                "An Excel cell holds at most %,d characters, and column %s in row %,d of the sheet %s needs %,d.",
                SheetCell.MAX_LENGTH, Text.neutralised(column), row, sheet.getName(), cell.length());
    }

    private static Failure tooLarge(String format, Object... arguments) {
        return Failure.badInput(String.format(Locale.ROOT, format, arguments)
                + " Ask a narrower question, or choose CSV for one table.");
    }
}
