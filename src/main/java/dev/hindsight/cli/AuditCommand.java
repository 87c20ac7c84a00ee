package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.audit.Audit;
import dev.hindsight.output.Format;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.Warehouse;
import java.util.function.BiConsumer;
import picocli.CommandLine.Mixin;

/** A question to the archive. It opens the warehouse for reading, and its notices go to standard error. */
abstract class AuditCommand implements Subcommand {
    @Mixin
    private FormatOption format;

    @Override
    public final ExitStatus run(Context context) {
        ask(context, format.get(), this::answer);
        return ExitStatus.DONE;
    }

    /** As {@link #run}, for a command that can also write a file. */
    static ExitStatus run(Context context, OutputOptions output, BiConsumer<Audit, AuditPrinter> question) {
        output.deliver(context, printing -> ask(printing, output.format(), question));
        return ExitStatus.DONE;
    }

    private static void ask(Context context, Format format, BiConsumer<Audit, AuditPrinter> question) {
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            Audit audit = new Audit(
                    Archive.open(warehouse), notice -> context.reporter().warn(notice.text()));
            question.accept(audit, new AuditPrinter(context, format));
        }
    }

    abstract void answer(Audit audit, AuditPrinter printer);
}
