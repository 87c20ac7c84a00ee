package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.cli.PageQuery;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the commands and queries of the manual's pages about the example shop. */
class AuditPageTest {
    private static final Pattern COMMAND = Pattern.compile("(?ms)^\\$ hindsight ([^\n]+)\n(.*?)(?=^\\$ |^```)");
    private static final Pattern QUERY = Pattern.compile("(?s)```sql\n(.*?)```\n\n```text\n(.*?)```");

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void thePagesShowRealOutput(TestEngine engine, @TempDir Path folder) throws IOException, SQLException {
        String url = engine.urlFromTemplate(folder);
        Cli cli = new Cli(folder)
                .setting("COLUMNS", "120")
                .write(
                        "hindsight.yaml",
                        """
                source:
                  extracts: %s
                  time_zone: Europe/Berlin
                warehouse:
                  url: %s
                mappings: %s
                """
                                .formatted(
                                        Path.of("example/extracts").toAbsolutePath(),
                                        url,
                                        Path.of("mappings").toAbsolutePath()));
        cli.run("load").expect(0);
        assertRealOutput(cli, url, "docs/audit.md", 7, 2);
        assertRealOutput(cli, url, "docs/joins.md", 2, 2);
        assertRealOutput(cli, url, "docs/installing.md", 0, 1);
    }

    private static void assertRealOutput(Cli cli, String url, String file, int commandCount, int queryCount)
            throws IOException, SQLException {
        String page = Files.readString(Path.of(file));

        List<MatchResult> commands = COMMAND.matcher(page).results().toList();
        assertThat(commands).hasSizeGreaterThanOrEqualTo(commandCount);
        for (MatchResult command : commands) {
            Cli.Result result = cli.run(command.group(1).split(" ")).expect(0);
            assertThat(result.err() + result.out()).as(command.group(1)).isEqualTo(command.group(2));
        }

        List<MatchResult> queries = QUERY.matcher(page).results().toList();
        assertThat(queries).hasSize(queryCount);
        for (MatchResult query : queries) {
            PageQuery.assertGives(url, query.group(1), query.group(2));
        }
    }
}
