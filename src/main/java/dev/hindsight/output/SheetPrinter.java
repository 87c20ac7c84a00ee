package dev.hindsight.output;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dhatim.fastexcel.Worksheet;
import org.jspecify.annotations.Nullable;

/** One sheet of a {@link Workbook}, written in batches. Widths precede the rows in the file, so the first sets them. */
final class SheetPrinter extends RowPrinter {
    private static final int BATCH_CELLS = 20_000;
    private static final int BATCH_CHARACTERS = 1 << 20;
    private static final int MIN_WIDTH = 8;
    private static final int MAX_WIDTH = 60;
    private static final int FILTER_BUTTON = 3;

    private final Worksheet sheet;
    private final List<String> columns;
    private final List<SheetCell[]> batch = new ArrayList<>();
    private long characters;
    private int written;
    private boolean closed;
    private boolean damaged;

    SheetPrinter(Worksheet sheet, List<String> columns, int frozen) {
        this.sheet = sheet;
        this.columns = List.copyOf(columns);
        for (int column = 0; column < columns.size(); column++) {
            SheetCell header = SheetCell.of(columns.get(column));
            if (header.isTooLong()) {
                throw Workbook.tooLong(header, sheet, String.valueOf(column + 1), 1);
            }
            header.write(sheet, 0, column);
            header.look().on(sheet.style(0, column)).bold().set();
        }
        sheet.freezePane(Math.min(frozen, columns.size()), 1);
    }

    static int columnWidth(int characters) {
        // Widths are counted in digits, and many letters are wider.
        return Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, characters + characters / 10 + 2));
    }

    @Override
    protected void write(@Nullable Object[] row) throws IOException {
        if (closed || damaged) {
            throw new IllegalStateException("the sheet takes no more rows");
        }
        // Stays set if anything below throws, so that a file that lacks a row is never finished.
        damaged = true;
        if (row.length != columns.size()) {
            throw new IllegalArgumentException(row.length + " values for " + columns.size() + " columns");
        }
        int number = written + batch.size() + 1;
        Workbook.requireRoomFor(number);
        SheetCell[] cells = new SheetCell[row.length];
        for (int column = 0; column < cells.length; column++) {
            cells[column] = SheetCell.of(row[column]);
            if (cells[column].isTooLong()) {
                throw Workbook.tooLong(cells[column], sheet, columns.get(column), number + 1);
            }
            characters += cells[column].length();
        }
        batch.add(cells);
        if (batch.size() * cells.length >= BATCH_CELLS || characters >= BATCH_CHARACTERS) {
            writeBatch(true);
        }
        damaged = false;
    }

    /** Writes nothing, so that it cannot fail and hide an exception on its way out. {@link #end} does the rest. */
    @Override
    protected void finish() {
        closed = true;
    }

    void end() throws IOException {
        if (damaged || !closed) {
            throw new IllegalStateException("the sheet " + sheet.getName() + (damaged ? " lacks rows" : " is open"));
        }
        damaged = true;
        writeBatch(false);
        if (!columns.isEmpty()) {
            sheet.setAutoFilter(0, 0, written, columns.size() - 1);
        }
        sheet.finish();
    }

    private void writeBatch(boolean more) throws IOException {
        for (int column = 0; column < columns.size(); column++) {
            if (written == 0) {
                sheet.width(column, columnWidth(widthOf(column, more)));
            }
            writeColumn(column);
        }
        sheet.flush();
        written += batch.size();
        batch.clear();
        characters = 0;
    }

    /** Styles a run of like cells at once, since the library takes longer to look up a style than to write a cell. */
    private void writeColumn(int column) {
        int top = written + 1;
        int start = 0;
        for (int i = 0; i < batch.size(); i++) {
            SheetCell cell = batch.get(i)[column];
            cell.write(sheet, top + i, column);
            if (cell.content() == null) {
                start = i + 1;
            } else if (i + 1 == batch.size() || !isLike(cell, batch.get(i + 1)[column])) {
                cell.look()
                        .on(sheet.range(top + start, column, top + i, column).style())
                        .set();
                start = i + 1;
            }
        }
    }

    private static boolean isLike(SheetCell cell, SheetCell next) {
        return next.content() != null && next.look().equals(cell.look());
    }

    private int widthOf(int column, boolean more) {
        int width = columns.get(column).length() + FILTER_BUTTON;
        boolean known = false;
        for (SheetCell[] row : batch) {
            SheetCell cell = row[column];
            width = Math.max(width, Math.max(cell.width(), more ? cell.room() : 0));
            known |= cell.content() != null && !cell.look().remark();
        }
        // A column with no value so far may yet hold dates.
        return more && !known ? Math.max(width, SheetCell.DATE_TIME_WIDTH) : width;
    }
}
