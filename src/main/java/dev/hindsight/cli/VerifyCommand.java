package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.cdc.TableName;
import dev.hindsight.load.Reconciliation;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Source;
import dev.hindsight.verify.Finding;
import dev.hindsight.verify.Verification;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description = "Check the archive against its seals, and the dimensions against the archive.",
        footer = {
            "%nIt writes nothing, and exits 4 if it finds a fault.",
            "%nExample:",
            "  hindsight verify",
            "  hindsight verify --head \"$(cat head.txt)\"",
            "  hindsight verify dbo.customer --source"
        })
final class VerifyCommand implements Subcommand {
    private static final List<String> FIELDS =
            List.of("table", "check", "result", "first_row", "last_row", "message", "remedy");

    @Parameters(paramLabel = "TABLE", description = "Source tables; by default every archived one.")
    private List<TableName> tables = new ArrayList<>();

    @Option(
            names = "--head",
            paramLabel = "HASH",
            description = "Also check that nothing has changed under this head, which an earlier command printed.")
    private @Nullable String head;

    @Option(names = "--source", description = "Also compare with the source tables, at the archive's position.")
    private boolean source;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        String hex = head == null ? null : hex(head);
        if (hex != null && !tables.isEmpty()) {
            throw Failure.badInput("A head covers every table. Leave out the table names, or --head.");
        }
        List<Finding> findings = new ArrayList<>();
        Consumer<Finding> out = finding -> {
            findings.add(finding);
            if (format.get() == Format.TABLE) {
                context.println(line(finding));
            }
        };
        List<Failure> failures = new ArrayList<>();
        Optional<Head> current;
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            List<ArchivedTable> chosen = tables.isEmpty()
                    ? archive.allTables()
                    : tables.stream()
                            .map(archive::table)
                            .distinct()
                            .flatMap(table -> Stream.concat(Stream.of(table), archive.adoptedFor(table).stream()))
                            .toList();
            Verification verification = new Verification(archive, context.reporter(), out);
            List<ArchivedTable> sound = verification.run(chosen, hex);
            current = verification.currentHead().filter(whole -> tables.isEmpty());
            if (source) {
                failures.addAll(reconcile(
                        context,
                        archive,
                        sound.stream().filter(table -> table.adoption() == null).toList(),
                        out));
            }
        }
        List<Finding> faults = findings.stream()
                .filter(finding -> finding.result() == Finding.Result.FAULT)
                .toList();
        if (format.get() != Format.TABLE) {
            context.printRows(
                    format.get(),
                    FIELDS,
                    findings.stream().map(VerifyCommand::row).toList());
        } else if (!faults.isEmpty()) {
            context.println("\nVerification failed. What to do:");
            faults.stream().map(Finding::remedy).distinct().forEach(remedy -> context.println("- " + remedy));
        } else if (failures.isEmpty()) {
            context.println("\nNo fault found."
                    + current.map(now -> "\nHead: " + now.hex()).orElse(""));
        }
        failures.forEach(context::report);
        return failures.stream()
                .map(Failure::status)
                .reduce(faults.isEmpty() ? ExitStatus.DONE : ExitStatus.FAULT_FOUND, ExitStatus::orWorse);
    }

    /** Trouble with the source does not take back what the other checks found. */
    private static List<Failure> reconcile(
            Context context, Archive archive, List<ArchivedTable> tables, Consumer<Finding> out) {
        try (Source source = context.openSource()) {
            return new Reconciliation(archive, context.config().source(), context.reporter(), out)
                    .run(source, context.config().mappings(), tables);
        } catch (Failure failure) {
            return List.of(failure);
        }
    }

    private static String hex(String typed) {
        String hex = typed.strip().toLowerCase(Locale.ROOT).replaceFirst("^(head:\\s*|0x)", "");
        if (!hex.matches("[0-9a-f]{64}")) {
            throw Failure.badInput("--head takes all 64 hex digits that a load printed after \"Head:\".");
        }
        return hex;
    }

    private static String line(Finding finding) {
        String result = finding.result() == Finding.Result.FAULT ? "FAULT" : label(finding.result());
        String subject = (finding.table() == null ? "" : finding.table() + ", ")
                + label(finding.check()).replace('_', ' ');
        return String.format(Locale.ROOT, "%-8s%s", result, Text.neutralised(subject + ": " + finding.message()));
    }

    private static @Nullable Object[] row(Finding finding) {
        Finding.Range range = finding.range();
        return new @Nullable Object[] {
            finding.table() == null ? null : finding.table().toString(),
            label(finding.check()),
            label(finding.result()),
            range == null ? null : range.first(),
            range == null ? null : range.last(),
            finding.message(),
            finding.remedy()
        };
    }

    private static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
