package dev.hindsight.erase;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.RecordTrail;
import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Passage;
import dev.hindsight.archive.RecordTrail.Sighting;
import dev.hindsight.archive.WholeTransactions;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The archived rows of the record that a person named by a key, under every key that the log shows it had.
 *
 * <p>A key names the records whose last key it is, deleted ones too, since no other key would reach them. A key that
 * every record has left names the last one to leave.
 *
 * @param key as it is spelled today
 * @param passages the transactions that touch those keys
 * @param lives those among them that are to be erased
 * @param warnings about what the erasure leaves, or may leave
 */
public record ErasedRecord(KeyText key, List<Passage> passages, Set<Life> lives, List<String> warnings) {
    private static final String NUMBER = "number";

    static ErasedRecord find(Warehouse warehouse, ErasureRequest request) {
        ArchivedTable table = request.table();
        if (table.adoption() != null) {
            return unarchived(request);
        }
        // A row for each key, in the order of their last rows.
        Map<KeyText, Long> examples = new LinkedHashMap<>();
        RecordTrail spelling = trail(table, Set.of());
        table.layout().forEach(warehouse, row -> request.key().matches(warehouse.dialect(), row), row -> {
            examples.remove(spelling.key(row.image()));
            examples.put(spelling.key(row.image()), row.number());
        });
        if (examples.isEmpty()) {
            return unarchived(request);
        }
        List<String> warnings = obstacles(warehouse, request);
        List<KeyText> named = List.copyOf(examples.keySet());
        while (true) {
            int known = examples.size();
            List<Passage> passages = passages(warehouse, table, examples);
            Set<Life> holders = new HashSet<>(holders(passages, named));
            rowsOf(passages, holders).forEach(row -> examples.putIfAbsent(row.key(), row.row()));
            if (examples.size() == known) {
                return among(passages, named, warnings);
            }
        }
    }

    /** One that only adopted rows may know. */
    private static ErasedRecord unarchived(ErasureRequest request) {
        KeyText key = new KeyText(
                request.table().registration().key(),
                request.key().values().stream()
                        .<@Nullable String>map(KeyText::ofValue)
                        .toList());
        return new ErasedRecord(key, List.of(), Set.of(), List.of());
    }

    boolean isArchived() {
        return !lives.isEmpty();
    }

    /** Fails where a change of type has given the key to two records, since the other one's values would go too. */
    private static List<String> obstacles(Warehouse warehouse, ErasureRequest request) {
        ArchivedTable table = request.table();
        try (Stages stages = new Stages(warehouse)) {
            KeyObstacle obstacle = KeyObstacle.find(
                            stages, table, table.key(), row -> request.key().matches(warehouse.dialect(), row))
                    .orElse(null);
            if (obstacle != null && obstacle.merges()) {
                throw Failure.badInput(obstacle.description() + " Nothing was erased, since " + request.key()
                        + " would name both records.");
            }
            return obstacle == null
                    ? List.of()
                    : List.of(obstacle.description() + " Rows that spell this record's key otherwise keep their values:"
                            + " look at changes --mode all-with-old, and erase that key too.");
        }
    }

    /** The record of each row under the named key. */
    private static List<Life> holders(List<Passage> passages, List<KeyText> named) {
        return passages.stream()
                .flatMap(passage -> passage.rows().stream())
                .filter(row -> named.contains(row.key()))
                .map(Sighting::life)
                .toList();
    }

    private static RecordTrail trail(ArchivedTable table, Set<KeyText> keys) {
        return new RecordTrail(table, table.registration().key(), keys);
    }

    /** Reads the whole transactions that touch some keys, but of a snapshot only those keys' rows. */
    private static List<Passage> passages(Warehouse warehouse, ArchivedTable table, Map<KeyText, Long> examples) {
        Dialect dialect = warehouse.dialect();
        RecordTrail trail = trail(table, examples.keySet());
        List<Passage> passages = new ArrayList<>();
        try (Stages stages = new Stages(warehouse)) {
            Alias e = Alias.of(
                    stages.of(table.rows(dialect, numbered(stages, examples.values())))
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
                    transaction -> trail.follow(transaction).ifPresent(passages::add));
        }
        return passages;
    }

    private static ErasedRecord among(List<Passage> passages, List<KeyText> named, List<String> obstacles) {
        Map<Life, KeyText> lastKeys = new HashMap<>();
        passages.forEach(passage -> passage.ends().forEach((life, row) -> lastKeys.put(life, row.key())));
        List<Life> holders = holders(passages, named);
        Set<Life> lives = new HashSet<>(holders);
        lives.removeIf(life -> !named.contains(lastKeys.get(life)));
        if (lives.isEmpty()) {
            lives.add(holders.get(holders.size() - 1));
        }
        KeyText key = named.get(named.size() - 1);
        List<String> warnings = new ArrayList<>(obstacles);
        holders.stream()
                .distinct()
                .filter(life -> !lives.contains(life))
                .forEach(life -> warnings.add("Another record once had the key " + key + ", and went on to "
                        + requireNonNull(lastKeys.get(life)) + ". Its values stay."));
        for (Passage passage : passages) {
            Stream.concat(passage.vanished().stream(), passage.appeared().stream())
                    .filter(row -> lives.contains(row.life()))
                    .forEach(row -> warnings.add(ErasedKeys.doubt(row.key(), passage.lsn())));
        }
        return new ErasedRecord(
                key, passages, lives, warnings.stream().distinct().toList());
    }

    private static Stream<Sighting> rowsOf(List<Passage> passages, Set<Life> lives) {
        return passages.stream().flatMap(passage -> passage.rows().stream()).filter(row -> lives.contains(row.life()));
    }

    /** The keys that the record has had beside the named one. */
    public List<KeyText> otherKeys() {
        return rowsOf(passages, lives)
                .map(Sighting::key)
                .distinct()
                .filter(other -> !other.equals(key))
                .toList();
    }

    /** Whether an archived row is the record's, for as long as the stages last. */
    Function<Alias, Condition> matcher(Stages stages) {
        return numbered(stages, rowsOf(passages, lives).map(Sighting::row).toList());
    }

    static Function<Alias, Condition> numbered(Stages stages, Collection<Long> numbers) {
        Alias n = Alias.of(
                stages.of(
                                List.of(new Column(NUMBER, SqlType.BIGINT)),
                                out -> numbers.forEach(number -> out.accept(new Object[] {number})))
                        .table(),
                "n");
        return row ->
                DSL.exists(DSL.selectOne().from(n.table()).where(n.get(NUMBER).eq(row.get(ArchiveLayout.ROW))));
    }
}
