package dev.hindsight.erase;

import dev.hindsight.archive.ErasureWriter;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Operation;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides what an erasure leaves of each row: its other values, and a note of which erased ones it had changed. */
final class RowRewriter {
    private final ErasureRequest request;
    private final RowSet erased;
    private final ErasedChanges changes;
    private final ErasureWriter writer;
    private final List<String> columns;
    private @Nullable ArchiveRow previous;

    RowRewriter(ErasureRequest request, RowSet erased, ErasedChanges changes, ErasureWriter writer) {
        this.request = request;
        this.erased = erased;
        this.changes = changes;
        this.writer = writer;
        columns = request.columnNames();
    }

    /** Takes rows in order: the erased ones, and those of other records that must note a change and keep their values. */
    void take(ArchiveRow row) {
        Image image = row.image();
        if (!erased.has(row.number())) {
            rewrite(row, image.values(), changes.at(row.number()).orElseThrow());
            return;
        }
        rewrite(row, without(image, columns), changes.at(row.number()).orElseGet(() -> changedByUpdate(row)));
        previous = row;
    }

    /** An image's values without some, whose names match in any letter case. */
    static @Nullable Object[] without(Image image, Collection<String> columns) {
        @Nullable Object[] values = image.values().clone();
        for (int i = 0; i < values.length; i++) {
            if (columns.stream().anyMatch(image.shape().columns().get(i).name()::equalsIgnoreCase)) {
                values[i] = null;
            }
        }
        return values;
    }

    /** An update in the middle of a transaction opens no version, but history shows it under its key. */
    private Set<String> changedByUpdate(ArchiveRow row) {
        ArchiveRow before = previous;
        if (before == null
                || row.image().operation() != Operation.AFTER_UPDATE
                || before.number() != row.number() - 1
                || !key(before).equals(key(row))) {
            return Set.of();
        }
        return columns.stream()
                .filter(column -> !Objects.deepEquals(
                        before.image().value(column), row.image().value(column)))
                .collect(Collectors.toSet());
    }

    private KeyText key(ArchiveRow row) {
        return KeyText.of(row.image(), request.table().registration().key());
    }

    private void rewrite(ArchiveRow row, @Nullable Object[] values, Set<String> changed) {
        Image old = row.image();
        Set<Integer> numbers = new TreeSet<>(row.erasedChanges());
        changed.forEach(column -> old.shape().column(column).ifPresent(slot -> numbers.add(slot.number())));
        // A record's rows are all listed, even those with nothing to lose, since it is by them that queries find its
        // keys.
        if (!erased.isAll() || numbers.size() > row.erasedChanges().size() || !Arrays.equals(values, old.values())) {
            writer.replace(erased.placeOf(row.number()), row, values, List.copyOf(numbers));
        }
    }
}
