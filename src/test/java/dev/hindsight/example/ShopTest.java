package dev.hindsight.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShopTest {
    private static final Path EXAMPLE = Path.of("example");
    private final Map<String, String> generated = Shop.generate();

    @Test
    void theCommittedFilesAreTheGeneratorsOutput() {
        generated.forEach((name, text) -> assertThat(EXAMPLE.resolve(name))
                .as("%s; to regenerate it, run %s", name, Shop.class.getName())
                .content(UTF_8)
                .isEqualTo(text));
    }

    @Test
    void thePageOnJoinsQuotesTheExamplesMapping() throws IOException {
        assertThat(Path.of("docs/joins.md"))
                .content(UTF_8)
                .contains(Files.readString(Path.of("mappings/customer_region.yaml")));
    }

    @Test
    void theExtractsHoldNoOtherFile() throws IOException {
        try (Stream<Path> files = Files.walk(EXAMPLE.resolve("extracts"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isSubsetOf(
                            generated.keySet().stream().map(EXAMPLE::resolve).toList());
        }
    }
}
