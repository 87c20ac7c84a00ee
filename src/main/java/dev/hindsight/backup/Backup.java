package dev.hindsight.backup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.backup.BackupReport.Size;
import dev.hindsight.backup.Manifest.ChainEnd;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.verify.Checked;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Brings the backup in a folder up to a warehouse. It only reads that, and every engine shows a reader one state. */
public final class Backup {
    private final BackupFolder folder;
    private final boolean verifies;
    private final Reporter reporter;

    /** @param verifies whether to compare what it takes with the seals */
    public Backup(Path folder, boolean verifies, Reporter reporter) {
        this.folder = new BackupFolder(folder);
        this.verifies = verifies;
        this.reporter = reporter;
    }

    /** @param opener is asked as late as can be, since on some engines a reader keeps loads out */
    public BackupReport run(Supplier<Warehouse> opener) {
        try (FolderUpdate update = FolderUpdate.begin(folder)) {
            Manifest last = folder.manifest().map(this::withoutDamagedFiles).orElse(null);
            if (last != null && last.verified() && !verifies) {
                throw Failure.badInput(
                        folder.path() + " holds a sound backup, which --no-verify could spoil. Name another folder.");
            }
            Manifest next;
            try (Warehouse warehouse = opener.get()) {
                next = write(Archive.open(warehouse), last, update);
            }
            long removed = update.commit(next);
            Set<BackupFile> before = last == null ? Set.of() : Set.copyOf(last.files());
            return new BackupReport(
                    next.takenAt(),
                    next.head(),
                    Size.of(next.files()),
                    Size.of(next.files().stream()
                            .filter(file -> !before.contains(file))
                            .toList()),
                    removed);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Manifest withoutDamagedFiles(Manifest last) {
        Map<BackupFile, String> damage = folder.damage(last, reporter);
        if (!damage.isEmpty()) {
            reporter.warn("The last backup is damaged. What these files held is taken from the warehouse again.\n"
                    + BackupFolder.listed(damage.values()));
        }
        // Rows that were never compared with their seals may have been mended since.
        return last.keeping(file -> !damage.containsKey(file) && (last.verified() || !verifies));
    }

    private Manifest write(Archive archive, @Nullable Manifest last, FolderUpdate update) throws IOException {
        Warehouse warehouse = archive.warehouse();
        Head head = archive.head()
                .orElseThrow(() -> Failure.badInput("The warehouse has no archive to back up. Run load first."));
        if (last != null) {
            requireContinued(archive, last);
        }
        Map<String, Increment> increments = increments(archive, last);
        if (verifies) {
            requireSeals(archive, increments);
        }
        List<BackupFile> files = new ArrayList<>();
        Path work = update.startWork();
        try (ParquetFiles parquet = ParquetFiles.open(work)) {
            for (TableDefinition fixed : Bookkeeping.TABLES) {
                try (TableFiles out = new TableFiles(parquet, update, work, fixed)) {
                    Bookkeeping.write(warehouse, fixed, out, reporter.counter("Backing up " + fixed.name(), 0));
                    files.addAll(out.finish());
                }
            }
            for (Increment increment : increments.values()) {
                TableDefinition table = increment.table().definition();
                try (TableFiles out = new TableFiles(parquet, update, work, table)) {
                    files.addAll(increment.write(warehouse, out, reporter));
                }
            }
        }
        if (!head.isRecorded(warehouse)) {
            reporter.note(
                    "A load is at work or was cut off, so only a warehouse restored from this backup knows its head.");
        }
        return new Manifest(
                Formats.KNOWN.latest(),
                head.recordedAt().truncatedTo(ChronoUnit.MICROS),
                head.hex(),
                verifies,
                archive.allTables().stream().map(ChainEnd::of).toList(),
                files);
    }

    /** Fails unless the warehouse has all the history that the folder has. */
    private void requireContinued(Archive archive, Manifest last) {
        for (ChainEnd end : last.chains()) {
            if (!Seal.linkAt(archive.warehouse(), end.tableId(), end.seals())
                    .map(HexFormat.of()::formatHex)
                    .equals(Optional.of(end.link()))) {
                throw Failure.badInput(
                        folder.path() + " holds history that this warehouse lacks: it is another warehouse's"
                                + " backup, or this one was restored from an earlier one. It is left as it is. Name another folder.");
            }
        }
    }

    /** By the name of the archive table or key map. */
    private static Map<String, Increment> increments(Archive archive, @Nullable Manifest last) {
        Map<String, List<BackupFile>> files = last == null ? Map.of() : last.filesByTable();
        Map<String, Increment> increments = new LinkedHashMap<>();
        for (ArchivedTable table : archive.allTables()) {
            ArchiveDamage.requireColumns(archive.warehouse(), table);
            NumberedTable rows = NumberedTable.archiveOf(table);
            NumberedTable keys = NumberedTable.keyMapOf(table, archive);
            List<BackupFile> untouched = last == null
                    ? List.of()
                    : Increment.untouched(
                            archive.warehouse(),
                            table,
                            last.erasuresOf(table),
                            files.getOrDefault(rows.name(), List.of()));
            increments.put(rows.name(), Increment.keeping(rows, untouched));
            increments.put(keys.name(), Increment.keeping(keys, files.getOrDefault(keys.name(), List.of())));
        }
        return increments;
    }

    private void requireSeals(Archive archive, Map<String, Increment> increments) {
        ToLongFunction<TableDefinition> inPlace =
                table -> requireNonNull(increments.get(table.name())).rowsInPlace();
        List<String> faults = SealGuard.faults(
                archive,
                table -> new Checked(
                        inPlace.applyAsLong(table.layout().definition()),
                        inPlace.applyAsLong(new KeyMap(archive, table.id()).definition())),
                reporter);
        if (!faults.isEmpty()) {
            throw new Failure(
                    ExitStatus.FAULT_FOUND,
                    "The warehouse does not match its seals, so " + folder.path() + " is left as it is.\n"
                            + BackupFolder.listed(faults)
                            + "\nRun verify for the remedy. To copy the warehouse as it is, name another folder and add --no-verify.",
                    null);
        }
    }
}
