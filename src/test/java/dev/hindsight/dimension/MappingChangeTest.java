package dev.hindsight.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.load.SmallExports;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Mappings that change, or that a table cannot satisfy. */
class MappingChangeTest {
    @TempDir
    Path folder;

    private SmallExports moves(TestEngine engine) {
        return new SmallExports(folder, engine, "id,city,tier")
                .export(
                        "1",
                        "10 2026-03-02T09:00 2,1,Oslo,a",
                        "10 2026-03-02T09:00 2,2,Bern,a",
                        "10 2026-03-02T09:00 2,3,Graz,a",
                        "20 2026-03-02T10:00 3,1,Oslo,a",
                        "20 2026-03-02T10:00 4,1,Bodø,a",
                        "30 2026-03-02T11:00 3,2,Bern,a",
                        "30 2026-03-02T11:00 4,2,Bern,b");
    }

    @ParameterizedTest
    @EnumSource
    void aRebuildKeepsKeysAndViewsAndLeadsMergedKeysOn(TestEngine engine) {
        SmallExports project = moves(engine).mapping("unknown_member: true\ncolumns: { city: 2, tier: 1 }\n");
        project.run("load").expect(0);
        List<String> before = project.versions("surrogate_key city");
        assertThat(before).containsExactly("-1 null", "1 Oslo", "5 Bodø", "2 Bern", "3 Graz");
        TestEngine.execute(
                project.warehouseUrl(), "create view cities as select city from dim_item_current where id = '1'");

        assertThat(project.mapping("columns: { tier: 2 }\n")
                        .run("rebuild dim_item")
                        .expect(2)
                        .err())
                .contains("cities", "city");
        project.mapping("unknown_member: true\ncolumns: { city: 1-current, tier: 2 }\n");
        assertThat(project.run("load").expect(2).err()).contains("rebuild dim_item");
        JsonNode counts = project.run("rebuild dim_item --dry-run --format jsonl")
                .expect(0)
                .rows()
                .get(0);
        assertThat(Stream.of("stayed", "split", "merged")
                        .map(field -> counts.get(field).asInt()))
                .containsExactly(2, 1, 1);
        assertThat(project.versions("surrogate_key city")).isEqualTo(before);

        project.run("rebuild dim_item").expect(0);
        assertThat(project.versions("surrogate_key city tier"))
                .containsExactly("-1 null null", "1 Bodø a", "2 Bern a", "7 Bern b", "3 Graz a");
        assertThat(TestEngine.column(
                        project.warehouseUrl(),
                        "select new_key from dim_item_keys where old_key in (-1, 2, 5) order by old_key"))
                .containsExactly("-1", "2", "1");
        assertThat(TestEngine.column(project.warehouseUrl(), "select city from cities"))
                .containsExactly("Bodø");
    }

    @Test
    void theOrderAndCaseOfColumnsAreNoChangeButAnotherKeyNeedsAnotherName() {
        SmallExports project = moves(TestEngine.DUCKDB).mapping("columns: { city: 2, tier: 1 }\n");
        project.run("load").expect(0);
        project.mapping("columns: { TIER: 1, City: 2 }\n").run("load").expect(0);

        project.file("mappings/item.yaml", "source: dbo.item\nkey: [city]\ndimension: dim_item\n");
        assertThat(project.run("rebuild dim_item").expect(2).err()).contains("new dimension name");
    }

    @Test
    void twoRowsUnderOneKeyStopOnlyThatDimension() {
        SmallExports project = moves(TestEngine.DUCKDB)
                .file("mappings/tiers.yaml", "source: dbo.item\nkey: [tier]\ndimension: dim_tier\n");

        assertThat(project.run("load").expect(2).err()).contains("dim_tier", "tier = a", SmallExports.lsn(10));
        assertThat(project.versions("city")).hasSize(5);
    }

    @Test
    void namesThatCollideOrAreTakenAreRefusedWithTheRemedy() {
        SmallExports project = new SmallExports(folder, TestEngine.DUCKDB, "id,ValidFrom")
                .export("1", "10 2026-03-02T09:00 2,1,spring");
        assertThat(project.run("load").expect(2).err()).contains("ValidFrom", "rename: { valid_from:");

        project.mapping("rename: { valid_from: row_from }\nopen_end: null\n");
        TestEngine.execute(project.warehouseUrl(), "create table dim_item as select 7 as mine");
        assertThat(project.run("load").expect(2).err()).contains("already has a table");
        assertThat(TestEngine.column(project.warehouseUrl(), "select mine from dim_item"))
                .containsExactly("7");

        TestEngine.execute(project.warehouseUrl(), "drop table dim_item");
        project.run("load").expect(0);
        assertThat(project.versions("valid_from row_from valid_to"))
                .containsExactly("spring 2026-03-02T08:00:00Z null");
    }
}
