package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the commands and queries of docs/audit.md and docs/joins.md on the example shop. */
class AuditPageTest {
    private static final Pattern COMMAND = Pattern.compile("(?ms)^\\$ hindsight ([^\n]+)\n(.*?)(?=^\\$ |^```)");
    private static final Pattern QUERY = Pattern.compile("(?s)```sql\n(.*?)```\n\n```text\n[^\n]+\n[-+]+\n(.*?)```");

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
        assertRealOutput(cli, url, "docs/audit.md", 7, 3);
        assertRealOutput(cli, url, "docs/joins.md", 2, 2);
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
            assertThat(rows(url, query.group(1)))
                    .as(query.group(1))
                    .isNotEmpty()
                    .isEqualTo(query.group(2)
                            .lines()
                            .map(line -> line.strip().replaceAll(" *\\| *", "|"))
                            .toList());
        }
    }

    private static List<String> rows(String url, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    // Drivers differ in whether a whole second has a fraction.
                    values.add(Objects.toString(result.getString(i), "NULL").replaceFirst("(:\\d\\d)\\.0$", "$1"));
                }
                rows.add(String.join("|", values));
            }
            return rows;
        }
    }
}
