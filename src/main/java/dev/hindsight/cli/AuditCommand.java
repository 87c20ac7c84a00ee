package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.audit.Audit;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.Warehouse;
import picocli.CommandLine.Mixin;

/** A question to the archive. It opens the warehouse for reading, and its notices go to standard error. */
abstract class AuditCommand implements Subcommand {
    @Mixin
    private FormatOption format;

    @Override
    public final ExitStatus run(Context context) {
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            Audit audit = new Audit(
                    Archive.open(warehouse), notice -> context.reporter().warn(notice.text()));
            answer(audit, new AuditPrinter(context, format.get()));
        }
        return ExitStatus.DONE;
    }

    abstract void answer(Audit audit, AuditPrinter printer);
}
