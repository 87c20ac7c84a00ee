package dev.hindsight.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The examples' committed files are their generators' output. */
class GeneratedFilesTest {
    @Test
    void ofTheShop() throws IOException {
        assertCommitted(Shop.class, Path.of("example"), Shop.generate());
    }

    @Test
    void ofWideWorldImporters() throws IOException {
        assertCommitted(Wwi.class, Wwi.FOLDER, new Wwi().files);
    }

    private static void assertCommitted(Class<?> generator, Path folder, Map<String, String> generated)
            throws IOException {
        generated.forEach((name, text) -> assertThat(folder.resolve(name))
                .as("%s; to regenerate it, run %s", name, generator.getName())
                .content(UTF_8)
                .isEqualTo(text));
        try (Stream<Path> files = Files.walk(folder.resolve("extracts"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isSubsetOf(generated.keySet().stream().map(folder::resolve).toList());
        }
    }
}
