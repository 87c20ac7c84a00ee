package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Operation;
import dev.hindsight.encoding.ValueEncoder;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Watches a table's rows as they are appended, to spare the queries that would search them for
 * exceptions. It can only vouch for rows: whatever it doubts or cannot follow is left to those queries, which hold the rules.
 *
 * <pre>
 * row  transaction  operation  id  city    what the rows are so far
 *   1       1           2       7  Oslo    simple
 *   2       2           3       7  Oslo
 *   3       2           4       7  Rome    simple
 *   4       2           1       7  Rome    consistent: the key changed twice in a transaction
 *   5       5           1       7  Rome    in doubt: the key was gone
 * </pre>
 */
public final class RowScreen {
    /** What is known of the watched rows among themselves, under the table's own key. */
    public enum Verdict {
        IN_DOUBT,
        /** Each change found under its key what the one before had left there, and no key holds NULL. */
        CONSISTENT,
        /** Besides, no transaction changed a key twice or into another. In a table's first rows, each key began with an insert. */
        SIMPLE
    }

    private final long afterRow;
    private final Shape shape;
    private final List<String> key;
    private final int[] keyPlaces;
    private final ValueEncoder encoder = new ValueEncoder();
    private final CRC32C high = new CRC32C();
    private final CRC32 low = new CRC32();

    /** The load's other work has first call on the heap. */
    private final SoftReference<LastImages> images = new SoftReference<>(new LastImages());

    private Verdict verdict = Verdict.SIMPLE;
    private long lastRow;
    private long lastKey;
    private boolean inUpdate;
    private boolean hasInitialRows;
    private boolean hasOlderKeys;

    RowScreen(ArchivedTable table, long afterRow) {
        this.afterRow = afterRow;
        lastRow = afterRow;
        shape = table.shape();
        key = table.registration().key();
        keyPlaces = key.stream().mapToInt(shape::indexOf).toArray();
        if (key.isEmpty() || Arrays.stream(keyPlaces).anyMatch(place -> place < 0)) {
            giveUp();
        }
    }

    /** @param checksum of the row's values */
    void add(ArchiveRow row, int checksum) {
        LastImages known = images.get();
        // Rows that were rolled back show as a number that comes again.
        if (row.number() != ++lastRow || known == null || !follows(known, row, checksum)) {
            giveUp();
        }
    }

    private boolean follows(LastImages known, ArchiveRow row, int checksum) {
        // Of a snapshot in ranges the queries read only the keys that have changed, which costs less than to follow
        // all.
        if (hasInitialRows && row.stamp().origin() == Origin.INITIAL && row.number() == row.transaction()) {
            return false;
        }
        Image image = row.image();
        encoder.reset();
        for (int place : keyPlaces) {
            if (image.shape().id() != shape.id() || image.values()[place] == null) {
                return false;
            }
            encoder.write(image.values()[place]);
        }
        long hash = hashOfKey();
        if (!known.moveTo(hash)) {
            return false;
        }
        boolean endsUpdate = image.operation() == Operation.AFTER_UPDATE;
        boolean adds = endsUpdate || image.operation() == Operation.INSERT;
        boolean agrees = known.isNew() || (adds ? !known.isLive() : known.isLiveWith(checksum));
        hasInitialRows |= row.stamp().origin() == Origin.INITIAL;
        hasOlderKeys |= afterRow == 0 && known.isNew() && !adds;
        if (hasOlderKeys || endsUpdate != inUpdate || (endsUpdate ? hash != lastKey : known.isOf(row.transaction()))) {
            verdict = Verdict.CONSISTENT;
        }
        known.set(row.transaction(), adds, checksum);
        inUpdate = image.operation() == Operation.BEFORE_UPDATE;
        lastKey = hash;
        return agrees;
    }

    private long hashOfKey() {
        high.reset();
        high.update(encoder.array(), 0, encoder.length());
        low.reset();
        low.update(encoder.array(), 0, encoder.length());
        return high.getValue() << Integer.SIZE | low.getValue();
    }

    private void giveUp() {
        verdict = Verdict.IN_DOUBT;
        images.clear();
    }

    /** On the rows after one. */
    Verdict on(ArchivedTable table, long row) {
        boolean sawAll = row == afterRow
                && table.position().lastRow() == lastRow
                && table.registration().key().equals(key)
                && (table.shapes().size() == 1 || (afterRow > 0 && keyIsReadAsStored(table)));
        // A snapshot should have had the keys that are older than the changes.
        boolean lacksKeys = hasOlderKeys && (hasInitialRows || table.position().snapshotTaken());
        return sawAll && !lacksKeys && !inUpdate ? verdict : Verdict.IN_DOUBT;
    }

    private static boolean keyIsReadAsStored(ArchivedTable table) {
        return table.key().columns().stream()
                .allMatch(column -> column.alwaysRecorded() && !column.wasRetyped() && !column.wasReplaced());
    }
}
