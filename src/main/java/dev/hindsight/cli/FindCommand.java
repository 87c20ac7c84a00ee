package dev.hindsight.cli;

import dev.hindsight.audit.Audit;
import dev.hindsight.cdc.TableName;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "find",
        description = "Show the records whose values ever held a text, deleted ones too.",
        footer = {
            "%nExample:",
            "  hindsight find dbo.customer garnet",
            "  hindsight find dbo.customer oslo --columns city"
        })
final class FindCommand extends AuditCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The source table.")
    private TableName table;

    @Parameters(
            index = "1",
            paramLabel = "TEXT",
            description = "Any part of a value, in any letter case. \"\" lists every record.")
    private String text;

    @Option(
            names = "--columns",
            paramLabel = "A,B",
            hideParamSyntax = true,
            split = ",",
            description = "Search only these columns, and show them with the key.")
    private List<String> columns = new ArrayList<>();

    @Override
    void answer(Audit audit, AuditPrinter printer) {
        printer.rows(audit.find(table, text, columns));
    }
}
