package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.RecordKey;
import dev.hindsight.output.Format;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouse;
import java.time.ZoneId;
import java.time.ZoneOffset;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A question to the archive. It opens the warehouse for reading, and its notices go to standard error. */
abstract class AuditCommand implements Subcommand {
    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "Read moments and show commit times in this zone, such as Europe/Berlin. By default UTC.")
    private ZoneId zone = ZoneOffset.UTC;

    @Mixin
    private OutputOptions output;

    @Override
    public final ExitStatus run(Context context) {
        if (output.format() == Format.PARQUET && !writesParquet()) {
            throw Failure.badInput(
                    "--format: Only export, as-of and changes write Parquet, and only their rows. Use xlsx, csv or jsonl.");
        }
        output.deliver(context, this::ask);
        return ExitStatus.DONE;
    }

    private void ask(Context context) {
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            AuditPrinter printer = new AuditPrinter(context, output.format(), archive, zone);
            answer(new Audit(archive, context.config().editors(), zone, printer::notice), printer);
        } catch (RecordKey.TooManyValues unquoted) {
            throw Failure.badInput(unquoted.getMessage() + " Put a value with spaces in quotes.");
        }
    }

    boolean writesParquet() {
        return false;
    }

    final Format format() {
        return output.format();
    }

    final ZoneId zone() {
        return zone;
    }

    abstract void answer(Audit audit, AuditPrinter printer);
}
