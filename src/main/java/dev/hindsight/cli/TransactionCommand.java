package dev.hindsight.cli;

import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Moment;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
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

    @Mixin
    private AuditOptions.By by;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description =
                    "After a restore: of the transactions with this LSN, the one nearest to this time. By default the latest.")
    private @Nullable TypedMoment at;

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        Audit.Transaction transaction = audit.transaction(lsn, at == null ? null : time(at), null, by.with(columns));
        printer.events(transaction.events(), EventText.Heading.TRANSACTION, transaction.tables());
    }

    private Instant time(TypedMoment typed) {
        if (typed.in(zone()) instanceof Moment.AtTime moment) {
            return moment.time();
        }
        throw Failure.badInput("--at takes the commit's time, as history shows it, and no LSN.");
    }
}
