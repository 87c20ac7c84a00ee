package dev.hindsight.repair;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.RowSink;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.RowSpool;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Images of one shape, held on disk between the query that finds them and the transaction that appends them. */
final class ImageSpool implements AutoCloseable {
    private static final int OWN_VALUES = 2;

    private final Shape shape;
    private final RowSpool rows;

    ImageSpool(Shape shape) {
        this.shape = shape;
        rows = new RowSpool(Stream.concat(
                        Stream.of(SqlType.INT, SqlType.TEXT),
                        shape.columns().stream().map(Shape.Slot::type))
                .toList());
    }

    void add(Image image) {
        @Nullable Object[] row = new Object[OWN_VALUES + image.values().length];
        row[0] = (long) image.operation().code();
        row[1] = ArchiveLayout.listText(image.unrecorded());
        System.arraycopy(image.values(), 0, row, OWN_VALUES, image.values().length);
        rows.add(row);
    }

    long size() {
        return rows.size();
    }

    /** Appends the images as one transaction. */
    void appendTo(RowSink sink, Stamp stamp, Runnable counter) {
        sink.begin(stamp);
        for (@Nullable Object[] row : rows) {
            sink.add(Image.of(
                    Operation.of((Long) requireNonNull(row[0])),
                    shape,
                    Arrays.copyOfRange(row, OWN_VALUES, row.length),
                    ArchiveLayout.numbers((String) row[1])));
            counter.run();
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
