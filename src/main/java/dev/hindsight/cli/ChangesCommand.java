package dev.hindsight.cli;

import dev.hindsight.audit.Audit;
import dev.hindsight.audit.ChangeMode;
import dev.hindsight.audit.ChangeQuestion;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Period;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Format;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "changes",
        description = "Show every change in a period, or their totals, or one of SSIS's net modes.",
        footer = {
            AuditOptions.MOMENTS,
            "%nExample:",
            "  hindsight changes dbo.discount --by finance --format xlsx --output a.xlsx",
            "  hindsight changes dbo.orders --from 2026-03-03 --totals",
            "  hindsight changes dbo.orders --mode net --from 2026-03-03 --format jsonl"
        })
final class ChangesCommand extends AuditCommand {
    @Parameters(paramLabel = "TABLE", description = "The source table.")
    private TableName table;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "all (the default), all-with-old, net, net-with-mask or net-with-merge.")
    private ChangeMode mode = ChangeMode.ALL;

    @Mixin
    private AuditOptions.Bounds period;

    @Mixin
    private AuditOptions.Columns columns;

    @Mixin
    private AuditOptions.By by;

    @Option(
            names = "--kind",
            paramLabel = "KIND",
            description =
                    "Only insert, update or delete. Or repair, for the repaired rows, which are otherwise left out.")
    private Event.@Nullable Kind kind;

    @Option(names = "--totals", description = "Count the changes by kind, column and person.")
    private boolean totals;

    @Override
    boolean writesParquet() {
        return !totals;
    }

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        // A workbook has each old value beside the new one.
        ChangeMode read = format() == Format.XLSX && mode == ChangeMode.ALL_WITH_OLD ? ChangeMode.ALL : mode;
        Period bounds = period.in(zone());
        Audit.Changes changes = audit.changes(table, new ChangeQuestion(read, bounds, by.with(columns), kind, null));
        printer.range(changes.rows(), bounds);
        if (totals) {
            printer.rows(audit.totals(changes));
        } else {
            printer.rows(changes.rows());
        }
    }
}
