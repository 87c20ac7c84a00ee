package dev.hindsight.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An engine is found by its URL, and the rest of the product knows it only as an {@link Engine}. */
class EnginesTest {
    private static final Path PRODUCT = Path.of("src/main/java/dev/hindsight");

    @Test
    void nothingOutsideTheWarehousePackageUsesAnEnginesFolder() throws IOException {
        Pattern anyFolderButCodec = Pattern.compile("dev\\.hindsight\\.warehouse\\.(?!codec\\.)[a-z]+\\.");
        assertThat("import dev.hindsight.warehouse.duckdb.DuckDbEngine;").containsPattern(anyFolderButCodec);
        assertThat(linesOutsideTheWarehousePackage()).isNotEmpty().noneMatch(anyFolderButCodec.asPredicate());
    }

    @Test
    void nothingOutsideItSpellsAnEnginesUrlButTheDefault() throws IOException {
        List<String> prefixes = ServiceLoader.load(Engine.class).stream()
                .map(engine -> engine.get().urlPrefix())
                // A live source's URL starts with it too.
                .filter(prefix -> !prefix.equals("jdbc:sqlserver:"))
                .toList();
        assertThat(prefixes).contains("jdbc:duckdb:", "jdbc:postgresql:", "spark:");
        assertThat(linesOutsideTheWarehousePackage())
                .filteredOn(line -> prefixes.stream().anyMatch(line::contains))
                .singleElement()
                .asString()
                .startsWith("WarehouseSettings.java")
                .contains("DEFAULT_URL");
    }

    /** Of the sources, since the compiler copies a constant into each class that uses it and leaves no trace of its owner. */
    private static List<String> linesOutsideTheWarehousePackage() throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.walk(PRODUCT)) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.startsWith(PRODUCT.resolve("warehouse")))
                    .toList()) {
                Files.readAllLines(file).forEach(line -> lines.add(file.getFileName() + ": " + line.strip()));
            }
        }
        return lines;
    }

    @Test
    void findingAnEngineLoadsNoDriver() throws Exception {
        try (RecordingLoader loader = new RecordingLoader()) {
            Object none = loader.loadClass(Warehouses.class.getName())
                    .getMethod("findEngine", String.class)
                    .invoke(null, "jdbc:other:");
            assertThat(none).isEqualTo(Optional.empty());
            assertThat(loader.loaded())
                    .anyMatch(name -> name.endsWith(".SqlServerEngine"))
                    .allMatch(name -> name.startsWith("dev.hindsight."));
        }
    }

    @ParameterizedTest
    @CsvSource({"spark:lake;token=hunter2, HINDSIGHT_SPARK=1", "jdbc:mysql://me:hunter2@db, names no engine"})
    void aUrlThatThisBuildCannotOpenIsExplainedAndNotRepeated(String url, String words) {
        assertThatThrownBy(() -> Warehouses.openForReading(WarehouseSettings.of(url, Path.of("")), Fixtures.SILENT))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("hunter2");
    }
}
