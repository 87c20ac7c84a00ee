package dev.hindsight.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.SqlType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangelogReaderTest {
    private static final Path NEXT = Path.of("src/test/resources/next-format");

    @Test
    void aTableGetsItsColumnsTypesAndKeyFromItsChangeSet() {
        assertThat(TestFormats.NOTES)
                .isEqualTo(new TableDefinition(
                        "hindsight_test_notes",
                        TableDefinition.Role.FIXED,
                        List.of(
                                new Column("table_id", SqlType.INT),
                                new Column("note_number", SqlType.BIGINT),
                                new Column("body", SqlType.TEXT)),
                        List.of("table_id", "note_number"),
                        List.of()));
        assertThat(TestFormats.NEWER.tablesAfter(1)).containsExactly(TestFormats.NOTES, TestFormats.LABELS);
    }

    @Test
    void aFormatIsAddedByAppendingItsChangeSetAlsoWithWindowsLineEnds() throws IOException {
        String first =
                Files.readString(Path.of("warehouse-schema/changelog.yaml")).split("(?<=values \\(1\\)\\R)")[0];
        String second = Files.readString(NEXT.resolve("changelog.yaml")).split("databaseChangeLog:")[1];
        Map<String, String> files = Map.of(
                "changelog.yaml", first + second,
                "format-1-tables.sql", Files.readString(Path.of("warehouse-schema/format-1-tables.sql")),
                "format-1-keys.sql", Files.readString(Path.of("warehouse-schema/format-1-keys.sql")),
                "format-1-text-keys.sql", Files.readString(Path.of("warehouse-schema/format-1-text-keys.sql")),
                "format-2.sql", Files.readString(NEXT.resolve("format-2.sql")));
        Formats formats = new Formats(
                ChangelogReader.read("changelog.yaml", name -> files.get(name).replaceAll("\\R", "\r\n")));
        assertThat(formats.latest()).isEqualTo(2);
        assertThat(formats.tables()).isEqualTo(TestFormats.NEWER.tables());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            ${type.text}                          | varchar(9)                    | varchar(9)
            ${type.text}                          | ${type.txet}                  | type.txet
            bigint not null                       | bigint default 0              | default 0
            -- Keyed by text.                     | delete from hindsight_runs;   | delete from
            - sqlFile:                            | - addColumn:                  | addColumn
            alter table hindsight_test_labels add | alter table hindsight_ddl add | primary key to exactly
            < 2                                   | < 1                           | must start with
            values (2)                            | values (1)                    | and end with
            id: format-2                          | id: notes                     | `notes`
            """)
    void whatSparkCouldNotFollowOrAKilledUpgradeNotSurviveIsRefused(String part, String replacement, String named)
            throws IOException {
        Map<String, String> files = Map.of(
                "changelog.yaml", Files.readString(NEXT.resolve("changelog.yaml")),
                "format-2.sql", Files.readString(NEXT.resolve("format-2.sql")));
        assertThatThrownBy(() -> ChangelogReader.read(
                        "changelog.yaml", name -> files.get(name).replace(part, replacement)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(named);
    }

    @Test
    void formatsHaveNoHoles() {
        assertThatThrownBy(() -> new Formats(TestFormats.NEWER.after(1))).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void knowingTheFixedTablesLoadsNoLibrary() throws Exception {
        try (RecordingLoader loader = new RecordingLoader()) {
            Class.forName(FixedTables.class.getName(), true, loader);
            assertThat(loader.loaded())
                    .contains(ChangelogReader.class.getName())
                    .allMatch(name -> name.startsWith("dev.hindsight."));
        }
    }
}
