package dev.hindsight.cli;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Row;
import dev.hindsight.cdc.TableName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "as-of",
        description = "Show a table's rows as they were just after a moment.",
        footer = {AuditOptions.MOMENTS, "%nExample:", "  hindsight as-of dbo.customer 2026-03-03T12:00 --format csv"})
final class AsOfCommand extends AuditCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The source table.")
    private TableName table;

    @Parameters(index = "1", paramLabel = "MOMENT", description = "The LSN or time, with the commits at it.")
    private TypedMoment moment;

    @Mixin
    private AuditOptions.Keys key;

    @Mixin
    private AuditOptions.Columns columns;

    @Override
    boolean writesParquet() {
        return true;
    }

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        Answer<Row> rows = audit.asOf(table, moment.in(zone()), key.get(), columns.get());
        printer.range(rows);
        printer.rows(rows);
    }
}
