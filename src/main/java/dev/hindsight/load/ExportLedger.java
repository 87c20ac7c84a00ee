package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.LoadedExport;
import dev.hindsight.archive.layout.ArchivedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which exports each table has loaded, so that an unchanged one is not read again. */
final class ExportLedger {

    private final Archive archive;
    private final Map<List<Object>, String> fingerprints = new HashMap<>();
    private final List<LoadedExport> unsaved = new ArrayList<>();

    private ExportLedger(Archive archive, List<LoadedExport> stored) {
        this.archive = archive;
        stored.forEach(export -> fingerprints.put(List.of(export.tableId(), export.name()), export.fingerprint()));
    }

    static ExportLedger open(Archive archive) {
        return new ExportLedger(archive, LoadedExport.TABLE.read(archive.warehouse()));
    }

    Optional<String> fingerprint(ArchivedTable table, String export) {
        return Optional.ofNullable(fingerprints.get(List.of(table.id(), export)));
    }

    void loaded(ArchivedTable table, String export, String fingerprint) {
        if (!fingerprint.equals(fingerprints.put(List.of(table.id(), export), fingerprint))) {
            unsaved.add(new LoadedExport(table.id(), export, fingerprint, Instant.now()));
        }
    }

    /** Stores the new entries together with the positions that they led to. */
    void save() {
        archive.savePositions(() -> LoadedExport.TABLE.put(archive.warehouse(), unsaved));
        unsaved.clear();
    }
}
