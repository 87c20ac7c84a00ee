package dev.hindsight.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ShopTest {
    @Test
    void thePageOnJoinsQuotesTheExamplesMapping() throws IOException {
        assertThat(Path.of("docs/joins.md"))
                .content(UTF_8)
                .contains(Files.readString(Path.of("mappings/customer_region.yaml")));
    }
}
