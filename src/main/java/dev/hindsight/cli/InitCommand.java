package dev.hindsight.cli;

import dev.hindsight.cdc.TableName;
import dev.hindsight.config.SettingValues;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.setup.Init;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Draft hindsight.yaml and a mapping for each captured table.",
        footer = {
            "%nIt overwrites nothing. Run it again, with no arguments, to draft mappings for tables captured since.",
            "Passwords come from HINDSIGHT_SOURCE_PASSWORD and HINDSIGHT_WAREHOUSE_PASSWORD. One typed into a URL is moved to a file in .secrets.",
            "%nExample:",
            "  hindsight init 'jdbc:sqlserver://db;databaseName=Shop;user=hindsight'",
            "  hindsight init extracts --time-zone Europe/Berlin"
        })
final class InitCommand implements Subcommand {
    /** All are taken, so that no message repeats the pieces of a URL that the shell split. */
    @Parameters(
            arity = "0..*",
            paramLabel = "[SOURCE]",
            hideParamSyntax = true,
            description = "A JDBC URL of SQL Server, or a folder of exports.")
    private List<String> sources = new ArrayList<>();

    @Option(names = "--warehouse", paramLabel = "URL", description = "The warehouse; by default a DuckDB file.")
    private @Nullable String warehouse;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "The zone of the server's clock, where the source cannot name it.")
    private @Nullable String timeZone;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of exports that are not UTF-8, such as windows-1252.")
    private @Nullable String encoding;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "Map only this table, even before it is captured. May be repeated.")
    private List<TableName> tables = new ArrayList<>();

    @Override
    public ExitStatus run(Context context) {
        if (sources.size() > 1) {
            throw Failure.badInput("init takes one SOURCE. Put a URL in single quotes, and name tables with --table.");
        }
        Path here = context.resolve(Path.of(""));
        List<Init.Written> written = new Init(context.configFile(), here, context.environment(), context.reporter())
                .run(new Init.Request(sources.isEmpty() ? null : sources.get(0), warehouse, zone(), encoding, tables));
        for (Init.Written file : written) {
            context.println("Wrote " + (file.file().startsWith(here) ? here.relativize(file.file()) : file.file())
                    + ": " + Text.neutralised(file.about()));
        }
        context.println(
                written.isEmpty()
                        ? "There is nothing to add: every captured table has a mapping, or is joined in one."
                        : "Look the mappings over, then run hindsight doctor and hindsight load.");
        return ExitStatus.DONE;
    }

    private @Nullable ZoneId zone() {
        try {
            return timeZone == null ? null : SettingValues.zone(timeZone);
        } catch (IllegalArgumentException e) {
            throw Failure.badInput("--time-zone: " + e.getMessage() + ".");
        }
    }
}
