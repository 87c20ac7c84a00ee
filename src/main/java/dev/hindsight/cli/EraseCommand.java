package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.cdc.TableName;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.erase.Eraser;
import dev.hindsight.erase.ErasurePreview;
import dev.hindsight.erase.ErasureRequest;
import dev.hindsight.operate.RunLog;
import dev.hindsight.operate.RunMessages;
import dev.hindsight.operate.UnfinishedErasure;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.Warehouse;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "erase",
        description = "Set columns of one record to NULL for good, in the archive and in every dimension and fact.",
        footer = {
            "%nWithout --yes it only says what it would do. If it is cut off, run it again.",
            "%nExample:",
            "  hindsight erase dbo.customer 7 --columns email --reason 'request 17'",
            "  hindsight erase dbo.customer 7 --columns email --reason 'request 17' --yes"
        })
final class EraseCommand implements Subcommand {
    private static final List<String> FIELDS = List.of(
            "table",
            "key",
            "columns",
            "erased",
            "archive_rows",
            "dimensions",
            "other_keys",
            "head",
            "not_reached",
            "adopted_rows",
            "facts");
    private static final List<String> NOT_REACHED = List.of(
            "backups, replicas and copies of the warehouse, and whatever was exported or built from it",
            "extract files",
            "the source table, and the source's change tables until CDC cleanup takes them",
            "free space in the engine's files, its logs, and blocks that the disk has not reused");

    @Parameters(
            index = "0",
            paramLabel = "TABLE",
            description = "The source table, or adopted.DIMENSION for its adopted rows alone.")
    private TableName table;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY", description = "A value for each column of its key.")
    private List<String> key;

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
        ErasureRequest request;
        ErasurePreview preview;
        Head head = null;
        try (Warehouse warehouse = yes ? context.openWarehouseForWriting() : context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            request = ErasureRequest.of(archive, table, key, columns, reason);
            preview = ErasurePreview.of(archive, request);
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
        List<String> dimensions =
                request.dimensions().stream().map(Dimension::name).toList();
        if (format.get() == Format.TABLE) {
            context.println(sentences(request, preview, dimensions)
                    + (head == null
                            ? "Nothing was changed. Add --yes to erase; it cannot be undone."
                            : "Head: " + head.hex()));
        } else {
            context.printRows(format.get(), FIELDS, Collections.singletonList(new @Nullable Object[] {
                request.table().name().toString(),
                preview.record().key().toString(),
                request.columnNames(),
                yes,
                preview.rows(),
                dimensions,
                preview.record().otherKeys().stream().map(KeyText::toString).toList(),
                head == null ? null : head.hex(),
                NOT_REACHED,
                preview.adopted().rows(),
                request.factNames()
            }));
        }
        preview.record().otherKeys().forEach(other -> context.reporter()
                .note("This record has also had the key " + other + ". The erasure covers its rows there too."));
        preview.record().warnings().forEach(context.reporter()::warn);
        preview.adopted().warnings().forEach(context.reporter()::warn);
        return ExitStatus.DONE;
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

    private String sentences(ErasureRequest request, ErasurePreview preview, List<String> dimensions) {
        String what = Text.neutralised(String.join(", ", request.columnNames()) + " of "
                + request.table().name() + " " + preview.record().key());
        String reach = Text.count(preview.rows(), "archived row")
                + (preview.adopted().rows() == 0
                        ? ""
                        : ", " + Text.count(preview.adopted().rows(), "adopted row"))
                + (dimensions.isEmpty() ? "" : ", and every version in " + String.join(", ", dimensions))
                + (request.factNames().isEmpty() ? "" : ", and every row in " + String.join(", ", request.factNames()));
        StringBuilder text = new StringBuilder();
        if (preview.isRepeated()) {
            text.append("The erasure of " + what + " is already on record"
                    + (yes ? ", and is complete.\n" : ". With --yes, this would finish it if it was cut off.\n"));
        } else if (yes) {
            text.append("Erased " + what + ": " + reach + ".\nLater loads, repairs and rebuilds leave them NULL.\n");
        } else {
            text.append("This would erase " + what + ": " + reach + ".\n");
            preview.values()
                    .forEach((column, count) -> text.append(
                            "  " + Text.neutralised(column) + " has a value in " + Text.count(count, "row") + "\n"));
        }
        text.append("\nErasure does not reach:\n");
        NOT_REACHED.forEach(place -> text.append("- " + place + "\n"));
        return text.append("\n").toString();
    }
}
