package dev.hindsight.archive;

import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Passage;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.LoadedExport;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.ErasedRow;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.StoredRow;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Replaces archived rows for the erasures of one command. Each row gets a new salt, so that its old digest can confirm no
 * guess. Both digests are kept under its erasure's seal, so that the blocks and heads sealed before it still verify.
 *
 * <p>The erasures are known by their places, from 0. Rows wait on disk, and nothing is written until the commit.
 */
public final class ErasureWriter implements AutoCloseable {
    private final Archive archive;
    private final ArchivedTable table;
    private final int firstNumber;
    private final ArchiveLayout layout;
    private final RowDigests digests;
    private final Salts salts = new Salts();
    private final RowSpool replacements;
    private final RowSpool entries = new RowSpool(FixedTables.ERASED_ROWS.types());
    private final Map<Integer, Rewritten> byPlace = new HashMap<>();

    /** What one erasure's seal covers of its rows. */
    private static final class Rewritten {
        final MessageDigest digest = Seal.sha256();
        long rows;
    }

    ErasureWriter(Archive archive, ArchivedTable table) {
        this.archive = archive;
        this.table = table;
        firstNumber = table.erasures().size() + 1;
        layout = table.layout();
        digests = new RowDigests(layout);
        replacements = new RowSpool(layout.definition().types());
    }

    /** Takes rows in the order of their numbers, each once. It may be called while a query is being read. */
    public void replace(int place, ArchiveRow row, @Nullable Object[] values, List<Integer> erasedChanges) {
        Image old = row.image();
        Image image = new Image(
                old.operation(), old.seqval(), old.commandId(), old.mask(), old.shape(), values, old.unrecorded());
        ArchiveRow rewritten =
                new ArchiveRow(row.number(), row.transaction(), row.stamp(), image, erasedChanges, salts.next());
        @Nullable Object[] stored = layout.stored(rewritten);
        StoredRow entry = ErasedRow.TABLE.encode(new ErasedRow(
                table.id(),
                firstNumber + place,
                row.number(),
                digests.of(row, layout.stored(row)),
                digests.of(rewritten, stored)));
        Rewritten sealed = rewritten(place);
        sealed.digest.update(Seal.digestOf(entry.values()));
        sealed.rows++;
        entries.add(entry.values());
        replacements.add(stored);
    }

    private Rewritten rewritten(int place) {
        return byPlace.computeIfAbsent(place, unused -> new Rewritten());
    }

    /**
     * Stores the new rows together with a sealed erasure for each key, and their trails.
     *
     * @param places of the erasures of each erased record, among those in the passages
     */
    public void commit(
            List<KeyText> keys,
            List<String> columns,
            String reason,
            List<Passage> passages,
            Map<Life, List<Integer>> places) {
        Function<Life, Set<Integer>> numbers = life -> places.getOrDefault(life, List.of()).stream()
                .map(place -> firstNumber + place)
                .collect(Collectors.toCollection(TreeSet::new));
        commit(
                keys,
                columns,
                reason,
                trails ->
                        passages.forEach(passage -> trails.record(passage, number -> number >= firstNumber, numbers)));
    }

    /** The same, as a single erasure of all the rows under some keys. */
    public void commitAsOne(List<KeyText> keys, List<String> columns, String reason) {
        commit(keys.subList(0, 1), columns, reason, trails -> keys.stream()
                .skip(1)
                .forEach(key -> trails.add(firstNumber, ErasedKey.Event.TAKEN, 1, key, null)));
    }

    private void commit(List<KeyText> keys, List<String> columns, String reason, Consumer<ErasedKeys> follow) {
        Warehouse warehouse = archive.warehouse();
        Draft draft = new Draft(table);
        ErasedKeys trails = new ErasedKeys(table);
        Instant now = Instant.now();
        for (int place = 0; place < keys.size(); place++) {
            Erasure erasure = new Erasure(
                    table.id(),
                    firstNumber + place,
                    now,
                    keys.get(place).columns(),
                    keys.get(place).values(),
                    columns,
                    reason,
                    rewritten(place).rows,
                    rewritten(place).digest.digest(),
                    List.of());
            draft.addErasure(erasure);
            trails.add(erasure);
        }
        follow.accept(trails);
        // The archive gives all the rest of an export's file, so the file's fingerprint would confirm a guess.
        List<LoadedExport> exports = LoadedExport.TABLE.read(warehouse).stream()
                .filter(export -> export.tableId() == table.id())
                .map(LoadedExport::withoutFingerprint)
                .toList();
        try (Stage rows = warehouse.stage(layout.definition().columns(), replacements::forEach)) {
            archive.rewrite(draft.addErasedKeys(trails.added()).table(), () -> {
                warehouse.upsert(layout.definition(), rows);
                try (RowWriter listed = warehouse.append(FixedTables.ERASED_ROWS)) {
                    entries.forEach(listed::write);
                    listed.finish();
                }
                LoadedExport.TABLE.put(warehouse, exports);
            });
        }
    }

    @Override
    public void close() {
        replacements.close();
        entries.close();
    }
}
