package dev.hindsight.cli;

import dev.hindsight.audit.Audit;
import dev.hindsight.cdc.Lsn;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "transaction",
        description = "Show everything that one transaction changed.",
        footer = {"%nExample:", "  hindsight transaction 0x0000002A000004880020"})
final class TransactionCommand extends AuditCommand {
    @Parameters(paramLabel = "LSN", description = "Its commit LSN, as history shows it.")
    private Lsn lsn;

    @Mixin
    private AuditOptions.Columns columns;

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        printer.transaction(audit.transaction(lsn, columns.get()));
    }
}
