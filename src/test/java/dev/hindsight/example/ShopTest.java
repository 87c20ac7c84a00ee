package dev.hindsight.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShopTest {
    @Test
    void theReadmeQuotesLinesOfTheExamplesMappings() throws IOException {
        List<String> quoted = Terminal.blocks(Path.of("README.md")).stream()
                .filter(block -> block.language().equals("yaml"))
                .map(Terminal.Block::text)
                .toList();
        assertThat(settings(Files.readString(Path.of("mappings/customer.yaml"))))
                .containsSubsequence(settings(quoted.get(0)));
        assertThat(settings(Files.readString(Path.of("mappings/orders.yaml"))))
                .containsSubsequence(settings(quoted.get(1)));
    }

    private static List<String> settings(String yaml) {
        return yaml.replaceAll(" #.*", "").lines().toList();
    }

    @Test
    void thePageOnJoinsQuotesTheExamplesMapping() throws IOException {
        assertThat(Path.of("docs/joins.md"))
                .content(UTF_8)
                .contains(Files.readString(Path.of("mappings/customer_region.yaml")));
    }
}
