package dev.hindsight.load;

import dev.hindsight.archive.ChangeImages;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.repair.InitialRows;
import dev.hindsight.repair.SourceState;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.KeyRange;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scan of a source table or of a range of it, kept on disk until capture has passed it. */
final class Snapshot implements AutoCloseable {
    /** Two of DuckDB's row groups. If each range left a stub of one, the engine would write the table again to merge them. */
    private static final int RANGE_UNIT = 245_760;

    private static final int MOST_RANGE_UNITS = 16;
    private static final long MOST_RANGE_BYTES = 512L << 20;

    private interface Scan {
        void fill(Snapshot snapshot, Consumer<@Nullable Object[]> rows);
    }

    private final Reporter reporter;
    private final RowSpool rows;
    private final InstanceReader scanned;
    /** Changes above this LSN were captured after the scan began, so the scan may or may not show them. */
    private final Lsn feedEndAtScan;

    private Optional<KeyRange.End> end = Optional.empty();

    private Snapshot(InstanceReader reader, Reporter reporter) {
        this.reporter = reporter;
        scanned = reader;
        feedEndAtScan = reader.feed().endLsn();
        rows = new RowSpool(
                reader.shape().columns().stream().map(SourceColumn::type).toList());
    }

    static Snapshot take(InstanceReader reader, Reporter reporter) {
        return take(reader, 0, reporter, (Snapshot snapshot, Consumer<@Nullable Object[]> rows) -> reader.feed()
                .snapshots()
                .scan(reader.instance(), reader.shape(), reader.dropped(), rows));
    }

    /** {@code key} and {@code after} are as in a {@link KeyRange}. */
    static Snapshot takeRange(
            InstanceReader reader,
            List<String> key,
            KeyRange.@Nullable Bound after,
            long rowsSoFar,
            Reporter reporter) {
        // Each range is looked up in the archive and committed, so ranges double.
        int usual = RANGE_UNIT * (int) Math.min(1 + rowsSoFar / RANGE_UNIT, MOST_RANGE_UNITS);
        int size = Math.max(1, Integer.getInteger(KeyRange.ROWS, usual));
        return take(reader, rowsSoFar, reporter, (Snapshot snapshot, Consumer<@Nullable Object[]> rows) -> {
            KeyRange range = new KeyRange(key, after, size, () -> snapshot.bytes() >= MOST_RANGE_BYTES);
            snapshot.end =
                    reader.feed().snapshots().scan(reader.instance(), reader.shape(), reader.dropped(), range, rows);
        });
    }

    private static Snapshot take(InstanceReader reader, long rowsSoFar, Reporter reporter, Scan scan) {
        String step = "Snapshot of " + reader.instance().table();
        return reader.feed().retrying(() -> {
            Snapshot snapshot = new Snapshot(reader, reporter);
            Runnable counter = reporter.counter(step, rowsSoFar);
            try {
                scan.fill(snapshot, row -> {
                    snapshot.rows.add(row);
                    counter.run();
                });
                return snapshot;
            } catch (RuntimeException e) {
                snapshot.close();
                throw e;
            }
        });
    }

    /** One of no rows, whose earlier states show only the keys that changed. */
    static Snapshot empty(InstanceReader reader, Reporter reporter) {
        return new Snapshot(reader, reporter);
    }

    /** Whether it has this reader's columns, and cleanup has taken no change that the scan may have missed. */
    boolean isUsableFor(InstanceReader reader) {
        return haveSameSource(scanned, reader)
                && !reader.instance()
                        .lowWatermark()
                        .isAfter(feedEndAtScan.next().max(scanned.instance().lowWatermark()));
    }

    /** Whether two readers have one instance, and the same columns of it. */
    static boolean haveSameSource(InstanceReader one, InstanceReader other) {
        return one.instance().name().equals(other.instance().name())
                && Objects.equals(one.instance().objectId(), other.instance().objectId())
                && one.shape().equals(other.shape());
    }

    /** Empty if no rows of the table come after it. */
    Optional<KeyRange.End> end() {
        return end;
    }

    long size() {
        return rows.size();
    }

    long bytes() {
        return rows.bytes();
    }

    /** As a range of a first snapshot. The reader is that of the table's position. */
    InitialRows initialRows(ArchivedTable table, InstanceReader reader) {
        return new InitialRows(table, rows, droppedByNow(table.shape(), reader));
    }

    private static List<Integer> droppedByNow(Shape columns, InstanceReader reader) {
        return numbers(
                columns, slot -> reader.isDropped(slot.name(), reader.feed().endLsn()));
    }

    /**
     * What the table held just before an LSN.
     *
     * @param readers of the feed that has that LSN, then of any later exports up to the one that this snapshot came from
     * @param since where the changes start that the scan may be too old to show; {@code at} if it shows all
     */
    SourceState stateBefore(Stages stages, ArchivedTable table, List<InstanceReader> readers, Lsn since, Lsn at) {
        InstanceReader first = readers.get(0);
        InstanceReader last = readers.get(readers.size() - 1);
        Shape columns = table.shape();
        SourceState.Reader source = new SourceState.Reader() {
            @Override
            public void earlier(Runnable transactions, Consumer<Image> images) {
                first.readAll(
                        since.previousOrZero(), at.previousOrZero(), changes(first, columns, transactions, images));
            }

            @Override
            public void later(Runnable transactions, Consumer<Image> images) {
                Lsn done = at.previousOrZero();
                for (InstanceReader reader : readers) {
                    Lsn own = reader.feed().endLsn();
                    Lsn end = (reader.equals(last) ? last.feed().snapshots().mayShowChangesUpTo(own) : own).max(done);
                    reader.readAll(done, end, changes(reader, columns, transactions, images));
                    done = end;
                }
            }

            @Override
            public void snapshot(Consumer<Image> images) {
                List<Integer> lost = droppedByNow(columns, last);
                Runnable counter = reporter.counter("Comparing " + table.name(), 0);
                for (@Nullable Object[] row : rows) {
                    images.accept(Image.of(Operation.INSERT, columns, row, lost));
                    counter.run();
                }
            }
        };
        return retrying(readers, () -> SourceState.stage(stages, table, source));
    }

    private static <T> T retrying(List<InstanceReader> readers, Supplier<T> work) {
        return readers.isEmpty()
                ? work.get()
                : readers.get(0).feed().retrying(() -> retrying(readers.subList(1, readers.size()), work));
    }

    /** A change made after a column's drop cannot tell what that column held. */
    private static Consumer<Change> changes(
            InstanceReader reader, Shape columns, Runnable transactions, Consumer<Image> images) {
        List<Integer> lost = new ArrayList<>();
        return new ChangeImages(
                lsn -> columns,
                reader.nullability(),
                commit -> {
                    lost.clear();
                    lost.addAll(numbers(columns, slot -> reader.isDropped(slot.name(), commit.lsn())));
                    transactions.run();
                },
                image -> images.accept(
                        lost.isEmpty()
                                ? image
                                : Image.of(
                                        image.operation(),
                                        columns,
                                        image.values(),
                                        Stream.concat(image.unrecorded().stream(), lost.stream())
                                                .distinct()
                                                .toList())));
    }

    private static List<Integer> numbers(Shape shape, Predicate<Shape.Slot> test) {
        return shape.columns().stream()
                .filter(slot -> slot.holdsValues() && test.test(slot))
                .map(Shape.Slot::number)
                .toList();
    }

    @Override
    public void close() {
        rows.close();
    }
}
