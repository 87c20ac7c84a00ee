package dev.hindsight.warehouse.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a check for damage may be left out. A check that would fail shows whether it was run. */
class SoundTablesTest {
    private static final TableDefinition PEOPLE = Fixtures.table("people", Role.ARCHIVE, "age int");

    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void checkOneTable() {
        file = folder.resolve("w.duckdb");
        try (Warehouse warehouse = open()) {
            Fixtures.fill(warehouse, PEOPLE, Fixtures.row(1L, 40L));
            assertThat(warehouse.isSound("people", () -> true)).isTrue();
            assertThat(warehouse.isSound("others", () -> false)).isFalse();
        }
    }

    @Test
    void onlyATableThatPassedStaysSoundThroughOurOwnWritesAndOthersReads() {
        try (Warehouse warehouse = open()) {
            Fixtures.fill(warehouse, Fixtures.table("more", Role.ARCHIVE, "age int"), Fixtures.row(1L, 41L));
        }
        assertThat(TestEngine.column(url(), "select age from people")).containsExactly("40");

        assertThat(isTakenForSound("people")).isTrue();
        assertThat(isTakenForSound("others")).isFalse();
    }

    @Test
    void anotherProgramsWriteEndsIt() {
        TestEngine.execute(url(), "delete from people");

        assertThat(isTakenForSound("people")).isFalse();
        assertThat(isTakenForSound("people")).isFalse();
    }

    @Test
    void soDoesOneThatIsStillInTheLog() {
        TestEngine.execute(url(), "pragma disable_checkpoint_on_shutdown", "delete from people");

        assertThat(isTakenForSound("people")).isFalse();
    }

    @Test
    void soDoesACopyThatTakesTheFilesPlace() throws IOException {
        FileTime written = Files.getLastModifiedTime(file);
        Path copy = Files.setLastModifiedTime(Files.copy(file, folder.resolve("copy")), written);
        Files.move(copy, file, StandardCopyOption.REPLACE_EXISTING);

        assertThat(isTakenForSound("people")).isFalse();
    }

    @Test
    void soDoesADrop() {
        try (Warehouse warehouse = open()) {
            warehouse.drop(List.of("people"));
        }

        assertThat(isTakenForSound("people")).isFalse();
    }

    @Test
    void aListThatIsCutShortNamesNoTable() throws IOException {
        Path list = folder.resolve("w.duckdb.checked");
        String whole = Files.readString(list);
        Files.writeString(list, whole.substring(0, whole.length() - 5));

        assertThat(isTakenForSound("people")).isFalse();
    }

    private boolean isTakenForSound(String table) {
        try (Warehouse warehouse = open()) {
            return warehouse.isSound(table, () -> false);
        }
    }

    private String url() {
        return "jdbc:duckdb:" + file;
    }

    private Warehouse open() {
        return Warehouses.openForWriting(WarehouseSettings.of(url(), folder), Reporter.SILENT);
    }
}
