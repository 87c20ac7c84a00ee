package dev.hindsight.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.PageQuery;
import dev.hindsight.example.Terminal.Block;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/ssis.md from top to bottom, on PostgreSQL. */
class SsisPageTest {
    private static final String PAGES_DATABASE = "jdbc:postgresql://localhost/dw?";

    @Test
    void thePageEndsWithOldAndNewFactsOnOneDimension(@TempDir Path folder) throws Exception {
        String url = TestEngine.POSTGRESQL.freshUrl(folder);
        Terminal terminal = new Terminal(folder, url);
        terminal.type("example='" + Wwi.FOLDER.toAbsolutePath() + "'");

        List<Block> blocks = Terminal.blocks(Path.of("docs/ssis.md"));
        for (int i = 0; i < blocks.size(); i++) {
            String text = blocks.get(i).text().replace(PAGES_DATABASE, url + "&");
            switch (blocks.get(i).language()) {
                case "sh" -> terminal.type(text);
                case "yaml" -> saveOrFind(folder, text);
                case "sql" -> {
                    if (text.startsWith("select") || text.startsWith("with")) {
                        PageQuery.assertGives(url, text, blocks.get(++i).text());
                    } else {
                        TestEngine.execute(url, text);
                    }
                }
                default -> throw new AssertionError("nothing checks " + text);
            }
        }

        // Under the foreign keys, and without the old dimensions.
        terminal.type("hindsight rebuild Dimension.Customer");
        assertThat(
                        TestEngine.column(
                                url,
                                """
                select distinct "WWI Order ID" from "Fact"."All Orders"
                join "Dimension"."Customer" using ("Customer Key") join "Dimension"."Stock Item" using ("Stock Item Key")
                where "Customer Key" > 0 and "Stock Item Key" > 0 order by 1
                """))
                .containsExactly("101", "102", "103", "104", "105", "106", "107", "108", "109");
    }

    /** A block is a whole file, which its first line names, or some lines of a mapping. */
    private static void saveOrFind(Path folder, String yaml) throws IOException {
        if (yaml.startsWith("# ")) {
            Files.writeString(folder.resolve(yaml.substring(2, yaml.indexOf('\n'))), yaml);
        } else {
            String mapping = yaml.contains("\nfact:") ? "mappings/order.yaml" : "mappings/customer.yaml";
            assertThat(Files.readAllLines(folder.resolve(mapping)))
                    .containsSubsequence(yaml.lines().toList());
        }
    }
}
