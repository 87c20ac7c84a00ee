package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The files are left uncompressed, so that a search of their bytes finds any value in them. */
class PurgeTest {
    private static final String SECRET = "ada@example.com";

    @TempDir
    Path lake;

    @ParameterizedTest
    @EnumSource(names = {"ARCHIVE", "DIMENSION"})
    void noFileOrSnapshotKeepsAReplacedValue(TableDefinition.Role role) throws Exception {
        TableDefinition table = filled(role);
        Path data = lake.resolve("hindsight/people/data");
        // What a load leaves when it is killed before its commit.
        Files.copy(holding(SECRET).get(0), data.resolve("00000-0-orphan.parquet"));

        try (Warehouse warehouse = Lakes.open(lake, true)) {
            erase(warehouse, table);
            assertThat(holding(SECRET)).hasSize(2);
            warehouse.purge(table);
            assertThat(Fixtures.rows(warehouse, table))
                    .containsExactly(row(1L, 1L, null), row(2L, 2L, "bo@example.com"), row(3L, 3L, "cy@example.com"));
        }
        assertThat(holding(SECRET)).isEmpty();
        assertThat(holding("bo@example.com")).hasSize(1);
        assertThat(Lakes.table(lake, table.name()).snapshots()).hasSize(1);
        assertThat(Lakes.column(lake, table.name(), "email"))
                .containsExactlyInAnyOrder(null, "bo@example.com", "cy@example.com");
    }

    @Test
    void aDroppedTableLeavesNoFileAndTheJournalGoesOn() throws Exception {
        TableDefinition table = filled(TableDefinition.Role.DIMENSION);
        Files.copy(holding(SECRET).get(0), lake.resolve("hindsight/people/data/00000-0-orphan.parquet"));
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            warehouse.drop(List.of(table.name()));
        }
        assertThat(holding("@example.com")).isEmpty();
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            assertThat(warehouse.exists(table.name())).isFalse();
            fill(warehouse, table, row(4L, 4L, "di@example.com"));
            assertThat(Fixtures.rows(warehouse, table)).containsExactly(row(4L, 4L, "di@example.com"));
        }
    }

    @Test
    void aTagThatKeepsTheValueIsNamed() throws Exception {
        TableDefinition table = filled(TableDefinition.Role.ARCHIVE);
        Table tagged = Lakes.table(lake, table.name());
        tagged.manageSnapshots()
                .createTag("year_end", tagged.currentSnapshot().snapshotId())
                .commit();
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            erase(warehouse, table);
            assertThatThrownBy(() -> warehouse.purge(table))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("year_end");
        }
        Lakes.table(lake, table.name()).manageSnapshots().removeTag("year_end").commit();
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            warehouse.purge(table);
        }
        assertThat(holding(SECRET)).isEmpty();
    }

    private TableDefinition filled(TableDefinition.Role role) {
        TableDefinition table = Fixtures.table("people", role, "code int", "email nvarchar(50)");
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            commit(warehouse, () -> warehouse.define(table));
        }
        Lakes.table(lake, table.name())
                .updateProperties()
                .set("write.parquet.compression-codec", "uncompressed")
                .commit();
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            fill(warehouse, table, row(1L, 1L, SECRET), row(2L, 2L, "bo@example.com"));
            fill(warehouse, table, row(3L, 3L, "cy@example.com"));
        }
        return table;
    }

    private static void erase(Warehouse warehouse, TableDefinition table) {
        try (Stage erased = Fixtures.stage(warehouse, table, row(1L, 1L, null))) {
            commit(warehouse, () -> warehouse.upsert(table, erased));
        }
    }

    private List<Path> holding(String text) throws Exception {
        List<Path> found = new ArrayList<>();
        for (Path file : Lakes.files(lake)) {
            if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
                found.add(file);
            }
        }
        return found;
    }
}
