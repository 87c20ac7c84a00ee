package dev.hindsight.cli;

import dev.hindsight.adopt.Adopter;
import dev.hindsight.adopt.AdoptionReport;
import dev.hindsight.adopt.AdoptionRequest;
import dev.hindsight.adopt.Cutover;
import dev.hindsight.adopt.OldFile;
import dev.hindsight.adopt.OldTable;
import dev.hindsight.adopt.OldWarehouseTable;
import dev.hindsight.archive.Archive;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.config.Mapping;
import dev.hindsight.operate.RunLog;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "adopt",
        description = "Take over the history and surrogate keys of a dimension that another loader built.",
        footer = {
            "%nWithout --yes it only says what it would do. Run load --archive-only first.",
            "%nExample:",
            "  hindsight adopt dim_customer --table dbo.DimCustomer \\",
            "    --surrogate-key CustomerKey --valid-from StartDate --valid-to EndDate \\",
            "    --column id=CustomerID --cutover position"
        })
final class AdoptCommand implements Subcommand {
    @Parameters(paramLabel = "DIMENSION", description = "The dimension's name in its mapping.")
    private String name;

    @Option(names = "--table", paramLabel = "NAME", description = "The old table, in the warehouse's database.")
    private @Nullable String table;

    @Option(names = "--file", paramLabel = "FILE", description = "The old table as CSV, in place of --table.")
    private @Nullable Path file;

    @Option(
            names = "--surrogate-key",
            required = true,
            paramLabel = "COLUMN",
            description = "Required. Its surrogate key.")
    private String surrogateKey;

    @Option(
            names = "--valid-from",
            required = true,
            paramLabel = "COLUMN",
            description = "Required. A version's start.")
    private String validFrom;

    @Option(names = "--valid-to", required = true, paramLabel = "COLUMN", description = "Required. A version's end.")
    private String validTo;

    @Option(
            names = "--column",
            paramLabel = "NAME=OLD",
            description =
                    "The old name of one of the dimension's columns, or nothing to leave it out. May be repeated.")
    private List<String> columns = new ArrayList<>();

    @Option(
            names = "--cutover",
            required = true,
            paramLabel = "MOMENT",
            description = "Required. Up to where the old table is the history: an LSN, a time (UTC unless it has an"
                    + " offset), an SSIS CDC state, or position.")
    private Cutover cutover;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "Of the old table's times; by default the source's.")
    private @Nullable ZoneId zone;

    @Option(names = "--replace", description = "Adopt though the dimension is built. Its surrogate keys will change.")
    private boolean replace;

    @Option(names = "--yes", description = "Adopt.")
    private boolean yes;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        if ((table == null) == (file == null)) {
            throw Failure.badInput("Give the old rows either as --table NAME or as --file FILE.");
        }
        Mapping mapping = RebuildCommand.mapping(context, name);
        if (mapping.dimension() == null) {
            throw Failure.badInput(
                    name + " is a fact table. Only a dimension is adopted; facts are loaded from the archive.");
        }
        AdoptionRequest request = new AdoptionRequest(
                surrogateKey,
                validFrom,
                validTo,
                columns.stream().map(AdoptCommand::pair).toList(),
                cutover,
                zone == null ? context.config().timeZone().orElse(null) : zone,
                replace);
        AdoptionReport report;
        Head head = null;
        try (Warehouse warehouse = yes ? context.openWarehouseForWriting() : context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            requireArchived(archive, mapping);
            OldTable old = file == null
                    ? new OldWarehouseTable(warehouse, Objects.requireNonNull(table))
                    : new OldFile(
                            context.resolve(file), request, context.config().files(), context.reporter());
            try (Adopter adopter = new Adopter(archive, mapping, request, old, context.reporter())) {
                report = yes
                        ? new RunLog(warehouse)
                                .record(
                                        "adopt "
                                                + Objects.requireNonNull(mapping.dimension())
                                                        .name(),
                                        adopter::adopt,
                                        AdoptionReport::versions)
                        : adopter.preview();
            }
            head = yes ? archive.head().orElseThrow() : null;
        }
        new AdoptionPrinter(context, report, head).print(format.get());
        return ExitStatus.DONE;
    }

    /** The usual advice, to run load, would build the dimension with keys of its own. */
    private static void requireArchived(Archive archive, Mapping mapping) {
        mapping.tables().stream()
                .filter(each -> archive.find(each).isEmpty())
                .findFirst()
                .ifPresent(missing -> {
                    throw Failure.badInput(missing + " is not archived yet. Run load --archive-only first.");
                });
    }

    private static Map.Entry<String, String> pair(String typed) {
        String[] sides = typed.split("=", 2);
        if (sides.length < 2 || sides[0].isBlank()) {
            throw Failure.badInput(
                    "--column " + typed + ": write WAREHOUSE_NAME=OLD_NAME, as in --column id=CustomerID.");
        }
        return Map.entry(sides[0], sides[1]);
    }
}
