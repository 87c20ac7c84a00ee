package dev.hindsight.archive;

import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Passage;
import dev.hindsight.archive.RecordTrail.Sighting;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes erased values out of new rows before anything can store them, and notes where such a value changed. The log can
 * put a record's new key before its old one, so a table with an erasure has each transaction held back until it ends.
 */
public final class ErasedValues {
    private final ArchivedTable table;
    private final Set<String> ofAllKeys;
    /** Made at the first row, since most polls bring none and a table may have many thousands of erasures. */
    private @Nullable Followed followed;

    private record Followed(ErasedKeys keys, List<RecordTrail> trails) {}

    public ErasedValues(ArchivedTable table) {
        this.table = table;
        ofAllKeys = table.erasedForAllKeys();
    }

    private Followed followed() {
        if (followed == null) {
            ErasedKeys keys = new ErasedKeys(table);
            followed = new Followed(keys, keys.trails());
        }
        return followed;
    }

    private ErasedKeys keys() {
        return followed().keys();
    }

    /** For the transactions that come next after the archive's. {@code lastRow} is no lower than the archive's. */
    public void follow(long lastRow, Consumer<RowSink> source, Consumer<ArchiveRow> rows) {
        if (table.erasures().isEmpty()) {
            source.accept(new RowSink(lastRow, rows));
        } else {
            WholeTransactions.forEach(
                    table.layout(),
                    held -> source.accept(new RowSink(lastRow, held)),
                    transaction -> blank(transaction, rows));
        }
    }

    /** For rows of another moment, as a snapshot's: blanks the keys that erased records have, or were followed to. */
    public void byKey(long lastRow, Consumer<RowSink> source, Consumer<ArchiveRow> rows) {
        long next = table.position().lastRow() + 1;
        source.accept(new RowSink(
                lastRow,
                table.erasures().isEmpty()
                        ? rows
                        : row -> rows.accept(without(row, keys().columnsFrom(next, row.image()), Set.of()))));
    }

    /** Where the records were followed to, or lost. */
    List<ErasedKey> steps() {
        return followed == null ? List.of() : keys().added();
    }

    private void blank(Iterable<ArchiveRow> transaction, Consumer<ArchiveRow> rows) {
        List<Passage> passages = new ArrayList<>();
        followed().trails().forEach(trail -> trail.follow(transaction).ifPresent(passages::add));
        if (passages.isEmpty() && ofAllKeys.isEmpty()) {
            transaction.forEach(rows);
            return;
        }
        Map<Long, @Nullable ArchiveRow> seen = new HashMap<>();
        for (Passage passage : passages) {
            keys().record(passage, erasure -> true, life -> life.erasures);
            for (Sighting lost : passage.vanished()) {
                lost.life().erasures.forEach(erasure -> keys().add(
                                erasure, ErasedKey.Event.LOST, lost.row(), lost.key(), passage.lsn()));
            }
            passage.rows().forEach(row -> seen.put(row.row(), null));
        }
        if (!seen.isEmpty()) {
            transaction.forEach(row -> seen.replace(row.number(), row));
        }
        Map<Long, Set<Integer>> changes = new HashMap<>();
        passages.forEach(passage -> noteChanges(passage, seen, changes));
        ColumnChanges inAnyKey =
                ColumnChanges.in(transaction, table.registration().key(), ofAllKeys);
        for (ArchiveRow row : transaction) {
            Set<Integer> changed = new TreeSet<>(inAnyKey.at(row));
            changed.addAll(changes.getOrDefault(row.number(), Set.of()));
            rows.accept(without(row, seen.containsKey(row.number()) ? keys().columnsOf(row) : ofAllKeys, changed));
        }
    }

    /** Compares each added image with what its key held before the transaction, and a record's last with its first. */
    private void noteChanges(Passage passage, Map<Long, @Nullable ArchiveRow> seen, Map<Long, Set<Integer>> changes) {
        Map<KeyText, ArchiveRow> firstUnderKey = new HashMap<>();
        Map<Life, ArchiveRow> firstOfRecord = new HashMap<>();
        for (Sighting sighting : passage.rows()) {
            ArchiveRow row = Objects.requireNonNull(seen.get(sighting.row()));
            if (!row.image().operation().adds()) {
                firstUnderKey.putIfAbsent(sighting.key(), row);
                firstOfRecord.putIfAbsent(sighting.life(), row);
            }
        }
        for (Sighting sighting : passage.rows()) {
            ArchiveRow row = Objects.requireNonNull(seen.get(sighting.row()));
            if (row.image().operation().adds()) {
                Set<Integer> changed = changes.computeIfAbsent(row.number(), unused -> new TreeSet<>());
                noteHidden(firstUnderKey.get(sighting.key()), row, changed);
                if (sighting.equals(passage.ends().get(sighting.life()))) {
                    noteHidden(firstOfRecord.get(sighting.life()), row, changed);
                }
            }
        }
    }

    /** Adds the columns that differ between two images, and will be NULL in both. */
    private void noteHidden(@Nullable ArchiveRow before, ArchiveRow after, Set<Integer> changed) {
        if (before == null) {
            return;
        }
        Set<String> goneBefore = keys().columnsOf(before);
        Set<String> goneAfter = keys().columnsOf(after);
        for (Shape.Slot slot : after.image().shape().columns()) {
            String name = slot.name();
            if (slot.holdsValues()
                    && (goneBefore.contains(name) || goneAfter.contains(name))
                    && (goneBefore.contains(name) || before.image().value(name) == null)
                    && (goneAfter.contains(name) || after.image().value(name) == null)
                    && ColumnChanges.differs(before.image(), after.image(), slot)) {
                changed.add(slot.number());
            }
        }
    }

    private static ArchiveRow without(ArchiveRow row, Set<String> columns, Set<Integer> changed) {
        Image image = row.image();
        for (int i = 0; i < image.values().length; i++) {
            if (columns.contains(image.shape().columns().get(i).name())) {
                image.values()[i] = null;
            }
        }
        return new ArchiveRow(row.number(), row.transaction(), row.stamp(), image, List.copyOf(changed), row.salt());
    }
}
