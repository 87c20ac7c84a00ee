package dev.hindsight.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.load.SmallExports;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filters and joins on exports that name no types and no key. */
class UntypedExportsTest {
    private static final String[] QUIET = {"10 2026-03-02T09:00", "20 2026-03-02T09:01"};

    private SmallExports exports;

    @BeforeEach
    void begin(@TempDir Path folder) {
        exports = new SmallExports(folder, TestEngine.DUCKDB, "id,code,deleted");
    }

    @Test
    void aRowThatIsFilteredOutMayShareItsBusinessKey() {
        exports.file("mappings/all.yaml", "source: dbo.item\nkey: [id]\n")
                .file("mappings/item.yaml", "source: dbo.item\nkey: [code]\ndimension: dim_item\nwhere: deleted = 0\n")
                .export("a", "10 2026-03-02T09:00 2,1,x,True", "20 2026-03-02T09:01 2,2,x,False")
                .run("load")
                .expect(0);

        assertThat(exports.versions("code id")).containsExactly("x 2");
    }

    @Test
    void preferNeedsAType() {
        String join = "join:\n  twin: { table: dbo.item, on: twin.code = code, prefer: id }\n"
                + "columns:\n  last: { from: twin.id, scd: 1 }\n";
        exports.mapping(join).export("a", "10 2026-03-02T09:00 2,9,x,0", "20 2026-03-02T09:01 2,10,x,0");

        assertThat(exports.run("load").expect(2).err()).contains("join.twin.prefer: the exports give id no type");
        exports.mapping(join + "types: { id: int }\n")
                .export("b", "20 2026-03-02T09:01 2,10,x,0", "30 2026-03-02T09:02");
        exports.run("load").expect(0);
        assertThat(exports.versions("last")).containsExactly("10", "10");
    }

    @Test
    void aSecondRepairAtOneLsnKeepsTheVersionsKey() {
        exports.mapping("where: deleted = 0\n").export("a", QUIET).snapshot("a", "1,x,0");
        exports.run("load").expect(0);
        exports.export("b", QUIET)
                .snapshot("b", "1,y,0")
                .run("load --repair dbo.item")
                .expect(0);
        assertThat(exports.versions("surrogate_key code")).containsExactly("1 x", "3 y");

        exports.export("c", QUIET)
                .snapshot("c", "1,z,0")
                .run("load --repair dbo.item")
                .expect(0);
        assertThat(exports.versions("surrogate_key code")).containsExactly("1 x", "3 z");
    }
}
