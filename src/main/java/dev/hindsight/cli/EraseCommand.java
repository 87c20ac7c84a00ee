package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.cdc.TableName;
import dev.hindsight.erase.Eraser;
import dev.hindsight.erase.ErasurePreview;
import dev.hindsight.erase.ErasureRequest;
import dev.hindsight.erase.Subjects;
import dev.hindsight.operate.RunLog;
import dev.hindsight.operate.RunMessages;
import dev.hindsight.operate.UnfinishedErasure;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "erase",
        description =
                "Set columns of one record, of many or of all to NULL for good, in the archive and in every dimension and fact.",
        footer = {
            "%nWithout --yes it only says what it would do. If it is cut off, run it again.",
            "%nExample:",
            "  hindsight erase dbo.customer 7 --columns email --reason 'request 17'",
            "  hindsight erase dbo.customer 7 --columns email --reason 'request 17' --yes",
            "  hindsight erase dbo.customer --keys 05.csv --columns email --reason 'batch 5'",
            "  hindsight erase dbo.customer --all-keys --columns pin --reason 'ticket 9'"
        })
final class EraseCommand implements Subcommand {
    @Parameters(
            index = "0",
            paramLabel = "TABLE",
            description = "The source table, or adopted.DIMENSION for its adopted rows alone.")
    private TableName table;

    @Parameters(index = "1..*", arity = "0..*", paramLabel = "KEY", description = "A value for each column of its key.")
    private List<String> key = List.of();

    @Option(
            names = "--keys",
            paramLabel = "FILE",
            description =
                    "In place of KEY: a file with a key on each line, or CSV whose header names the key's columns.")
    private @Nullable Path keys;

    @Option(names = "--skip-unknown", description = "With --keys: warn of each key that the archive lacks, and go on.")
    private boolean skipUnknown;

    @Option(names = "--all-keys", description = "In place of KEY: every row, and every row that later loads bring.")
    private boolean allKeys;

    @Option(
            names = "--columns",
            required = true,
            split = ",",
            paramLabel = "A,B",
            hideParamSyntax = true,
            description = "Required. The source columns to erase.")
    private List<String> columns;

    @Option(
            names = "--reason",
            required = true,
            paramLabel = "TEXT",
            description = "Required. It is recorded and sealed, so leave personal data out.")
    private String reason;

    @Option(names = "--yes", description = "Erase. It cannot be undone.")
    private boolean yes;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        Subjects subjects = subjects(context);
        ErasureRequest request;
        ErasurePreview preview;
        Head head = null;
        try (Warehouse warehouse = yes ? context.openWarehouseForWriting() : context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            request = ErasureRequest.of(archive, table, subjects, columns, reason);
            preview = new ErasurePreview(archive, request);
            request.dimensions().stream()
                    .filter(dimension -> dimension.isExposedToErasure(archive))
                    .forEach(
                            dimension -> context.reporter()
                                    .warn(
                                            dimension.name() + " is behind the archive. Versions that"
                                                    + " it has yet to derive, and that only these values tell apart, may be lost by the erasure."));
            request.derived().stream()
                    .filter(derived -> !warehouse.exists(derived.name()))
                    .forEach(gone -> context.reporter().warn(NamingMapping.adviceIfGone(gone.name())));
            if (yes) {
                head = erase(archive, request, preview);
            }
        }
        new ErasurePrinter(request, preview, head).print(context, format.get());
        return ExitStatus.DONE;
    }

    private Subjects subjects(Context context) {
        long ways = Stream.of(!key.isEmpty(), keys != null, allKeys)
                .filter(given -> given)
                .count();
        if (ways != 1) {
            throw Failure.badInput((ways == 0 ? "Say whose values to erase: give" : "Give only")
                    + " one of KEY, --keys FILE and --all-keys.");
        }
        if (keys != null) {
            return new Subjects.InFile(
                    context.resolve(keys), context.config().files().encoding(), skipUnknown);
        }
        if (skipUnknown) {
            throw Failure.badInput("--skip-unknown goes with --keys FILE only. Leave it out.");
        }
        return allKeys ? new Subjects.All() : new Subjects.One(key);
    }

    private static Head erase(Archive archive, ErasureRequest request, ErasurePreview preview) {
        Warehouse warehouse = archive.warehouse();
        boolean earlierWasCutOff = UnfinishedErasure.exists(warehouse);
        Supplier<Head> work = () -> {
            Eraser eraser = new Eraser(archive, request);
            Head head = eraser.run(preview);
            List<ArchivedTable> erased = archive.allTables().stream()
                    .filter(each -> earlierWasCutOff
                            ? !each.erasures().isEmpty()
                            : each.id() == request.table().id()
                                    || preview.adopted().reaches(each))
                    .toList();
            RunMessages.forget(
                    warehouse,
                    erased.stream()
                            .flatMap(each -> each.erasures().stream())
                            .flatMap(erasure -> erasure.columns().stream())
                            .distinct()
                            .toList());
            eraser.finish(erased);
            return head;
        };
        return new RunLog(warehouse).record(UnfinishedErasure.COMMAND, work, head -> 0L);
    }
}
