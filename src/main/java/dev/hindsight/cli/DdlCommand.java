package dev.hindsight.cli;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.cdc.TableName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "ddl",
        description = "Show the archived DDL statements.",
        footer = {AuditOptions.MOMENTS, "%nExample:", "  hindsight ddl dbo.product"})
final class DdlCommand extends AuditCommand {
    @Parameters(arity = "0..1", paramLabel = "TABLE", description = "The source table; by default all.")
    private @Nullable TableName table;

    @Mixin
    private AuditOptions.Bounds period;

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        Answer<Audit.Statement> statements = audit.ddl(table, period.in(zone()));
        printer.range(statements, period.in(zone()));
        printer.rows(statements);
    }
}
