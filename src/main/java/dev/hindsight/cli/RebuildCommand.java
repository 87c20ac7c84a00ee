package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.RebuildCounts;
import dev.hindsight.operate.RunLog;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Warehouse;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rebuild",
        description = "Build a dimension anew from the archive, after its mapping has changed.",
        footer = {
            "%nIt needs no source, and surrogate keys stay.",
            "%nExample:",
            "  hindsight rebuild dim_customer --dry-run",
            "  hindsight rebuild dim_customer"
        })
final class RebuildCommand implements Subcommand {
    private static final List<String> FIELDS = List.of("dimension", "dry_run", "stayed", "split", "merged", "versions");

    @Parameters(paramLabel = "DIMENSION", description = "The dimension's name.")
    private String name;

    @Option(names = "--dry-run", description = "Say how many versions would stay, split or merge, and write nothing.")
    private boolean dryRun;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        Mapping mapping = mapping(context);
        String dimension = dimensionOf(mapping);
        RebuildCounts counts;
        try (Warehouse warehouse = dryRun ? context.openWarehouseForReading() : context.openWarehouseForWriting()) {
            Archive archive = Archive.open(warehouse);
            Supplier<RebuildCounts> rebuild =
                    () -> Dimensions.open(archive).rebuild(mapping, dryRun, context.reporter());
            counts = dryRun
                    ? rebuild.get()
                    : new RunLog(warehouse).record("rebuild " + dimension, rebuild, RebuildCounts::versions);
            mapping.tables().stream()
                    .map(name -> archive.table(name).id())
                    .distinct()
                    .flatMap(id -> archive.find(id).stream())
                    .forEach(table -> ExportCommand.warnOfGaps(dimension, table, context.reporter()));
        }
        if (format.get() == Format.TABLE) {
            context.println(sentences(dimension, counts));
        } else {
            context.printRows(format.get(), FIELDS, Collections.singletonList(new Object[] {
                dimension, dryRun, counts.stayed(), counts.split(), counts.merged(), counts.versions()
            }));
        }
        return ExitStatus.DONE;
    }

    private Mapping mapping(Context context) {
        Mappings mappings = context.config().mappings();
        List<Mapping> dimensions = mappings.usable().stream()
                .filter(mapping -> mapping.dimension() != null)
                .toList();
        return dimensions.stream()
                .filter(mapping -> dimensionOf(mapping).equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> {
                    // One of the bad files may be the one that was meant.
                    mappings.faults().forEach(context::report);
                    return Failure.badInput("No " + (mappings.faults().isEmpty() ? "" : "sound ") + "mapping in "
                            + context.config().mappingsFolder()
                            + " has the dimension " + name + "."
                            + (mappings.faults().isEmpty()
                                    ? Suggestions.didYouMean(
                                            name,
                                            dimensions.stream()
                                                    .map(RebuildCommand::dimensionOf)
                                                    .toList())
                                    : " Fix the errors above."));
                });
    }

    private static String dimensionOf(Mapping mapping) {
        return Objects.requireNonNull(mapping.dimension()).name();
    }

    private String sentences(String dimension, RebuildCounts counts) {
        String versions = Text.count(counts.versions(), "version");
        String text = String.format(
                Locale.ROOT,
                dryRun
                        ? "Dry run, so nothing was written. %s would have %s.%nOf those it has now, %,d would stay, %,d would split and %,d would merge."
                        : "Rebuilt %s with %s.%nOf those it had, %,d stayed, %,d split and %,d merged.",
                dimension,
                versions,
                counts.stayed(),
                counts.split(),
                counts.merged());
        return counts.merged() == 0
                ? text
                : text + "\nThe view " + dimension
                        + "_keys leads from each old surrogate key to the version that covers it, if one does.";
    }
}
