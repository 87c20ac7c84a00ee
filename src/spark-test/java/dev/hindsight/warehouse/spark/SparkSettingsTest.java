package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.NothingLoaded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkSettingsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"spark:my lake", "spark:./my lake;", "spark: my lake/ ; master = local[*]", "spark:file:my lake"})
    void aRelativeFolderStartsAtTheConfiguration(String url) {
        SparkSettings settings = SparkSettings.of(WarehouseSettings.of(url, folder));
        assertThat(settings.catalog())
                .containsEntry("warehouse", "file:" + folder.resolve("my lake"))
                .containsEntry("type", "hadoop");
        assertThat(settings.spark()).containsExactly(Map.entry("spark.master", "local[*]"));
    }

    @Test
    void theSchemaIsTheNamespaceOrItsLastLevel() {
        WarehouseSettings plain = WarehouseSettings.of("spark:lake", folder);
        WarehouseSettings nested = WarehouseSettings.of("spark:lake;namespace=shop.north", folder);

        assertThat(SparkSettings.of(plain.inSchema("north")).namespace().levels())
                .containsExactly("north");
        assertThat(SparkSettings.of(nested.inSchema("north")).namespace().levels())
                .containsExactly("shop", "north");
        assertThatThrownBy(() -> SparkSettings.of(nested.inSchema("th"))).hasMessageContaining("ends in another");
    }

    @Test
    void optionsGoToSparkOrTheCatalogAndPropertiesWin() {
        SparkSettings settings = SparkSettings.of(new WarehouseSettings(
                "spark:s3://bucket/lake;master=spark://cluster.example.com:7077;type=rest;uri=https://catalog.example.com;namespace=shop.history;spark.executor.memory=1g",
                "loader",
                "hunter2",
                folder,
                null,
                Map.of("spark.executor.memory", "8g")));
        assertThat(settings.spark())
                .isEqualTo(Map.of("spark.master", "spark://cluster.example.com:7077", "spark.executor.memory", "8g"));
        assertThat(settings.catalog())
                .isEqualTo(Map.of(
                        "type",
                        "rest",
                        "uri",
                        "https://catalog.example.com",
                        "warehouse",
                        "s3://bucket/lake",
                        "credential",
                        "loader:hunter2"));
        assertThat(settings.namespace().levels()).containsExactly("shop", "history");
        assertThat(settings + settings.redact("refused loader:hunter2, and hunter2 alone"))
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "spark:                          | where the tables are kept",
                "spark://host:7077               | names a Spark master",
                "spark:s3a://bucket/lake         | cannot commit atomically",
                "spark:lake;token=abc;hunter2    | Option 2",
                "spark:lake;namespace=a/../b     | may hold only letters",
                "spark:lake;type=nessy           | nessy",
                "spark:lake;type=jdbc            | cannot be set up",
                "spark:lake;mastre=local         | Did you mean",
                "spark:lake;master=yarn          | HINDSIGHT_JARS",
                "spark:lake;master=locl          | master",
                "spark:lake;spark.hindsight.smallRows=x | whole number"
            })
    void aWrongUrlIsNamed(String url, String cause) {
        assertThatThrownBy(() -> Lakes.open(url, folder, true))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void readingWhatWasNeverLoadedMakesNothing() {
        assertThatThrownBy(() -> Lakes.open(folder.resolve("lake"), false)).isInstanceOf(NothingLoaded.class);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFileInTheLakesPlaceIsNamed() throws Exception {
        Path file = Files.writeString(folder.resolve("lake"), "notes");
        assertThatThrownBy(() -> Lakes.open(file, true))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(file.toString());
        assertThat(file).hasContent("notes");
    }
}
