package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.DimensionRows;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.operate.Status;
import dev.hindsight.operate.StatusWords;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Warehouse;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        description = "Print a dimension's rows, by key and version.",
        footer = {
            "%nExample:",
            "  hindsight export dim_customer",
            "  hindsight export dim_customer --format csv >customers.csv"
        })
final class ExportCommand implements Subcommand {
    @Parameters(paramLabel = "DIMENSION", description = "The dimension's name.")
    private String name;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            Dimensions dimensions = Dimensions.open(archive);
            Dimension dimension = dimensions.named(name);
            dimensions.requireReadable(dimension);
            sayWhatIsMissing(dimension, archive, context.reporter());
            DimensionRows rows = new DimensionRows(warehouse, dimension);
            try (RowPrinter printer = context.printer(format.get(), rows.columnNames())) {
                rows.forEach(printer::print);
            }
        }
        return ExitStatus.DONE;
    }

    private static void sayWhatIsMissing(Dimension dimension, Archive archive, Reporter reporter) {
        dimension.tables(archive).forEach(table -> warnOfGaps(dimension.name(), table, reporter));
        Status.DimensionStatus status = Status.DimensionStatus.of(dimension, archive);
        if (status.rowsBehind() > 0) {
            StatusWords.behind(status).ifPresent(behind -> reporter.warn(behind + " Run load."));
        }
    }

    static void warnOfGaps(String dimension, ArchivedTable table, Reporter reporter) {
        if (!table.gaps().isEmpty()) {
            boolean disagreed = table.gaps().stream().anyMatch(gap -> gap.cause() == Gap.Cause.DISAGREED);
            reporter.warn(table.name() + " has " + Text.count(table.gaps().size(), "gap") + " on record, so "
                    + dimension + (disagreed ? " may lack versions or have wrong ones." : " may lack versions.")
                    + " hindsight status says when.");
        }
        if (table.openGap() != null) {
            reporter.warn(table.name() + " has a gap that is not repaired yet, so " + dimension
                    + " may be wrong or out of date. " + GapText.of(table.openGap()));
        }
    }
}
