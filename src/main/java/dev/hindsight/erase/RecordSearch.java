package dev.hindsight.erase;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.RecordTrail;
import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Passage;
import dev.hindsight.archive.RecordTrail.Sighting;
import dev.hindsight.archive.WholeTransactions;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.KeySpellings;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.erase.Subjects.NamedKey;
import dev.hindsight.report.Failure;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * Finds the records that some keys name. It takes the same few queries for any number of keys, and one more round for each
 * change of key that it follows.
 *
 * <p>A key names the records whose last key it is, deleted ones too, since no other key would reach them. A key that
 * every record has left names the last one to leave.
 */
final class RecordSearch {
    private static final String NUMBER = "number";

    private final Warehouse warehouse;
    private final ArchivedTable table;
    private final List<NamedKey> named;
    /** By the place of a named key: how the archive spells it, in the order of the last rows. */
    private final Map<Integer, Set<KeyText>> spellings = new HashMap<>();
    /** A row for each key that is followed. */
    private final Map<KeyText, Long> examples = new HashMap<>();

    private final Set<String> warnings = new LinkedHashSet<>();
    private List<Passage> passages = List.of();

    /**
     * @param records one for each named key
     * @param passages the transactions that touch their keys
     * @param warnings about what the erasure leaves, or may leave
     */
    record Found(List<ErasedRecord> records, List<Passage> passages, List<String> warnings) {}

    private RecordSearch(Warehouse warehouse, ArchivedTable table, List<NamedKey> named) {
        this.warehouse = warehouse;
        this.table = table;
        this.named = named;
    }

    static Found run(Warehouse warehouse, ArchivedTable table, List<NamedKey> named) {
        RecordSearch search = new RecordSearch(warehouse, table, named);
        if (table.adoption() == null && !named.isEmpty()) {
            search.findKeys();
            search.followRecords();
        }
        List<ErasedRecord> records = search.records();
        return new Found(records, search.passages, List.copyOf(search.warnings));
    }

    private void findKeys() {
        Dialect dialect = warehouse.dialect();
        ArchiveLayout layout = table.layout();
        KeySpellings today = new KeySpellings(table, table.registration().key());
        try (Stages stages = new Stages(warehouse)) {
            Stage keys = table.key()
                    .stage(
                            stages,
                            named.stream().map(each -> each.key().values()).toList());
            Alias k = Alias.of(keys.table(), "k");
            Alias a = Alias.of(dialect.table(layout.definition().name()), "a");
            List<Field<?>> fields = new ArrayList<>(layout.fields(a));
            // No source column's name starts so.
            fields.add(k.get(Key.PLACE).as("_place"));
            List<SqlType> types = new ArrayList<>(layout.definition().types());
            types.add(SqlType.BIGINT);
            Select<?> query = DSL.select(fields)
                    .from(k.table())
                    .join(a.table())
                    .on(table.key().isOf(dialect, a, k))
                    .orderBy(a.get(ArchiveLayout.ROW));
            Sql.forEach(warehouse, query, types, stored -> {
                ArchiveRow row = layout.read(stored);
                KeyText key = today.of(row.image());
                Set<KeyText> its = spellings.computeIfAbsent(
                        Math.toIntExact((Long) requireNonNull(stored[stored.length - 1])),
                        place -> new LinkedHashSet<>());
                its.remove(key);
                its.add(key);
                examples.put(key, row.number());
            });
            if (!examples.isEmpty()) {
                KeyObstacle.find(stages, table, table.key(), table.key().among(dialect, keys))
                        .ifPresent(this::report);
            }
        }
    }

    /** Fails where a change of type has given a key to two records, since the other one's values would go too. */
    private void report(KeyObstacle obstacle) {
        boolean one = named.size() == 1;
        if (obstacle.merges()) {
            throw Failure.badInput(obstacle.description() + " Nothing was erased, since "
                    + (one ? named.get(0).key() : "the key of that row") + " would name both records.");
        }
        warnings.add(
                obstacle.description() + " Rows that spell " + (one ? "this" : "a")
                        + " record's key otherwise keep their values: look at changes --mode all-with-old, and erase that key too.");
    }

    private void followRecords() {
        Set<KeyText> keys = Set.copyOf(examples.keySet());
        for (int known = 0; known < examples.size(); ) {
            known = examples.size();
            // The last round's are let go first, as they fill most of the heap that an erasure needs.
            passages = List.of();
            passages = passages();
            Set<Life> holders = sightings()
                    .filter(row -> keys.contains(row.key()))
                    .map(Sighting::life)
                    .collect(Collectors.toSet());
            sightings()
                    .filter(row -> holders.contains(row.life()))
                    .forEach(row -> examples.putIfAbsent(row.key(), row.row()));
        }
    }

