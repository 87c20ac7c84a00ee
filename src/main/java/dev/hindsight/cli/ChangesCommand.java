package dev.hindsight.cli;

import dev.hindsight.audit.Audit;
import dev.hindsight.audit.ChangeMode;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.ExitStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "changes",
        description = "Show CDC's change rows, in one of SSIS's five modes.",
        footer = {
            AuditOptions.MOMENTS,
            "%nExample:",
            "  hindsight changes dbo.orders --mode net --from 2026-03-03 --format jsonl"
        })
final class ChangesCommand implements Subcommand {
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
    private OutputOptions output;

    @Override
    public ExitStatus run(Context context) {
        return AuditCommand.run(context, output, this::answer);
    }

    private void answer(Audit audit, AuditPrinter printer) {
        printer.changes(audit.changes(table, mode, period.get(), columns.get()));
    }
}
