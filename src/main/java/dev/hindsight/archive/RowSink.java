package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Stamp;
import java.util.List;
import java.util.function.Consumer;

/** Numbers images in the order they come, and blanks what has been erased before anything can store it. */
public final class RowSink {
    private final Consumer<ArchiveRow> rows;
    private final ErasedValues erased;
    private final Salts salts = new Salts();
    private long lastRow;
    private long transaction;
    private Stamp stamp = Stamp.INITIAL;

    public RowSink(ArchivedTable table, long lastRow, Consumer<ArchiveRow> rows) {
        this.rows = rows;
        this.lastRow = lastRow;
        erased = new ErasedValues(table.erasures());
    }

    /** Starts a transaction. */
    public void begin(Stamp next) {
        stamp = next;
        transaction = lastRow + 1;
        erased.beginTransaction();
    }

    public void add(Image image) {
        List<Integer> erasedChanges = erased.blank(image);
        rows.accept(new ArchiveRow(++lastRow, transaction, stamp, image, erasedChanges, salts.next()));
    }
}
