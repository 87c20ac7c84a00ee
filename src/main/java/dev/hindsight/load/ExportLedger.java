package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which exports each table has loaded, so that an unchanged one is not read again. */
final class ExportLedger {
    private static final RecordTable<Entry> TABLE = new RecordTable<>(FixedTables.EXPORTS, Entry.class);

    private final Archive archive;
    private final Map<List<Object>, String> fingerprints = new HashMap<>();
    private final List<Entry> unsaved = new ArrayList<>();

    private record Entry(int tableId, String export, String fingerprint, Instant loadedAt) {}

    ExportLedger(Archive archive) {
        this.archive = archive;
        TABLE.read(archive.warehouse())
                .forEach(entry -> fingerprints.put(List.of(entry.tableId(), entry.export()), entry.fingerprint()));
    }

    Optional<String> fingerprint(ArchivedTable table, String export) {
        return Optional.ofNullable(fingerprints.get(List.of(table.id(), export)));
    }

    void loaded(ArchivedTable table, String export, String fingerprint) {
        if (!fingerprint.equals(fingerprints.put(List.of(table.id(), export), fingerprint))) {
            unsaved.add(new Entry(table.id(), export, fingerprint, Instant.now()));
        }
    }

    /** Stores the new entries together with the positions that they led to. */
    void save() {
        archive.savePositions(() -> TABLE.put(archive.warehouse(), unsaved));
        unsaved.clear();
    }
}
