package dev.hindsight.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final String SERVER = "source:\n  url: jdbc:sqlserver://db\n";
    private static final String SECRET = "hunter2";

    @TempDir
    Path folder;

    private final Map<String, String> environment = new HashMap<>();

    private Config read(String yaml) throws IOException {
        return read(yaml.getBytes(StandardCharsets.UTF_8));
    }

    private Config read(byte[] yaml) throws IOException {
        return Config.read(Files.write(folder.resolve("hindsight.yaml"), yaml), environment);
    }

    private SourceSettings.Server server(String settings) throws IOException {
        return (SourceSettings.Server) read(SERVER + settings).source();
    }

    @Test
    void readsEverySetting() throws IOException {
        environment.put("HOST", "db.example.com");
        Config config = read(
                """
                source:
                  url: jdbc:sqlserver://${HOST};databaseName=Shop
                  user: loader
                  password: 007
                  time_zone: europe/berlin
                  on_gap: repair
                  retention: 3 days
                  query_timeout: 90s
                  capture_timeout: 1h
                  connections: 16
                warehouse:
                  url: jdbc:postgresql://dw/history
                  user: writer
                  password: no
                  memory_limit: 2GB
                  properties: { ssl: on, connectTimeout: 010 }
                mappings: tables
                after_load: [./cube, '${HOST}']
                after_load_timeout: 5m
                metrics: { textfile: out/h.prom, pushgateway: 'http://gateway:9091', job: shop, port: 9464 }
                """);

        assertThat(config.source())
                .isEqualTo(new SourceSettings.Server(
                        "jdbc:sqlserver://db.example.com;databaseName=Shop",
                        "loader",
                        "007",
                        ZoneId.of("Europe/Berlin"),
                        true,
                        Duration.ofSeconds(90),
                        Duration.ofHours(1),
                        16));
        assertThat(config.retention()).contains(Duration.ofDays(3));
        assertThat(config.warehouse())
                .isEqualTo(new WarehouseSettings(
                        "jdbc:postgresql://dw/history",
                        "writer",
                        "no",
                        folder,
                        "2GB",
                        Map.of("ssl", "on", "connectTimeout", "010")));
        assertThat(config.mappingsFolder()).isEqualTo(folder.resolve("tables"));
        assertThat(config.afterLoad()).containsExactly("./cube", "db.example.com");
        assertThat(config.afterLoadTimeout()).hasMinutes(5);
        assertThat(config.metrics())
                .contains(new MetricsSettings(
                        folder.resolve("out/h.prom"), URI.create("http://gateway:9091"), "shop", 9464));
    }

    @Test
    void hasDefaults() throws IOException {
        Config config = read("source:\n  extracts: in\n");

        assertThat(config.source())
                .isEqualTo(
                        new SourceSettings.Extracts(folder.resolve("in"), StandardCharsets.UTF_8, null, null, false));
        assertThat(config.warehouse()).isEqualTo(WarehouseSettings.of("jdbc:duckdb:warehouse.duckdb", folder));
        assertThat(config.mappingsFolder()).isEqualTo(folder.resolve("mappings"));
        assertThat(config.afterLoad()).isEmpty();
        assertThat(config.metrics()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            value = {"NULL|NULL", "\"\"|''", "''|''", "\\N|\\N"},
            delimiter = '|')
    void nullTextIsWhatWasTyped(String typed, String meant) throws IOException {
        SourceSettings source =
                read("source:\n  extracts: in\n  null_text: " + typed).source();

        assertThat(((SourceSettings.Extracts) source).nullText()).isEqualTo(meant);
    }

    @Test
    void readsTheSignsOfSavedFiles() throws IOException {
        String start = "source:\n  extracts: in\n  ";
        SourceSettings source =
                read(start + "quote: none\n  escape: '\\'\n  decimal_mark: ','").source();

        assertThat(((SourceSettings.Extracts) source).signs()).isEqualTo(new CsvSigns("", '\\', ','));
        for (String wrong : List.of("quote: double", "escape: ';'", "decimal_mark: comma")) {
            assertThatThrownBy(() -> read(start + wrong).source())
                    .hasMessageContainingAll("line 3, source." + wrong.substring(0, wrong.indexOf(':')), "write");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsWhatWindowsSaves(String encoding) throws IOException {
        byte[] saved = ("\uFEFF" + SERVER + "  user: Zoë\t# after a tab\n")
                .replace("\n", "\r\n")
                .getBytes(encoding);

        assertThat(((SourceSettings.Server) read(saved).source()).user()).isEqualTo("Zoë");
    }

    @Test
    void theWarehouseNeedsNoOtherSectionsVariables() throws IOException {
        Config config = read(SERVER + "  password: ${SHOP_PASSWORD}\nmetrics:\n  pushgateway: ${GATEWAY}\n");

        assertThat(config.warehouse().url()).contains("duckdb");
        assertThatThrownBy(config::source)
                .hasMessageContainingAll("line 3, source.password", "SHOP_PASSWORD is not set");
    }

    @Test
    void aVariablesValueIsNeverReadAgain() throws IOException {
        environment.put("P", "a$1\\${Q}: #'");

        assertThat(server("  password: ${P}").password()).isEqualTo("a$1\\${Q}: #'");
        assertThat(server("  password: pa$$word$${P}").password()).isEqualTo("pa$$word${P}");
        assertThat(read("after_load: echo ${P}").afterLoad()).endsWith("echo ${P}");
    }

    @Test
    void aPasswordFileLosesOnlyItsByteOrderMarkAndLineEnd() throws IOException {
        Files.writeString(folder.resolve("secret"), "\uFEFF pä ss \r\n");

        assertThat(server("  password_file: secret").password()).isEqualTo(" pä ss ");
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                mistake("", "give either url"),
                mistake("sorce:\n  url: x", "line 1, sorce", "Did you mean source?"),
                mistake(SERVER + "  pasword: hunter2", "line 3, source.pasword", "Did you mean password?"),
                mistake(SERVER + "  extracts: in", "not both"),
                mistake(SERVER + "  encoding: ANSI", "windows-1252"),
                mistake(SERVER + "  password: hunter2\n  password: hunter2", "line 4", "already set on line 3"),
                mistake(SERVER + "\tpassword: hunter2", "line 3", "tab"),
                mistake(SERVER + "  password:hunter2\n  user: x", "line 3", "space after the colon"),
                mistake("source: {password:hunter2}", "no such setting"),
                mistake(SERVER + "  password: *hunter2", "line 3", "single quotes"),
                mistake(SERVER + "  password: &hunter2", "line 3", "single quotes"),
                mistake(SERVER + "  password: !hunter2", "line 3", "single quotes"),
                mistake(SERVER + "  password: !!hunter2", "line 3", "single quotes"),
                mistake(SERVER + "  password: @hunter2", "line 3", "single quotes"),
                mistake(SERVER + "  password: {hunter2}", "line 3", "quotes"),
                mistake(SERVER + "  password: \"hunter2\n", "line 3", "never closed"),
                mistake(SERVER + "  password: \"C:\\hunter2\"", "line 3", "backslash"),
                mistake(SERVER + "  password: \"\\UFFFFFFFFhunter2\"", "backslash"),
                mistake(SERVER + "  password_file: hunter2", "password_file", "does not exist"),
                mistake(SERVER + "  password_file: a\n  password: hunter2", "password is set too"),
                mistake("source:\n  url: Server=db;Password=hunter2", "source.url", "jdbc:sqlserver://"),
                mistake(SERVER + "  time_zone: W. Europe Standard Time", "Windows name", "Europe/Berlin"),
                mistake(SERVER + "  time_zone: Europe/Viena", "Did you mean Europe/Vienna?"),
                mistake(SERVER + "  time_zone: New York", "Did you mean America/New_York?"),
                mistake(SERVER + "  time_zone: +25:00", "not a time zone"),
                mistake(SERVER + "  query_timeout: 30", "query_timeout", "its unit"),
                mistake(SERVER + "  connections: 0", "source.connections", "from 1 to 16"),
                mistake(SERVER + "  connections: 17", "source.connections", "from 1 to 16"),
                mistake(SERVER + "  connections: many", "source.connections", "from 1 to 16"),
                mistake("source:\n  extracts: in\n  connections: 2", "source.connections", "only with url"),
                mistake(SERVER + "  on_gap: ignore", "stop or repair"),
                mistake("source:\n  extracts: in\n  encoding: ANSI", "windows-1252"),
                mistake("warehouse: jdbc:postgresql://dw/x?password=hunter2", "warehouse", "indented below it"),
                mistake(SERVER + "warehouse:\n  memory_limit: lots", "2GB"),
                mistake(SERVER + "warehouse:\n  schema: dw.north", "line 4, warehouse.schema", "no dot"),
                mistake(SERVER + "warehouse:\n  schema: " + "é".repeat(32), "warehouse.schema", "63 bytes"),
                mistake(SERVER + "warehouse:\n  schema: \"a\\tb\"", "warehouse.schema", "control character"),
                mistake(SERVER + "metrics:\n  pushgateway: http://me:hunter2@a b", "http://pushgateway:9091"),
                mistake(SERVER + "metrics:\n  port: 0.0.0.0:80", "127.0.0.1"),
                mistake(SERVER + "---\n" + SERVER, "line 3", "second document"),
                mistake("mappings: " + "[".repeat(10_000), "20 levels"),
                mistake("a: &a [x]\nb: [" + "*a,".repeat(3000) + "]", "2000 aliases"),
                mistake("a: b\n".repeat(5000), "limit is 4096"),
                mistake("```yaml\n" + SERVER + "```\n", "line 1", "Markdown fence"),
                mistake(SERVER + "  password:\u00A0hunter2\n  user: me\n", "line 3", "no-break space"),
                mistake("source:\n  password:\u00A0hunter2\n", "source", "no-break space"),
                mistake("source:\n\u00A0\u00A0password: hunter2\n", "line 2", "no-break space"),
                mistake("#".repeat(YamlFile.MOST_BYTES + 1), "1 MiB"),
                mistake("source: &self\n  url: *self", "expected one value"));
    }

    private static Arguments mistake(String yaml, String... says) {
        return Arguments.of(yaml, says);
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void aMistakeNamesItsPlaceAndNoSecret(String yaml, String[] says) {
        assertThatThrownBy(() -> {
                    Config config = read(yaml);
                    config.source();
                    config.warehouse();
                    config.metrics();
                })
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining("hindsight.yaml")
                .hasMessageContainingAll(says)
                .hasMessageNotContaining(SECRET)
                .hasNoCause();
    }

    @Test
    void anotherEncodingIsRefused() {
        assertThatThrownBy(() -> read((SERVER + "  user: Zoë\n").getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("Save it as UTF-8");
    }

    @Test
    void randomDamageGivesSettingsOrAMessage() throws IOException {
        String clean =
                SERVER + "  password: hunter2\n  time_zone: UTC\nwarehouse: {properties: {a: b}}\nafter_load: [a, b]\n";
        String marks = ":-[]{}&*!|>'\"%@`#,?\\ \t\n\r\0${}<~";
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            StringBuilder yaml = new StringBuilder(clean);
            for (int edit = random.nextInt(4); edit >= 0; edit--) {
                yaml.insert(random.nextInt(yaml.length()), marks.charAt(random.nextInt(marks.length())));
            }
            try {
                Config config = read(yaml.toString());
                config.source();
                config.warehouse();
                config.afterLoad();
            } catch (Failure failure) {
                refused++;
                assertThat(failure.getMessage())
                        .as(yaml.toString())
                        .contains("hindsight.yaml")
                        .doesNotContain(SECRET);
            }
        }
        assertThat(refused).isBetween(500, 999);
    }
}
