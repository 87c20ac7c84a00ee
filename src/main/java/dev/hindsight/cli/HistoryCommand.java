package dev.hindsight.cli;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Event;
import dev.hindsight.cdc.TableName;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description = "Show every change of one row, oldest first.",
        footer = {
            AuditOptions.MOMENTS,
            "%nExample:",
            "  hindsight history dbo.customer 3",
            "  hindsight history dbo.product 2 --columns price --from 2026-03-03"
        })
final class HistoryCommand extends AuditCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The source table.")
    private TableName table;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY", description = "A value for each column of its key.")
    private List<String> key;

    @Mixin
    private AuditOptions.Bounds period;

    @Mixin
    private AuditOptions.Columns columns;

    @Mixin
    private AuditOptions.By by;

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        Answer<Event> history = audit.history(table, key, period.in(zone()), by.with(columns));
        printer.range(history, period.in(zone()));
        printer.events(history, EventText.Heading.COMMIT, Map.of());
    }
}
