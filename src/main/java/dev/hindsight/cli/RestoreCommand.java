package dev.hindsight.cli;

import dev.hindsight.backup.Restore;
import dev.hindsight.backup.RestoreReport;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Fill an empty warehouse of any engine from a backup, and derive its dimensions and facts.",
        footer = {
            "%nIt needs no source. If it is cut off, run it again: until then no other command opens the warehouse.",
            "%nExample:",
            "  hindsight restore shop-backup -c postgresql.yaml"
        })
final class RestoreCommand implements Subcommand {
    private static final List<String> FIELDS =
            List.of("folder", "taken_at", "head", "archive_rows", "dimensions", "facts");

    @Parameters(paramLabel = "FOLDER", description = "One that backup has written.")
    private Path folder;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        WarehouseSettings settings = context.config().warehouse();
        Path path = context.resolve(folder).normalize();
        RestoreReport report = new Restore(path, context.reporter())
                .run(() -> Warehouses.openForRestore(settings, context.reporter()));
        if (format.get() == Format.TABLE) {
            context.println(
                    "Restored the backup taken at " + Text.of(report.takenAt().truncatedTo(ChronoUnit.SECONDS)) + ": "
                            + Text.count(report.rows(), "archived row") + ", "
                            + Text.count(report.dimensions().size(), "dimension")
                            + " and " + Text.count(report.facts().size(), "fact table") + ".\nHead: " + report.head());
        } else {
            context.printRows(format.get(), FIELDS, Collections.singletonList(new Object[] {
                path.toString(), report.takenAt(), report.head(), report.rows(), report.dimensions(), report.facts()
            }));
        }
        report.faults().forEach(context::report);
        return report.faults().stream().map(Failure::status).reduce(ExitStatus.DONE, ExitStatus::orWorse);
    }
}
