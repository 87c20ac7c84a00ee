package dev.hindsight.erase;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.seal.ErasedRow;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.archive.seal.Salts;
import dev.hindsight.cdc.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the rows that an erasure leaves. Each gets a new salt, so that its old digest can confirm nothing. */
final class RowRewriter {
    private final ErasureRequest request;
    private final ErasedChanges changes;
    private final Consumer<@Nullable Object[]> out;
    private final ArchiveLayout layout;
    private final RowDigests digests;
    private final Salts salts = new Salts();
    private final List<ErasedRow> erased = new ArrayList<>();
    private @Nullable ArchiveRow previous;

    RowRewriter(ErasureRequest request, ErasedChanges changes, Consumer<@Nullable Object[]> out) {
        this.request = request;
        this.changes = changes;
        this.out = out;
        layout = request.table().layout();
        digests = new RowDigests(layout);
    }

    /** Takes the key's rows in order. */
    void blank(ArchiveRow row) {
        Image image = row.image();
        @Nullable Object[] values = image.values().clone();
        request.columnNames().stream()
                .mapToInt(image.shape()::indexOf)
                .filter(place -> place >= 0)
                .forEach(place -> values[place] = null);
        rewrite(row, values, changes.at(row.number()).orElseGet(() -> changedByUpdate(row)));
        previous = row;
    }

    /** Takes a row of another key, which keeps its values. */
    void mark(ArchiveRow row) {
        rewrite(row, row.image().values(), changes.at(row.number()).orElseThrow());
    }

    /** An update in the middle of a transaction opens no version, but history shows it. */
    private Set<String> changedByUpdate(ArchiveRow row) {
        ArchiveRow before = previous;
        if (before == null
                || row.image().operation() != Operation.AFTER_UPDATE
                || before.number() != row.number() - 1) {
            return Set.of();
        }
        return request.columnNames().stream()
                .filter(column -> !Objects.deepEquals(
                        before.image().value(column), row.image().value(column)))
                .collect(Collectors.toSet());
    }

    private void rewrite(ArchiveRow row, @Nullable Object[] values, Set<String> changed) {
        Image old = row.image();
        Set<Integer> numbers = new TreeSet<>(row.erasedChanges());
        changed.forEach(column -> old.shape().column(column).ifPresent(slot -> numbers.add(slot.number())));
        Image image = new Image(
                old.operation(), old.seqval(), old.commandId(), old.mask(), old.shape(), values, old.unrecorded());
        ArchiveRow rewritten =
                new ArchiveRow(row.number(), row.transaction(), row.stamp(), image, List.copyOf(numbers), salts.next());
        @Nullable Object[] stored = layout.stored(rewritten);
        ArchivedTable table = request.table();
        erased.add(new ErasedRow(
                table.id(),
                table.erasures().size() + 1,
                row.number(),
                digests.of(row, layout.stored(row)),
                digests.of(rewritten, stored)));
        out.accept(stored);
    }

    /** In the order of the rows. */
    List<ErasedRow> erasedRows() {
        return erased.stream().sorted(Comparator.comparingLong(ErasedRow::row)).toList();
    }
}
