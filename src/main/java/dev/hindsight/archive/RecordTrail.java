package dev.hindsight.archive;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.RowChanges.Doubt;
import dev.hindsight.archive.RowChanges.Step;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeySpellings;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Lsn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows records from key to key, a transaction at a time.
 *
 * <p>A record keeps its key across a delete and a re-insert. It gives the key up when it moves, or when another record
 * moves there. Within a transaction two records can be under one key, so a removed image is that of the record which
 * arrived with the same values, and otherwise that of the one which was there before.
 *
 * <pre>
 * operation  id  email          operation  id  email
 *     3       1  ann@   Ann         3       1  ann@   Ann
 *     4       2  ann@   Ann         4       2  ann@   Ann
 *     3       2  ann@   Ann         3       2  bo@    Bo, who was at 2
 *     4       3  ann@   Ann         4       1  bo@    Bo
 * </pre>
 */
public final class RecordTrail {
    private final ArchivedTable table;
    private final List<String> keyColumns;
    private final KeySpellings spellings;
    private final Set<KeyText> watched;
    private final Set<String> erasedColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    /** Who last had each watched key, and each erased record's key. */
    private final Map<KeyText, Life> holders = new HashMap<>();

    /** One record, under whichever keys. */
    public static final class Life {
        final Set<Integer> erasures = new TreeSet<>();
        final Set<KeyText> keys = new HashSet<>();
    }

    /**
     * An archived row, and whose it is.
     *
     * @param key as it is spelled today
     * @param spelled as the row has it
     */
    public record Sighting(long row, KeyText key, KeyText spelled, Life life) {}

    /**
     * What a transaction showed.
     *
     * @param rows in the order of their numbers
     * @param holders who has each key afterwards, among those that were followed
     * @param ends where each record was last
     * @param vanished where a record may have gone to another key unseen
     * @param appeared where a record may have come from another key unseen
     */
    public record Passage(
            @Nullable Lsn lsn,
            long lastRow,
            List<Sighting> rows,
            Map<KeyText, Optional<Life>> holders,
            Map<Life, Sighting> ends,
            List<Sighting> vanished,
            List<Sighting> appeared) {}

    /** Follows whichever records have the watched keys, and the erased records that it is told of. */
    public RecordTrail(ArchivedTable table, List<String> keyColumns, Set<KeyText> watched) {
        this.table = table;
        this.keyColumns = keyColumns;
        this.watched = watched;
        spellings = new KeySpellings(table, keyColumns);
        table.erasures().forEach(erasure -> erasedColumns.addAll(erasure.columns()));
    }

    /** Says where an erased record is now, and which keys it has had. */
    void place(KeyText key, int erasure, Set<KeyText> keys) {
        Life life = holders.computeIfAbsent(key, unused -> new Life());
        life.erasures.add(erasure);
        life.keys.addAll(keys);
    }

    /** As it is spelled today. */
    public KeyText key(Image image) {
        return spellings.of(image);
    }

    /** Empty if the transaction touches nothing that is followed. */
    public Optional<Passage> follow(Iterable<ArchiveRow> transaction) {
        Set<KeyText> keys = new LinkedHashSet<>();
        ArchiveRow last = null;
        for (ArchiveRow row : transaction) {
            KeyText key = key(row.image());
            if (holders.containsKey(key) || watched.contains(key)) {
                keys.add(key);
            }
            last = row;
        }
        if (last == null || keys.isEmpty()) {
            return Optional.empty();
        }
        Walk walk;
        // An erased record may move on from the key that it has moved to.
        do {
            walk = new Walk(RowChanges.of(transaction, keys, rules(last)), last);
        } while (keys.addAll(walk.keysOfErased()));
        Passage passage = walk.passage(keys);
        passage.rows().forEach(row -> row.life().keys.add(row.key()));
        passage.holders()
                .forEach((key, holder) -> holders.compute(
                        key, (unused, old) -> holder.filter(life -> watched.contains(key) || !life.erasures.isEmpty())
                                .orElse(null)));
        return Optional.of(passage);
    }

    /** A repair takes the images that it removes from the archive, where erased values are gone. */
    private RowChanges.Rules rules(ArchiveRow row) {
        boolean repair = row.stamp().origin() == Origin.REPAIR;
        boolean restored = repair
                && table.gaps().stream()
                        .anyMatch(gap -> gap.firstRow() == row.transaction()
                                && gap.cause().restartsLog());
        return new RowChanges.Rules(
                this::key,
                slot -> !slot.type().isLegacyLargeObject()
                        && !(repair && erasedColumns.contains(slot.name()))
                        && keyColumns.stream().noneMatch(slot.name()::equalsIgnoreCase),
                image -> {
                    KeyText key = key(image);
                    Set<Object> names = new HashSet<>(List.of(folded(key)));
                    if (image.operation().adds()) {
                        names.add(key);
                    } else if (restored && holders.containsKey(key)) {
                        names.addAll(holders.get(key).keys);
                    }
                    return names;
                });
    }

    /** As most collations compare. */
    private static List<String> folded(KeyText key) {
        return key.values().stream()
                .map(value -> Objects.toString(value).stripTrailing().toUpperCase(Locale.ROOT))
                .toList();
    }

    private static boolean sameValues(Image one, Image other) {
        List<Shape.Slot> slots = one.shape().columns();
        return IntStream.range(0, slots.size())
                .allMatch(i -> Objects.deepEquals(one.values()[i], other.values()[i])
                        || one.unrecorded().contains(slots.get(i).number())
                        || other.unrecorded().contains(slots.get(i).number()));
    }

