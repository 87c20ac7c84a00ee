package dev.hindsight.backup;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.ArchiveViews;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.Star;
import dev.hindsight.operate.RunLog;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.verify.Checked;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Fills an empty warehouse from a backup, and derives the rest. It first commits a {@link RestoreMark}, which keeps
 * every other command out. Each later step can be repeated, so a second run finishes a killed one.
 */
public final class Restore {
    private final BackupFolder folder;
    private final Reporter reporter;

    public Restore(Path folder, Reporter reporter) {
        this.folder = new BackupFolder(folder);
        this.reporter = reporter;
    }

    /** @param opener is not asked until every file has been checked */
    public RestoreReport run(Supplier<Warehouse> opener) {
        Manifest manifest = wholeManifest();
        try (Warehouse warehouse = opener.get()) {
            Archive archive;
            try (ParquetFiles parquet = ParquetFiles.open(PathUtils.getTempDirectory())) {
                BackupRows rows = new BackupRows(folder, manifest.filesByTable(), parquet, reporter);
                if (warehouse.read(FixedTables.TABLES).isEmpty()) {
                    begin(warehouse, manifest, rows);
                } else {
                    requireHalfOf(manifest, warehouse);
                }
                archive = Archive.open(warehouse);
                append(archive, rows);
            }
            if (manifest.verified()) {
                requireSeals(archive);
            }
            RestoreReport report = new RunLog(warehouse).record("restore", () -> derive(archive, manifest), any -> 0);
            RestoreMark.begun(manifest).finished().commit(warehouse);
            return report;
        }
    }

    private Manifest wholeManifest() {
        Manifest manifest = folder.manifest()
                .orElseThrow(
                        () -> Failure.badInput(
                                folder.manifestPath()
                                        + " is missing, so there is no whole backup to restore. Name a folder that backup has written."));
        Map<BackupFile, String> damage = folder.damage(manifest, reporter);
        if (!damage.isEmpty()) {
            throw Failure.badInput(
                    "The backup is damaged, and nothing was restored.\n"
                            + BackupFolder.listed(damage.values())
                            + "\nFetch each from a copy of the backup. If its warehouse still exists, backup writes them again.");
        }
        if (!manifest.verified()) {
            reporter.warn("This backup was taken with --no-verify, so it may hold damage. Run verify afterwards.");
        }
        return manifest;
    }

    private static void requireHalfOf(Manifest manifest, Warehouse warehouse) {
        RestoreMark mark = RestoreMark.read(warehouse).orElse(null);
        if (RestoreMark.begun(manifest).equals(mark)) {
            return;
        }
        String state = mark == null
                ? "already has an archive"
                : (mark.finishedAt() == null
                                ? "holds half of the backup taken at "
                                : "has been restored from the backup taken at ")
                        + Text.of(mark.takenAt().truncatedTo(ChronoUnit.SECONDS));
        throw Failure.badInput("The warehouse " + state + ", and restore only fills an empty one. Nothing was changed."
                + " Name a new file, database or schema in warehouse.url or warehouse.schema.");
    }

    private static void begin(Warehouse warehouse, Manifest manifest, BackupRows rows) {
        List<String> taken = Stream.of(
                        manifest.files().stream()
                                .filter(file -> file.range() != null)
                                .map(BackupFile::table),
                        rows.namesIn(FixedTables.DIMENSIONS).stream()
                                .flatMap(name -> Dimensions.namesTakenBy(name).stream()),
                        rows.namesIn(FixedTables.FACTS).stream())
                .flatMap(Function.identity())
                .distinct()
                .filter(warehouse::exists)
                .toList();
        if (!taken.isEmpty()) {
            throw Failure.badInput("The backup needs names that a table or view in the warehouse already has: "
                    + String.join(", ", taken) + ". Nothing was restored. Rename those, or restore elsewhere.");
        }
        RestoreMark.begun(manifest).commit(warehouse);
        warehouse.transaction(() -> {
            Bookkeeping.TABLES.forEach(fixed -> rows.put(warehouse, fixed));
            return true;
        });
    }

    private static void append(Archive archive, BackupRows rows) {
        for (ArchivedTable table : archive.allTables()) {
            rows.append(
                    archive.warehouse(),
                    NumberedTable.archiveOf(table),
                    archive.screenRestored(table).andThen(table.layout()::rejoinParts));
            NumberedTable keys = NumberedTable.keyMapOf(table, archive);
            if (keys.length() > 0) {
                rows.append(archive.warehouse(), keys, row -> {});
            }
        }
    }

    /** Shows that this engine holds every value exactly. */
    private void requireSeals(Archive archive) {
        List<String> faults = SealGuard.faults(archive, table -> Checked.NOTHING, reporter);
        if (!faults.isEmpty()) {
            throw new Failure(
                    ExitStatus.FAULT_FOUND,
                    "What was restored does not match its seals, so this warehouse stays closed.\n"
                            + BackupFolder.listed(faults) + "\nRestore another backup into an empty one.",
                    null);
        }
    }

    private RestoreReport derive(Archive archive, Manifest manifest) {
        if (!archive.head().orElseThrow().isRecorded(archive.warehouse())) {
            archive.recordHead();
        }
        Star star = new Star(archive);
        List<String> dimensions = new ArrayList<>();
        List<String> facts = new ArrayList<>();
        List<Failure> faults = new ArrayList<>();
        // By name, since deriving one table may give another a new record.
        for (String name : star.all().stream().map(DerivedTable::name).toList()) {
            DerivedTable table = star.named(name);
            reporter.note("Deriving " + name + ".");
            try {
                star.applyErasures(table);
                (table instanceof Fact ? facts : dimensions).add(name);
            } catch (Failure failure) {
                // Trouble that no second run would mend must not keep loads from archiving.
                if (failure.status() == ExitStatus.FAILED) {
                    throw failure;
                }
                faults.add(new Failure(
                        failure.status(),
                        "The archive is restored, but " + name + " could not be derived. " + failure.getMessage()
                                + " Then run rebuild " + name + ", or retire it with drop.",
                        failure));
            }
        }
        new ArchiveViews(archive, reporter).refresh();
        long rows = archive.allTables().stream()
                .mapToLong(table -> table.position().lastRow())
                .sum();
        return new RestoreReport(
                manifest.takenAt(), archive.head().orElseThrow().hex(), rows, dimensions, facts, faults);
    }
}
