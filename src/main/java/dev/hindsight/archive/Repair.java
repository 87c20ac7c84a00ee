package dev.hindsight.archive;

import dev.hindsight.cdc.Operation;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Appends what the source held and the archive lacks. First loads, gaps and new columns all come through here. */
public final class Repair {
    private final Archive archive;

    public Repair(Archive archive) {
        this.archive = archive;
    }

    /** Appends the rows of keys that are older than the archive and have not changed since, and commits the draft. */
    public ArchivedTable addInitialRows(SourceState source, Draft draft) {
        Shape founding = draft.foundingShape();
        ArchivedTable table = draft.snapshotTaken().table();
        int[] places = founding.columns().stream().mapToInt(slot -> source.table().shape().columns().indexOf(slot)).toArray();
        try (ImageSpool spool = new ImageSpool(founding)) {
            source.forEachUnseen(stored(table), image -> {
                @Nullable Object[] values = new Object[places.length];
                Arrays.setAll(values, i -> image.values()[places[i]]);
                spool.add(Image.of(Operation.INSERT, founding, values, image.unrecorded()));
            });
            return archive.append(table, sink -> spool.appendTo(sink, Stamp.INITIAL));
        }
    }

    /** Appends the differences as one transaction, and commits the draft with them. */
    public ArchivedTable addDifferences(SourceState source, Draft draft, Stamp stamp) {
        ArchivedTable stored = stored(draft.table());
        try (ImageSpool spool = new ImageSpool(source.table().shape())) {
            new Differences(source, stored, stored.position().lastRow()).forEach(difference -> {
                Optional.ofNullable(difference.archived()).ifPresent(spool::add);
                Optional.ofNullable(difference.held()).ifPresent(spool::add);
            });
            return archive.append(draft.snapshotTaken().table(), sink -> spool.appendTo(sink, stamp));
        }
    }

    /** Whether the table has gained columns since its archive began, which initial rows do not show. */
    public static boolean hasLaterColumns(ArchivedTable table) {
        return !new Draft(table).foundingShape().equals(table.shape());
    }

    private ArchivedTable stored(ArchivedTable draft) {
        return archive.find(draft.id()).orElse(draft);
    }
}
