package dev.hindsight.archive;

import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Passage;
import dev.hindsight.archive.RecordTrail.Sighting;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.ErasedKey.Event;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeySpellings;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Lsn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's rows are those of erased records: an erasure's key from the start, and then as its trail says. A
 * trail has each key as its rows spell it, so that an auditor need not know how the server converts a retyped key.
 */
public final class ErasedKeys {
    private final ArchivedTable table;
    private final Map<Integer, Erasure> erasures = new HashMap<>();
    private final Map<List<String>, KeySpellings> spellings = new LinkedHashMap<>();
    /** By a key as it is spelled today: the keys of the spans that stand for it. */
    private final Map<KeyText, Set<KeyText>> spelledAs = new LinkedHashMap<>();
    /** By key and erasure: the rows from which the key is that erasure's record's, and from which it is not. */
    private final Map<KeyText, Map<Integer, NavigableMap<Long, Boolean>>> spans = new LinkedHashMap<>();

    private final int stored;
    private final List<ErasedKey> added = new ArrayList<>();

    public ErasedKeys(ArchivedTable table) {
        this.table = table;
        stored = table.erasures().stream()
                .mapToInt(erasure -> erasure.trail().size())
                .sum();
        table.erasures().forEach(this::add);
    }

    void add(Erasure erasure) {
        erasures.put(erasure.number(), erasure);
        span(KeyText.of(erasure), erasure.number()).put(0L, true);
        for (ErasedKey step : erasure.trail()) {
            apply(step, KeyText.of(erasure, step));
        }
    }

    /** The warning for a key at which a record cannot be followed. */
    public static String doubt(KeyText key, @Nullable Lsn lsn) {
        return "The record with " + key + " cannot be followed through the transaction at LSN " + lsn
                + ". It may have changed its key there, as in a bulk update or a gap, and its values under any other"
                + " key are not erased. Look at transaction " + lsn
                + ", and erase that key too if it is this record's.";
    }

    private void apply(ErasedKey step, KeyText key) {
        if (step.event() != Event.LOST) {
            span(key, step.erasureNumber()).put(step.fromRow(), step.event() == Event.TAKEN);
        }
    }

    private NavigableMap<Long, Boolean> span(KeyText key, int erasure) {
        spellings
                .computeIfAbsent(key.columns(), columns -> new KeySpellings(table, columns))
                .of(key)
                .forEach(today -> spelledAs
                        .computeIfAbsent(today, unused -> new LinkedHashSet<>())
                        .add(key));
        return spans.computeIfAbsent(key, unused -> new TreeMap<>())
                .computeIfAbsent(erasure, unused -> new TreeMap<>(Map.of(0L, false)));
    }

    /** The numbers of the erasures whose record an archived row is. */
    public Set<Integer> erasuresOf(ArchiveRow row) {
        Set<Integer> found = new TreeSet<>();
        spellings.keySet().forEach(columns -> found.addAll(erasuresAt(KeyText.of(row.image(), columns), row.number())));
        return found;
    }

    /** The names of the columns that are erased in an archived row. */
    public Set<String> columnsOf(ArchiveRow row) {
        return columns(erasuresOf(row));
    }

    /** Those that are erased under an image's key at a row, or at any later one. */
    Set<String> columnsFrom(long row, Image image) {
        return columns(spellings.values().stream()
                .flatMap(each -> spellingsOf(each.of(image)).stream())
                .flatMap(key ->
                        erasuresUnder(
                                key,
                                span -> holds(span, row)
                                        || span.tailMap(row, true).containsValue(true))
                                .stream())
                .toList());
    }

    private static boolean holds(NavigableMap<Long, Boolean> span, long row) {
        Map.Entry<Long, Boolean> since = span.floorEntry(row);
        return since != null && since.getValue();
    }

    private List<KeyText> spellingsOf(KeyText today) {
        return List.copyOf(spelledAs.getOrDefault(today, Set.of()));
    }

    private List<Integer> erasuresAt(KeyText key, long row) {
        return erasuresUnder(key, span -> holds(span, row));
    }

    private List<Integer> erasuresUnder(KeyText key, Predicate<NavigableMap<Long, Boolean>> test) {
        return spans.getOrDefault(key, Map.of()).entrySet().stream()
                .filter(span -> test.test(span.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    Set<String> columns(Collection<Integer> numbers) {
        Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        numbers.stream().map(erasures::get).forEach(erasure -> columns.addAll(erasure.columns()));
        return columns;
    }

    /** For each set of key columns, a trail that starts where the erased records are now. An erasure of all keys needs none. */
    List<RecordTrail> trails() {
        Map<Integer, Set<KeyText>> keysOf = new HashMap<>();
        spelledAs.forEach((today, keys) -> keys.stream()
                .flatMap(key -> erasuresUnder(key, span -> true).stream())
                .forEach(number -> keysOf.computeIfAbsent(number, unused -> new HashSet<>())
                        .add(today)));
        Map<List<String>, RecordTrail> trails = new LinkedHashMap<>();
        spelledAs.forEach((today, keys) -> {
            if (today.equals(KeyText.ALL)) {
                return;
            }
            RecordTrail trail =
                    trails.computeIfAbsent(today.columns(), columns -> new RecordTrail(table, columns, Set.of()));
            keys.stream()
                    .flatMap(key -> erasuresAt(key, Long.MAX_VALUE).stream())
                    .forEach(number -> trail.place(today, number, keysOf.getOrDefault(number, Set.of())));
        });
        return List.copyOf(trails.values());
    }

    /**
     * Adds the steps that make the spans agree with a transaction.
     *
     * @param erasuresOf a record's, among those that are {@code followed}
     */
    void record(Passage passage, Predicate<Integer> followed, Function<Life, Set<Integer>> erasuresOf) {
        for (Sighting row : passage.rows()) {
            settle(row.spelled(), row.row(), erasuresOf.apply(row.life()), followed, passage.lsn());
        }
        long next = passage.lastRow() + 1;
        passage.holders().forEach((today, holder) -> {
            Set<Integer> wanted = holder.map(erasuresOf).orElse(Set.of());
            settle(today, next, wanted, followed, passage.lsn());
            // A record that leaves a key leaves each of its spellings.
            spellingsOf(today).forEach(key -> leave(key, next, wanted, followed, passage.lsn()));
        });
    }

    private void leave(KeyText key, long row, Set<Integer> kept, Predicate<Integer> followed, @Nullable Lsn lsn) {
        erasuresAt(key, row).stream()
                .filter(number -> followed.test(number) && !kept.contains(number))
                .forEach(number -> add(number, Event.LEFT, row, key, lsn));
    }

    private void settle(KeyText key, long row, Set<Integer> wanted, Predicate<Integer> followed, @Nullable Lsn lsn) {
        leave(key, row, wanted, followed, lsn);
        List<Integer> held = erasuresAt(key, row);
        wanted.stream()
                .filter(number -> !held.contains(number))
                .forEach(number -> add(number, Event.TAKEN, row, key, lsn));
    }

    void add(int erasure, Event event, long row, KeyText key, @Nullable Lsn lsn) {
        ErasedKey step = new ErasedKey(table.id(), stored + added.size() + 1, erasure, event, row, key.values(), lsn);
        added.add(step);
        apply(step, key);
    }

    /** The steps that are yet to be stored. */
    List<ErasedKey> added() {
        return added;
    }
}