    /** An image that this transaction has added, and not removed again. */
    private record Arrival(ArchiveRow row, Life life) {}

    /** One key during a transaction. */
    private static final class Place {
        final Life prior;
        final List<Arrival> arrivals = new ArrayList<>();
        /** The transaction's steps that have yet to remove an image here. */
        final Deque<Step> removals = new ArrayDeque<>();

        boolean priorSeen;
        /** Whose an insert would be. */
        @Nullable
        Life keeper;

        Place(Life prior) {
            this.prior = prior;
            keeper = prior;
        }

        Life remove(ArchiveRow row) {
            int found = arrivals.size() - 1;
            while (found >= 0
                    && !(arrivals.get(found).row().number() < row.number()
                            && sameValues(arrivals.get(found).row().image(), row.image()))) {
                found--;
            }
            if (found < 0 && (!priorSeen || arrivals.isEmpty())) {
                priorSeen = true;
                return prior;
            }
            return arrivals.remove(found < 0 ? arrivals.size() - 1 : found).life();
        }

        Optional<Life> holder() {
            return Optional.ofNullable(
                    arrivals.isEmpty()
                            ? keeper
                            : arrivals.get(arrivals.size() - 1).life());
        }
    }

    /** Takes one transaction's steps. It changes nothing outside itself, so it can be made again with more of them. */
    private final class Walk {
        private final ArchiveRow last;
        private final Map<KeyText, Place> places = new HashMap<>();
        private final List<Sighting> rows = new ArrayList<>();
        private final Map<Life, Sighting> ends = new LinkedHashMap<>();
        private final List<Sighting> vanished = new ArrayList<>();
        private final List<Sighting> appeared = new ArrayList<>();

        Walk(List<Step> steps, ArchiveRow last) {
            this.last = last;
            steps.stream().filter(step -> step.removed() != null).forEach(step -> place(requireNonNull(step.removed()))
                    .removals
                    .add(step));
            steps.forEach(this::take);
        }

        private void take(Step step) {
            ArchiveRow removed = step.removed();
            ArchiveRow added = step.added();
            if (removed == null) {
                arrive(requireNonNull(added), inserted(step), true, step.doubt() == Doubt.NONE ? null : appeared);
                return;
            }
            Place from = place(removed);
            from.removals.remove();
            boolean moves = added != null && !key(removed.image()).equals(key(added.image()));
            boolean stranger = moves && mayBeShared(removed) && from.prior.erasures.isEmpty();
            Life life = stranger ? new Life() : from.remove(removed);
            if (!stranger) {
                from.keeper = moves ? null : life;
            }
            see(removed, life, step.doubt() == Doubt.NONE ? null : vanished);
            if (added != null && moves && mayBeShared(added)) {
                place(added);
                see(added, life, vanished);
            } else if (added != null) {
                arrive(added, life, !moves, stranger ? appeared : null);
            }
        }

        /** Many rows may lack a key that is no index, so NULL does not tell whose the other rows under it are. */
        private boolean mayBeShared(ArchiveRow row) {
            return key(row.image()).values().stream().anyMatch(Objects::isNull);
        }

        private void arrive(ArchiveRow row, Life life, boolean stays, @Nullable List<Sighting> doubts) {
            Place place = place(row);
            place.keeper = stays ? life : null;
            place.arrivals.add(new Arrival(row, life));
            see(row, life, doubts);
        }

        /** An insert is the key's last record again, unless that is still there or the row was another key's. */
        private Life inserted(Step step) {
            ArchiveRow row = requireNonNull(step.added());
            Place place = place(row);
            // Twins in a repair may differ in what was erased.
            boolean fromElsewhere = step.doubt() == Doubt.TWIN && row.stamp().origin() != Origin.REPAIR;
            Step later = place.removals.peek();
            boolean taken = !place.priorSeen
                    && later != null
                    && later.added() != null
                    && !sameValues(requireNonNull(later.removed()).image(), row.image());
            return place.keeper == null || fromElsewhere || taken ? new Life() : place.keeper;
        }

        private void see(ArchiveRow row, Life life, @Nullable List<Sighting> doubts) {
            KeyText key = key(row.image());
            KeyText spelled = KeyText.of(row.image(), keyColumns);
            // An erasure of many keys keeps all their sightings, so equal keys share one object.
            Sighting sighting = new Sighting(row.number(), key, spelled.equals(key) ? key : spelled, life);
            rows.add(sighting);
            ends.put(life, sighting);
            if (doubts != null) {
                doubts.add(sighting);
            }
        }

        private Place place(ArchiveRow row) {
            return places.computeIfAbsent(key(row.image()), key -> new Place(holders.getOrDefault(key, new Life())));
        }

        List<KeyText> keysOfErased() {
            return rows.stream()
                    .filter(row -> !row.life().erasures.isEmpty())
                    .map(Sighting::key)
                    .toList();
        }

        Passage passage(Set<KeyText> keys) {
            Map<KeyText, Optional<Life>> after = new LinkedHashMap<>();
            for (KeyText key : keys) {
                Place place = requireNonNull(places.get(key));
                after.put(key, place.holder());
                // The newcomer may be the erased record itself, back from a key that it was never seen to take.
                if (!place.prior.erasures.isEmpty() && !ends.containsKey(place.prior)) {
                    vanished.add(new Sighting(last.transaction(), key, key, place.prior));
                }
            }
            rows.sort(Comparator.comparingLong(Sighting::row));
            return new Passage(last.stamp().lsn(), last.number(), rows, after, ends, vanished, appeared);
        }
    }
}
