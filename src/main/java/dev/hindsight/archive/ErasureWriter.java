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
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Replaces archived rows for an erasure. Each gets a new salt, so that its old digest can confirm no guess. Both digests
 * are kept under the erasure's seal, so that the blocks and heads sealed before it still verify.
 */
public final class ErasureWriter implements AutoCloseable {
    private final Archive archive;
    private final ArchivedTable table;
    private final int erasureNumber;
    private final ArchiveLayout layout;
    private final RowDigests digests;
    private final Salts salts = new Salts();
    private final RowSpool replacements;
    private final List<ErasedRow> erasedRows = new ArrayList<>();

    ErasureWriter(Archive archive, ArchivedTable table) {
        this.archive = archive;
        this.table = table;
        erasureNumber = table.erasures().size() + 1;
        layout = table.layout();
        digests = new RowDigests(layout);
        replacements = new RowSpool(layout.definition().types());
    }

    /** Nothing is written until {@link #commit}, so this may be called while a query is being read. */
    public void replace(ArchiveRow row, @Nullable Object[] values, List<Integer> erasedChanges) {
        Image old = row.image();
        Image image = new Image(
                old.operation(), old.seqval(), old.commandId(), old.mask(), old.shape(), values, old.unrecorded());
        ArchiveRow rewritten =
                new ArchiveRow(row.number(), row.transaction(), row.stamp(), image, erasedChanges, salts.next());
        @Nullable Object[] stored = layout.stored(rewritten);
        erasedRows.add(new ErasedRow(
                table.id(),
                erasureNumber,
                row.number(),
                digests.of(row, layout.stored(row)),
                digests.of(rewritten, stored)));
        replacements.add(stored);
    }

    /**
     * Stores the new rows together with the sealed record of the erasure, and its trail.
     *
     * @param lives the erased records, among those in the passages
     */
    public void commit(KeyText key, List<String> columns, String reason, List<Passage> passages, Set<Life> lives) {
        commit(
                key,
                columns,
                reason,
                keys -> passages.forEach(passage -> keys.record(
                        passage,
                        number -> number == erasureNumber,
                        life -> lives.contains(life) ? Set.of(erasureNumber) : Set.of())));
    }

    /** The same, for all the rows under some keys. */
    public void commit(List<KeyText> all, List<String> columns, String reason) {
        commit(all.get(0), columns, reason, keys -> all.stream()
                .skip(1)
                .forEach(key -> keys.add(erasureNumber, ErasedKey.Event.TAKEN, 1, key, null)));
    }

    private void commit(KeyText key, List<String> columns, String reason, Consumer<ErasedKeys> trail) {
        Warehouse warehouse = archive.warehouse();
        erasedRows.sort(Comparator.comparingLong(ErasedRow::number));
        MessageDigest digest = Seal.sha256();
        erasedRows.forEach(
                row -> digest.update(Seal.digestOf(ErasedRow.TABLE.encode(row).values())));
        Erasure erasure = new Erasure(
                table.id(),
                erasureNumber,
                Instant.now(),
                key.columns(),
                key.values(),
                columns,
                reason,
                erasedRows.size(),
                digest.digest(),
                List.of());
        ErasedKeys keys = new ErasedKeys(table);
        keys.add(erasure);
        trail.accept(keys);
        // The archive gives all the rest of an export's file, so the file's fingerprint would confirm a guess.
        List<LoadedExport> exports = LoadedExport.TABLE.read(warehouse).stream()
                .filter(export -> export.tableId() == table.id())
                .map(LoadedExport::withoutFingerprint)
                .toList();
        try (Stage rows = warehouse.stage(layout.definition().columns(), replacements::forEach)) {
            archive.rewrite(
                    new Draft(table)
                            .addErasure(erasure)
                            .addErasedKeys(keys.added())
                            .table(),
                    () -> {
                        warehouse.upsert(layout.definition(), rows);
                        ErasedRow.TABLE.put(warehouse, erasedRows);
                        LoadedExport.TABLE.put(warehouse, exports);
                    });
        }
    }

    @Override
    public void close() {
        replacements.close();
    }
}
