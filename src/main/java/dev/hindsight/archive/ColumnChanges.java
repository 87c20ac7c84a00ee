package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.UpdateMask;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where one transaction changes columns that are erased for all keys. Each added image is compared with the first that
 * the transaction removes under its key, and with the removed one beside it if the log links the two across keys.
 *
 * <pre>
 * operation  id  pin
 *     3       1  111
 *     4       1  222   changed
 *     3       1  222
 *     4       1  111   not changed: the transaction found 111
 *     3       2  333
 *     4       7  444   changed, with its key
 * </pre>
 *
 * <p>A transaction may touch every row of a table, so a long one is read once for each share of its keys.
 */
final class ColumnChanges {
    private static final int KEYS_IN_MEMORY = 200_000;

    private final Iterable<ArchiveRow> transaction;
    private final List<String> key;
    private final Set<String> columns;
    /** By column number, the rows that change it, counted from the transaction's first. */
    private final Map<Integer, BitSet> changed = new HashMap<>();

    /** As much of a removed image's value as a comparison needs. The value itself may be megabytes long. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Found(byte[] digest, boolean unrecorded) {
        static Found in(Image image, Shape.Slot slot) {
            return new Found(
                    Seal.digestOf(new @Nullable Object[] {image.value(slot.name())}),
                    image.unrecorded().contains(slot.number()));
        }

        /** Where CDC left the old value out, only an update's mask shows that it became NULL. */
        boolean differsFrom(Image after, Shape.Slot slot) {
            UpdateMask mask = after.mask();
            return !Arrays.equals(digest, in(after, slot).digest)
                    || (unrecorded
                            && after.operation() == Operation.AFTER_UPDATE
                            && mask != null
                            && mask.has(slot.ordinal()));
        }
    }

    private ColumnChanges(Iterable<ArchiveRow> transaction, List<String> key, Set<String> columns) {
        this.transaction = transaction;
        this.key = key;
        this.columns = columns;
    }

    /** @param key empty for a table that has none */
    static ColumnChanges in(Iterable<ArchiveRow> transaction, List<String> key, Set<String> columns) {
        ColumnChanges changes = new ColumnChanges(transaction, key, columns);
        if (!columns.isEmpty()) {
            changes.find();
        }
        return changes;
    }

    /** Whether a column changes from a removed image to an added one. */
    static boolean differs(Image before, Image after, Shape.Slot slot) {
        return Found.in(before, slot).differsFrom(after, slot);
    }

    /** The numbers of the columns that change with a row. */
    List<Integer> at(ArchiveRow row) {
        return changed.entrySet().stream()
                .filter(rows -> rows.getValue().get(place(row)))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void find() {
        long removed = 0;
        long added = 0;
        ArchiveRow previous = null;
        for (ArchiveRow row : transaction) {
            added += adds(row) ? 1 : 0;
            removed += adds(row) ? 0 : 1;
            if (previous != null
                    && areLinked(previous, row)
                    && (key.isEmpty() || !keyOf(previous).equals(keyOf(row)))) {
                compare(found(adds(row) ? previous : row), adds(row) ? row : previous);
            }
            previous = row;
        }
        long shares = key.isEmpty() || added == 0 ? 0 : (removed + KEYS_IN_MEMORY - 1) / KEYS_IN_MEMORY;
        for (long share = 0; share < shares; share++) {
            compareUnderKeys(share, shares);
        }
    }

    private void compareUnderKeys(long share, long shares) {
        Map<KeyText, List<Found>> first = new HashMap<>();
        for (ArchiveRow row : transaction) {
            if (!adds(row) && Math.floorMod(keyOf(row).hashCode(), shares) == share) {
                first.computeIfAbsent(keyOf(row), unused -> found(row));
            }
        }
        for (ArchiveRow row : transaction) {
            List<Found> before = adds(row) ? first.get(keyOf(row)) : null;
            if (before != null) {
                compare(before, row);
            }
        }
    }

    private static boolean areLinked(ArchiveRow one, ArchiveRow next) {
        Lsn seqval = next.image().seqval();
        return next.image().operation() == Operation.AFTER_UPDATE
                || (adds(one) != adds(next)
                        && seqval != null
                        && seqval.equals(one.image().seqval()));
    }

    private List<Found> found(ArchiveRow row) {
        return slots(row).stream().map(slot -> Found.in(row.image(), slot)).toList();
    }

    /** A transaction's rows have one shape. */
    private void compare(List<Found> before, ArchiveRow after) {
        List<Shape.Slot> slots = slots(after);
        for (int i = 0; i < slots.size(); i++) {
            if (before.get(i).differsFrom(after.image(), slots.get(i))) {
                changed.computeIfAbsent(slots.get(i).number(), unused -> new BitSet())
                        .set(place(after));
            }
        }
    }

    private List<Shape.Slot> slots(ArchiveRow row) {
        return row.image().shape().columns().stream()
                .filter(slot -> slot.holdsValues() && columns.contains(slot.name()))
                .toList();
    }

    private KeyText keyOf(ArchiveRow row) {
        return KeyText.of(row.image(), key);
    }

    private static int place(ArchiveRow row) {
        return Math.toIntExact(row.number() - row.transaction());
    }

    private static boolean adds(ArchiveRow row) {
        return row.image().operation().adds();
    }
}
