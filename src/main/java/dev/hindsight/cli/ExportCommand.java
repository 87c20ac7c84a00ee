package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.AnswerFile;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.DimensionRows;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.FactRows;
import dev.hindsight.fact.Star;
import dev.hindsight.operate.Status;
import dev.hindsight.operate.StatusWords;
import dev.hindsight.output.Format;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.output.Workbook;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        description = "Print a dimension's rows, by key and version, or a fact table's.",
        footer = {
            "%nExample:",
            "  hindsight export dim_customer",
            "  hindsight export dim_customer --format csv >customers.csv",
            "  hindsight export dim_customer --format parquet --output customers.parquet"
        })
final class ExportCommand implements Subcommand {
    @Parameters(paramLabel = "NAME", description = "Of the dimension or fact table.")
    private String name;

    @Mixin
    private OutputOptions output;

    @Override
    public ExitStatus run(Context context) {
        output.deliver(context, this::export);
        return ExitStatus.DONE;
    }

    private void export(Context context) {
        try (Warehouse warehouse = context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            Star star = new Star(archive);
            DerivedTable table = star.named(name);
            table.requireReadable(warehouse);
            List<String> warnings = new ArrayList<>();
            Consumer<String> warn = warning -> {
                warnings.add(warning);
                context.reporter().warn(warning);
            };
            star.tablesUnder(table).forEach(under -> warnOfGaps(table.name(), table instanceof Fact, under, warn));
            Status.Progress progress = Status.Progress.of(table, archive, star);
            if (progress.rowsBehind() > 0) {
                String advice = NamingMapping.in(context).lacks(table.name())
                        ? NamingMapping.adviceWithout(table.name())
                        : "Run load.";
                StatusWords.behind(progress).ifPresent(behind -> warn.accept(behind + " " + advice));
            }
            List<ResultType> types = table.shownColumns().stream()
                    .map(column -> table.instants().contains(column.name())
                            ? ResultType.INSTANT
                            : ResultType.of(column.type()))
                    .toList();
            List<String> names = Sql.names(table.shownColumns());
            if (output.format() != Format.XLSX) {
                print(warehouse, table, context.printer(output.format(), names, types));
                return;
            }
            Workbook book = new Workbook(context.out());
            long rows = print(warehouse, table, book.sheet(table.name(), names, 1));
            Answer.Asked asked = new Answer.Asked("The rows of " + table.name() + ".", "As the last load left them.");
            book.finish(new AnswerFile(archive, ZoneOffset.UTC).cover(asked, rows, warnings));
        }
    }

    /** Closes the printer, and returns how many rows it took. */
    private static long print(Warehouse warehouse, DerivedTable table, RowPrinter printer) {
        long[] rows = {0};
        try (printer) {
            Consumer<@Nullable Object[]> each = row -> {
                printer.print(row);
                rows[0]++;
            };
            if (table instanceof Fact fact) {
                new FactRows(warehouse, fact).forEach(each);
            } else {
                new DimensionRows(warehouse, (Dimension) table).forEach(each);
            }
        }
        return rows[0];
    }

    static void warnOfGaps(String name, boolean isFact, ArchivedTable table, Consumer<String> warn) {
        if (!table.gaps().isEmpty()) {
            boolean disagreed = table.gaps().stream().anyMatch(gap -> gap.cause() == Gap.Cause.DISAGREED);
            String risk = isFact
                    ? " may lack rows, or have wrong times or keys."
                    : disagreed ? " may lack versions or have wrong ones." : " may lack versions.";
            warn.accept(table.name() + " has " + Text.count(table.gaps().size(), "gap") + " on record, so " + name
                    + risk + " hindsight status says when.");
        }
        if (table.openGap() != null) {
            warn.accept(table.name() + " has a gap that is not repaired yet, so " + name
                    + " may be wrong or out of date. " + GapText.of(table.openGap()));
        }
    }
}
