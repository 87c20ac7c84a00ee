package dev.hindsight.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code load} and {@code doctor} make of {@code changed_by}. */
class ChangedByTest {
    @TempDir
    Path folder;

    private SmallExports project;

    @BeforeEach
    void export() {
        project = new SmallExports(folder, TestEngine.DUCKDB, "id,city,edited_by")
                .export("1", "10 2026-03-02T09:00 2,1,Oslo,finance");
    }

    @Test
    void addingOrChangingItChangesNothingInTheWarehouse() {
        project.run("load").expect(0);
        for (String setting : new String[] {"changed_by: EDITED_BY", "changed_by: city", ""}) {
            assertThat(project.mapping(setting).run("load").expect(0).out()).contains("Nothing new to load.");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            changed_by: editedby  |                      | Did you mean edited_by?
            changed_by: edited_by | exclude: [Edited_By] | edited_by is excluded
            changed_by: edited_by | changed_by: city     | it names city, but
            changed_by: [a, b]    |                      | name one column
            """)
    void aFaultIsReportedEachTimeAndStopsNothing(String setting, String inOtherMapping, String says) {
        project.mapping(setting)
                .file("mappings/other.yaml", "source: item\n" + (inOtherMapping == null ? "" : inOtherMapping));

        assertThat(project.run("doctor").expect(4).out()).contains("item.yaml, line 4, changed_by", says);
        assertThat(project.run("load --dry-run").expect(2).err()).contains(says);
        assertThat(project.run("load").expect(2).err()).contains("item.yaml, line 4, changed_by", says);
        assertThat(project.versions("city")).containsExactly("Oslo");
        assertThat(project.run("load").expect(2).err()).contains(says);
    }

    @Test
    void aColumnThatIsExcludedLateIsReported() {
        project.mapping("columns: { city: 2 }\nchanged_by: edited_by")
                .run("load")
                .expect(0);
        project.file("mappings/other.yaml", "source: item\nexclude: [EDITED_BY]");

        assertThat(project.run("load").expect(2).err()).contains("edited_by is excluded");
    }

    @Test
    void aMistypedSettingStillArchives() {
        assertThat(project.mapping("changedby: edited_by").run("load").expect(2).err())
                .contains("Did you mean changed_by?");
        assertThat(project.run("changes dbo.item").expect(0).out()).contains("Oslo");
    }

    @Test
    void aDefaultThatNoTableHasIsOnlyAWarningOfDoctors() throws IOException {
        Files.writeString(
                folder.resolve("hindsight.yaml"), "defaults: { changed_by: editedby }\n", StandardOpenOption.APPEND);

        project.run("load").expect(0);
        assertThat(project.run("doctor").expect(0).out())
                .contains("defaults.changed_by: no table", "Did you mean edited_by?");
    }
}
