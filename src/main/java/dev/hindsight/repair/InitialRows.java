package dev.hindsight.repair;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.ErasedValues;
import dev.hindsight.archive.RowSink;
import dev.hindsight.archive.catalog.RangedSnapshot;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.source.KeyRange;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Appends one range of a live table's first snapshot, once the archive has every change up to the end of its scan. A key that the
 * archive has not seen by then has not changed since the archive began, so it does not matter when it was scanned. The others'
 * first states are in their before images. So ranges add up to one scan, and one that is read twice doubles nothing.
 *
 * <pre>
 * id  changed                             the scan shows  initial state
 *  7  never                               Oslo            Oslo, appended
 *  8  from Bern to Zug, during its scan   either          Bern, from the before image
 *  9  to id 2, behind the scan            nothing         from the image that was removed
 * 10  from Rome to Lima, after the commit Rome            Rome, appended
 * </pre>
 *
 * @param table as it is stored: it has a key, no gap, and no column that came later
 * @param rows in the table's shape
 * @param unrecorded the columns that the scan could not read
 */
public record InitialRows(ArchivedTable table, RowSpool rows, List<Integer> unrecorded) {
    /** Where an unfinished snapshot goes on. Empty if it has to start again, as when the key has been converted since. */
    public static Optional<KeyRange.Bound> reached(Warehouse warehouse, ArchivedTable table) {
        RangedSnapshot snapshot = table.rangedSnapshot();
        if (snapshot == null) {
            return Optional.empty();
        }
        List<Shape.Slot> key = table.registration().key().stream()
                .map(name -> table.shape().column(name).orElseThrow())
                .toList();
        List<Object> values = new ArrayList<>();
        table.layout()
                .forEach(
                        warehouse,
                        row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(snapshot.resumeRow())),
                        row -> key.forEach(slot -> valueOf(slot, row.image()).ifPresent(values::add)));
        return values.size() == key.size()
                ? Optional.of(new KeyRange.Bound(snapshot.keyOrder(), values))
                : Optional.empty();
    }

    private static Optional<Object> valueOf(Shape.Slot slot, Image image) {
        return image.shape()
                .column(slot.name())
                .filter(then -> then.number() == slot.number())
                .map(then -> image.value(slot.name()));
    }

    /**
     * Commits the rows together with the place where the snapshot goes on.
     *
     * @param end null for the last range
     */
    public Repair.Result append(Archive archive, KeyRange.@Nullable End end, Runnable counter) {
        try (SeenRows seen = new SeenRows()) {
            Draft draft = new Draft(table);
            OptionalLong endArchivedAs = ScannedKeys.areSurelyNew(archive.warehouse(), table, rows)
                    ? OptionalLong.empty()
                    : lookUp(archive.warehouse(), seen, end);
            if (end == null) {
                draft.snapshotTaken();
            } else {
                long appendedAs = table.position().lastRow() + end.row() - seen.countBefore(end.row());
                draft.snapshotReaches(
                        endArchivedAs.orElse(appendedAs), end.bound().order());
            }
            ArchivedTable appended = archive.append(draft.table(), sink -> {
                sink.begin(Stamp.INITIAL);
                withoutErasedValues(sink, images -> forEachUnseen(seen, images, counter));
            });
            return new Repair.Result(appended, rows.size() - seen.size(), 0);
        }
    }

    /** Adds the rows whose keys the archive has seen, and gives the last archive row with the key at which the range ends. */
    private OptionalLong lookUp(Warehouse warehouse, SeenRows seen, KeyRange.@Nullable End end) {
        try (Stages stages = new Stages(warehouse)) {
            ScannedKeys keys = new ScannedKeys(stages, table, rows);
            keys.firstRepeated().ifPresent(row -> {
                throw new SourceState.RepeatedKey(table, image(rowAt(row)));
            });
            keys.forEachSeen(seen::add);
            return end == null ? OptionalLong.empty() : keys.lastArchivedAs(end.row());
        }
    }

    private void withoutErasedValues(RowSink sink, Consumer<Consumer<Image>> images) {
        if (table.erasures().isEmpty()) {
            images.accept(sink::add);
        } else {
            new ErasedValues(table).byKey(0, raw -> images.accept(raw::add), row -> sink.add(row.image()));
        }
    }

    private void forEachUnseen(SeenRows seen, Consumer<Image> action, Runnable counter) {
        PrimitiveIterator.OfLong skipped = seen.iterator();
        long nextSkipped = 0;
        long number = 0;
        for (@Nullable Object[] row : rows) {
            if (nextSkipped < ++number && skipped.hasNext()) {
                nextSkipped = skipped.nextLong();
            }
            if (number != nextSkipped) {
                action.accept(image(row));
                counter.run();
            }
        }
    }

    private Image image(@Nullable Object[] row) {
        return Image.of(Operation.INSERT, table.shape(), row, unrecorded);
    }

    private @Nullable Object[] rowAt(long number) {
        var each = rows.iterator();
        for (long i = 1; i < number; i++) {
            each.next();
        }
        return each.next();
    }

    /** Rising numbers of scanned rows. They wait on disk, since a table without ranges may have any number. */
    private static final class SeenRows implements AutoCloseable {
        private final RowSpool numbers = new RowSpool(List.of(SqlType.BIGINT));

        void add(long row) {
            numbers.add(new Object[] {row});
        }

        long size() {
            return numbers.size();
        }

        long countBefore(long row) {
            return stream().takeWhile(number -> number < row).count();
        }

        PrimitiveIterator.OfLong iterator() {
            return stream().iterator();
        }

        private LongStream stream() {
            return StreamSupport.stream(numbers.spliterator(), false).mapToLong(row -> (Long) requireNonNull(row[0]));
        }

        @Override
        public void close() {
            numbers.close();
        }
    }
}
