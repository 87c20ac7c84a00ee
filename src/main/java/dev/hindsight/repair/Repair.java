package dev.hindsight.repair;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.catalog.Comparison;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Operation;
import dev.hindsight.report.Reporter;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.warehouse.Stages;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Appends what the source held and the archive lacks. Exports' first snapshots, gaps and new columns all come through here. */
public final class Repair {
    /** Deleting one row in this many, or more, is worth a warning: the snapshot may have been cut short. */
    private static final int MUCH_OF_A_TABLE = 10;

    private final Archive archive;
    private final SourceState source;
    private final Reporter reporter;
    private final Shape shape;

    /**
     * What was appended.
     *
     * @param initialRows rows of keys that are older than the archive
     */
    public record Result(ArchivedTable table, long initialRows, long differenceRows) {}

    public Repair(Archive archive, SourceState source, Reporter reporter) {
        this.reporter = reporter;
        this.archive = archive;
        this.source = source;
        shape = source.table().shape();
    }

    /** Whether the table has gained columns since its archive began, which initial rows do not show. */
    public static boolean hasLaterColumns(ArchivedTable table) {
        return !new Draft(table).initialRowShape().equals(table.shape());
    }

    /** Warns if the stored keys cannot be matched with today's. To fail would let cleanup take the changes that follow. */
    public static boolean isObstructed(Stages stages, ArchivedTable stored, ArchivedTable today, Reporter reporter) {
        Optional<KeyObstacle> obstacle = stored.position().lastRow() == 0
                ? Optional.empty()
                : KeyObstacle.find(stages, stored, today.key().in(stored));
        obstacle.ifPresent(found ->
                reporter.warn(found.description() + " Its snapshot is not used, and no differences are appended."));
        return obstacle.isPresent();
    }

    /**
     * Commits a draft together with the differences.
     *
     * @param initial whether a key that the archive has never seen is older than the archive, as it is without a gap
     * @param stamp null to append initial rows only, for a table with no later columns
     */
    public Result append(Draft draft, boolean initial, @Nullable Stamp stamp) {
        ArchivedTable stored = archive.find(source.table().id()).orElse(source.table());
        ArchiveDamage.requireWhole(archive.warehouse(), stored);
        long lastRow = stored.position().lastRow();
        if (isObstructed(source.stages(), stored, source.table(), reporter)) {
            return new Result(archive.save(draft), 0, 0);
        }
        Shape original = initial ? draft.initialRowShape() : shape;
        try (ImageSpool initialRows = new ImageSpool(original);
                ImageSpool differences = new ImageSpool(shape)) {
            if (initial) {
                int[] places = original.columns().stream()
                        .mapToInt(shape.columns()::indexOf)
                        .toArray();
                source.forEachUnseen(stored, image -> split(image, original, places, initialRows, differences));
            } else if (lastRow == 0) {
                source.forEachUnseen(
                        stored,
                        image ->
                                differences.add(Image.of(Operation.INSERT, shape, image.values(), image.unrecorded())));
            }
            if (stamp != null && lastRow > 0) {
                long[] deleted = {0};
                long archived = new Differences(initial ? source.seenBy(stored) : source, stored)
                        .forEach(difference -> {
                            deleted[0] += difference.held() == null ? 1 : 0;
                            Optional.ofNullable(difference.archived()).ifPresent(differences::add);
                            Optional.ofNullable(difference.held()).ifPresent(differences::add);
                        });
                if (deleted[0] > 0 && deleted[0] * MUCH_OF_A_TABLE >= archived) {
                    reporter.warn(stored.name() + ": the repair deletes " + deleted[0] + " of the table's " + archived
                            + " rows. If the snapshot was not whole, load --repair " + stored.name()
                            + " with a whole one brings them back.");
                }
            }
            ArchivedTable table = archive.append(draft.snapshotTaken().table(), sink -> {
                Runnable counter = reporter.counter("Archiving the snapshot of " + stored.name(), 0);
                initialRows.appendTo(sink, Stamp.INITIAL, counter);
                if (differences.size() > 0) {
                    differences.appendTo(sink, requireNonNull(stamp), counter);
                }
            });
            if (stamp != null) {
                Comparison made = new Comparison(table.id(), table.position().lastRow(), Instant.now());
                archive.savePositions(() -> Comparison.TABLE.put(archive.warehouse(), List.of(made)));
            }
            return new Result(table, initialRows.size(), differences.size());
        }
    }

    /** A key older than the archive gets an initial row with the archive's first columns, and a repair with later ones. */
    private void split(Image image, Shape original, int[] places, ImageSpool initialRows, ImageSpool differences) {
        @Nullable Object[] old = new Object[places.length];
        @Nullable Object[] before = new Object[image.values().length];
        for (int i = 0; i < places.length; i++) {
            old[i] = image.values()[places[i]];
            before[places[i]] = old[i];
        }
        initialRows.add(Image.of(Operation.INSERT, original, old, image.unrecorded()));
        if (!Arrays.equals(before, image.values())) {
            differences.add(Image.of(Operation.BEFORE_UPDATE, shape, before, image.unrecorded()));
            differences.add(Image.of(Operation.AFTER_UPDATE, shape, image.values(), image.unrecorded()));
        }
    }
}
