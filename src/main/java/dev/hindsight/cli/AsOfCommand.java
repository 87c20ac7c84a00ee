package dev.hindsight.cli;

import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Moment;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.ExitStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "as-of",
        description = "Show a table's rows as they were just after a moment.",
        footer = {AuditOptions.MOMENTS, "%nExample:", "  hindsight as-of dbo.customer 2026-03-03T12:00 --format csv"})
final class AsOfCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The source table.")
    private TableName table;

    @Parameters(index = "1", paramLabel = "MOMENT", description = "The LSN or time, with the commits at it.")
    private Moment moment;

    @Mixin
    private AuditOptions.Keys key;

    @Mixin
    private AuditOptions.Columns columns;

    @Mixin
    private OutputOptions output;

    @Override
    public ExitStatus run(Context context) {
        return AuditCommand.run(context, output, this::answer);
    }

    private void answer(Audit audit, AuditPrinter printer) {
        printer.rows(audit.asOf(table, moment, key.get(), columns.get()));
    }
}