    private Stream<Sighting> sightings() {
        return passages.stream().flatMap(passage -> passage.rows().stream());
    }

    /** Reads the whole transactions that touch some keys, but of a snapshot only those keys' rows. */
    private List<Passage> passages() {
        Dialect dialect = warehouse.dialect();
        RecordTrail trail = new RecordTrail(table, table.registration().key(), examples.keySet());
        List<Passage> found = new ArrayList<>();
        try (Stages stages = new Stages(warehouse)) {
            Alias e = Alias.of(
                    stages.of(table.rows(dialect, RowSet.numbered(stages, examples.values())))
                            .table(),
                    "e");
            Alias k = Alias.of(table.rows(dialect, row -> DSL.noCondition()), "k");
            Field<Long> only = DSL.when(ArchiveLayout.isOf(k, Origin.INITIAL), k.number(ArchiveLayout.ROW))
                    .otherwise(Sql.ZERO);
            Alias t = Alias.of(
                    stages.of(DSL.selectDistinct(
                                            k.get(ArchiveLayout.TRANSACTION).as(NUMBER), only.as("only_row"))
                                    .from(k.table())
                                    .whereExists(DSL.selectOne()
                                            .from(e.table())
                                            .where(Sql.pairwise(
                                                    table.key().of(dialect, e),
                                                    table.key().of(dialect, k),
                                                    dialect::sameInJoin))))
                            .table(),
                    "t");
            Function<Alias, Condition> wanted = row -> DSL.exists(DSL.selectOne()
                    .from(t.table())
                    .where(
                            t.get(NUMBER).eq(row.get(ArchiveLayout.TRANSACTION)),
                            t.number("only_row")
                                    .eq(DSL.when(ArchiveLayout.isOf(row, Origin.INITIAL), row.number(ArchiveLayout.ROW))
                                            .otherwise(Sql.ZERO))));
            WholeTransactions.forEach(
                    table.layout(),
                    rows -> table.layout().forEach(warehouse, wanted, rows),
                    transaction -> trail.follow(transaction).ifPresent(found::add));
        }
        return found;
    }

    private List<ErasedRecord> records() {
        Map<Life, KeyText> lastKeys = new HashMap<>();
        passages.forEach(passage -> passage.ends().forEach((life, row) -> lastKeys.put(life, row.key())));
        Map<KeyText, List<Sighting>> byKey = sightings().collect(Collectors.groupingBy(Sighting::key));
        Map<Life, List<Sighting>> byLife = sightings().collect(Collectors.groupingBy(Sighting::life));
        List<ErasedRecord> records = new ArrayList<>();
        Map<Life, KeyText> onceHeld = new LinkedHashMap<>();
        for (int place = 0; place < named.size(); place++) {
            List<KeyText> keys = List.copyOf(spellings.getOrDefault(place, Set.of()));
            List<Life> holders = inOrder(keys, byKey).map(Sighting::life).toList();
            Set<Life> lives = new HashSet<>(holders);
            lives.removeIf(life -> !keys.contains(lastKeys.get(life)));
            if (lives.isEmpty() && !holders.isEmpty()) {
                lives.add(holders.get(holders.size() - 1));
            }
            KeyText key =
                    keys.isEmpty() ? Subjects.textOf(table, named.get(place).key()) : keys.get(keys.size() - 1);
            holders.forEach(life -> onceHeld.putIfAbsent(life, key));
            records.add(new ErasedRecord(
                    named.get(place), key, lives, inOrder(lives, byLife).toList()));
        }
        Set<Life> erased =
                records.stream().flatMap(record -> record.lives().stream()).collect(Collectors.toSet());
        onceHeld.keySet().removeAll(erased);
        onceHeld.forEach((life, key) -> warnings.add("Another record once had the key " + key + ", and went on to "
                + requireNonNull(lastKeys.get(life)) + ". Its values stay."));
        for (Passage passage : passages) {
            Stream.concat(passage.vanished().stream(), passage.appeared().stream())
                    .filter(row -> erased.contains(row.life()))
                    .forEach(row -> warnings.add(ErasedKeys.doubt(row.key(), passage.lsn())));
        }
        return records;
    }

    private static <K> Stream<Sighting> inOrder(Collection<K> some, Map<K, List<Sighting>> rows) {
        return some.stream()
                .flatMap(each -> rows.getOrDefault(each, List.of()).stream())
                .sorted(Comparator.comparingLong(Sighting::row));
    }
}
