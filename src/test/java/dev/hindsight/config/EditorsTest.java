package dev.hindsight.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.TableName;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EditorsTest {
    private static final TableName ITEM = new TableName("dbo", "Item");
    private static final TableName OTHER = new TableName("dbo", "other");
    private static final List<String> COLUMNS = List.of("id", "EditedBy", "owner");
    private static final String DEFAULT = "defaults: { changed_by: editedby }";

    @TempDir
    Path folder;

    /** The mappings are a.yaml, b.yaml and so on. */
    private Config config(String settings, String... mappings) throws IOException {
        for (int i = 0; i < mappings.length; i++) {
            Files.writeString(
                    Files.createDirectories(folder.resolve("mappings")).resolve((char) ('a' + i) + ".yaml"),
                    mappings[i]);
        }
        return Config.of(folder.resolve("hindsight.yaml"), settings.getBytes(UTF_8), Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "dimension: dim_item", "fact: fact_item\ndeletes: keep"})
    void anyMappingNamesItForItsTable(String kind) throws IOException {
        Config config = config("", "source: item", "source: DBO.ITEM\nchanged_by: editedby\n" + kind);

        assertThat(config.mappings().faults()).isEmpty();
        assertThat(config.editors().columnOf(ITEM, COLUMNS)).contains("EditedBy");
        assertThat(config.editors().columnOf(OTHER, COLUMNS)).isEmpty();
        assertThat(Editors.NONE.columnOf(ITEM, COLUMNS)).isEmpty();
    }

    @Test
    void theDefaultHoldsWhereThereIsSuchAColumnAndNoMappingSaysOtherwise() throws IOException {
        Editors editors = config(
                        DEFAULT, "source: item", "source: item\nchanged_by: owner", "source: log\nchanged_by: null")
                .editors();

        assertThat(editors.columnOf(ITEM, COLUMNS)).contains("owner");
        assertThat(editors.columnOf(OTHER, COLUMNS)).contains("EditedBy");
        assertThat(editors.columnOf(OTHER, List.of("id"))).isEmpty();
        assertThat(editors.columnOf(TableName.parse("log"), COLUMNS)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "mappings: hindsight.yaml", "mappings: [a]", "mappings: ${UNSET}"})
    void aFolderThatCannotBeReadLeavesTheDefault(String settings) throws IOException {
        assertThat(config(DEFAULT + "\n" + settings).editors().columnOf(ITEM, COLUMNS))
                .contains("EditedBy");
    }

    @Test
    void otherFaultsDoNotCount() throws IOException {
        Config config = config(
                "",
                "source: [",
                "- a list",
                "",
                "changed_by: id",
                "source: a.b.c.d\nchanged_by: id",
                "source: other\nchanged_by: [a]",
                "source: item\nchanged_by: owner\nwhere: 1 +\nexlude: [id]");
        Files.createDirectory(folder.resolve("mappings/folder.yaml"));

        assertThat(config.editors().columnOf(ITEM, COLUMNS)).contains("owner");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            edited_by   | Did you mean EditedBy?
            [id, owner] | name one column
            { a: b }    | name one column
            ~           | name one column
            '"  "'      | it is empty
            """)
    void aBadValueFailsOnlyWhenItsTableIsAskedFor(String value, String says) throws IOException {
        Config config = config("", "source: item\nchanged_by: " + value + "\ndimension: dim_item");
        Editors editors = config.editors();

        assertThatThrownBy(() -> editors.columnOf(ITEM, COLUMNS))
                .hasMessageContainingAll("a.yaml, line 2, changed_by: ", says)
                .isInstanceOfSatisfying(
                        Failure.class, fault -> assertThat(fault.status()).isEqualTo(ExitStatus.BAD_INPUT));
        assertThat(config.mappings().usable().get(0).dimension()).isNotNull();
    }

    @Test
    void aMalformedDefaultNamesItsLine() throws IOException {
        Editors editors = config("defaults:\n  changed_by: [a, b]").editors();

        assertThat(editors.defaultName()).isEmpty();
        assertThatThrownBy(() -> editors.columnOf(ITEM, COLUMNS))
                .hasMessageContaining("hindsight.yaml, line 2, defaults.changed_by: name one column");
    }

    @Test
    void twoMappingsMustMeanOneColumn() throws IOException {
        String first = "source: item\nchanged_by: owner";
        assertThat(config("", first, "source: item\nchanged_by: OWNER")
                        .editors()
                        .columnOf(ITEM, COLUMNS))
                .contains("owner");

        Editors editors = config("", first, "source: item\nchanged_by: id").editors();
        assertThatThrownBy(() -> editors.columnOf(ITEM, COLUMNS))
                .hasMessageContainingAll("b.yaml, line 2", "it names id", "a.yaml, line 2", "names owner");
    }

    @Test
    void oneOfTwinColumnsIsSpelledExactly() throws IOException {
        Editors editors = config("", "source: item\nchanged_by: By").editors();

        assertThat(editors.columnOf(ITEM, List.of("by", "By"))).contains("By");
        assertThat(editors.faultOf(ITEM, List.of("By"), List.of("by"))).isEmpty();
        assertThat(editors.faultOf(ITEM, List.of("by"), List.of("By"))).isPresent();
        assertThatThrownBy(() -> editors.columnOf(ITEM, List.of("by", "BY"))).hasMessageContaining("exactly");
    }

    @Test
    void anExcludeBelowItHoldsBackTheTable() throws IOException {
        assertThat(config("", "source: item\nchanged_by:\n  exclude: [pin]")
                        .mappings()
                        .usable())
                .isEmpty();
    }
}
