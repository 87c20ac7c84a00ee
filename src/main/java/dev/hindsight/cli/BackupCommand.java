package dev.hindsight.cli;

import dev.hindsight.backup.Backup;
import dev.hindsight.backup.BackupReport;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseBusy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Save all that cannot be derived, as Parquet files and a manifest.",
        footer = {
            "%nRun again with the same folder, it adds what is new. It writes nothing to the warehouse.",
            "%nExample:",
            "  hindsight backup shop-backup"
        })
final class BackupCommand implements Subcommand {
    private static final List<String> FIELDS = List.of(
            "folder",
            "taken_at",
            "head",
            "files",
            "rows",
            "bytes",
            "files_written",
            "rows_written",
            "bytes_written",
            "files_removed");
    private static final Duration PAUSE = Duration.ofMillis(200);

    @Parameters(
            paramLabel = "FOLDER",
            description = "A new or empty folder, or one that holds a backup of this warehouse.")
    private Path folder;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            description = "How long to wait for a load that keeps readers out, as on DuckDB; 10m by default.")
    private Duration wait = Duration.ofMinutes(10);

    @Option(names = "--no-verify", description = "Copy a warehouse that does not match its seals, just as it is.")
    private boolean unverified;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        // A bad configuration is to leave no folder behind.
        context.config();
        Path path = context.resolve(folder).normalize();
        BackupReport report = new Backup(path, !unverified, context.reporter()).run(() -> open(context));
        BackupReport.Size whole = report.whole();
        BackupReport.Size written = report.written();
        if (format.get() == Format.TABLE) {
            context.println("The backup in " + path + " has " + size(whole) + ".\nThis run wrote " + size(written)
                    + ", and removed " + Text.count(report.filesRemoved(), "file") + ".\nHead: " + report.head());
        } else {
            context.printRows(format.get(), FIELDS, Collections.singletonList(new Object[] {
                path.toString(),
                report.takenAt(),
                report.head(),
                whole.files(),
                whole.rows(),
                whole.bytes(),
                written.files(),
                written.rows(),
                written.bytes(),
                report.filesRemoved()
            }));
        }
        return ExitStatus.DONE;
    }

    private Warehouse open(Context context) {
        long start = System.nanoTime();
        for (boolean first = true; ; first = false) {
            try {
                return context.openWarehouseForReading();
            } catch (WarehouseBusy busy) {
                if (Duration.ofNanos(System.nanoTime() - start).compareTo(wait) >= 0
                        || Thread.currentThread().isInterrupted()) {
                    throw busy;
                }
                if (first) {
                    context.reporter()
                            .note("A load or another program has the warehouse locked. Waiting for it to end.");
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    private static String size(BackupReport.Size size) {
        return Text.count(size.files(), "file") + " of " + Text.count(size.bytes(), "byte");
    }
}
