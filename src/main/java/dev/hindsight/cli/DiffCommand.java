package dev.hindsight.cli;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Event;
import dev.hindsight.cdc.TableName;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        description = "Show the net difference between two moments.",
        footer = {
            AuditOptions.MOMENTS,
            "%nExample:",
            "  hindsight diff dbo.customer 2026-03-03 2026-03-04 --columns city"
        })
final class DiffCommand extends AuditCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The source table.")
    private TableName table;

    @Parameters(index = "1", paramLabel = "FROM", description = "The MOMENT of the old values.")
    private TypedMoment from;

    @Parameters(index = "2", paramLabel = "TO", description = "The MOMENT of the new values.")
    private TypedMoment to;

    @Mixin
    private AuditOptions.Keys key;

    @Mixin
    private AuditOptions.Columns columns;

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        Answer<Event> differences = audit.diff(table, from.in(zone()), to.in(zone()), key.get(), columns.get());
        printer.range(differences);
        printer.events(differences, EventText.Heading.KEY, Map.of());
    }
}
