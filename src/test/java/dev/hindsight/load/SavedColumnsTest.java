package dev.hindsight.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole loads of exports whose columns are not named, or are hard to tell apart. */
class SavedColumnsTest {
    private static final String NO_ROWS = "\n(0 rows affected)\n";
    private static final String BOTH = "columns:\n  upper: { from: Code, scd: 2 }\n  lower: { from: code, scd: 2 }\n";

    @TempDir
    Path folder;

    @Test
    void anEmptyResultWithNoCatalogChangesNoColumn() {
        SmallExports exports = new SmallExports(folder, TestEngine.DUCKDB, "city,id")
                .export("1", "10 2026-03-02T09:00")
                .file("extracts/1/dbo_item_CT.csv", NO_ROWS)
                .snapshot("1", "Rome,1")
                .export("2", "10 2026-03-02T09:00", "20 2026-03-02T10:00 2,Oslo,2", "25 2026-03-02T10:30")
                .export("3", "25 2026-03-02T10:30", "30 2026-03-02T11:00")
                .file("extracts/3/dbo_item_CT.csv", NO_ROWS)
                .export("4", "30 2026-03-02T11:00", "40 2026-03-02T12:00 3,Oslo,2", "40 2026-03-02T12:00 4,Bern,2");

        assertThat(exports.run("load").expect(0).err()).doesNotContain("arning");
        assertThat(exports.versions("id city")).containsExactly("1 Rome", "2 Oslo", "2 Bern");
    }

    @Test
    void anArchiveMayBeginWithOnlyTheColumnsThatItsMappingNames() {
        SmallExports exports = new SmallExports(folder, TestEngine.DUCKDB, "city,id")
                .export("1", "10 2026-03-02T09:00")
                .file("extracts/1/dbo_item_CT.csv", NO_ROWS);
        exports.run("load").expect(0);
        assertThat(exports.versions("id")).isEmpty();

        exports.export("2", "10 2026-03-02T09:00", "20 2026-03-02T10:00 3,Oslo,2", "20 2026-03-02T10:00 4,Bern,2")
                .run("load")
                .expect(0);

        assertThat(exports.versions("id city opened_by")).containsExactly("2 Oslo initial", "2 Bern update");
        exports.run("verify").expect(0);
    }

    private SmallExports twins() {
        return new SmallExports(folder, TestEngine.DUCKDB, "id,Code,code")
                .export("1", "10 2026-03-02T09:00 3,1,A,7", "10 2026-03-02T09:00 4,1,A,8", "15 2026-03-02T09:30")
                .file("extracts/1/dbo.item.csv", "code,ID,Code\n8,1,A\n9,2,B\n");
    }

    @Test
    void columnsThatDifferOnlyInCaseKeepTheirOwnHistory() {
        SmallExports exports = twins().mapping("types: { code: int }\n");
        assertThat(exports.run("load").expect(2).err()).contains("Code and code would both be named code");

        exports.mapping("types: { code: int }\n" + BOTH)
                .export("2", "15 2026-03-02T09:30", "20 2026-03-02T10:00 3,2,B,NULL", "20 2026-03-02T10:00 4,2,C,NULL")
                .file(
                        "extracts/2/ddl_history.csv",
                        "capture_instance,ddl_command,ddl_lsn\ndbo_item,ALTER TABLE item DROP COLUMN code,"
                                + SmallExports.lsn(20))
                .run("load")
                .expect(0);

        assertThat(exports.versions("id upper lower")).containsExactly("1 A 7", "1 A 8", "2 B 9", "2 C null");
        assertThat(exports.run("history dbo.item 1 --format jsonl").expect(0).out())
                .contains("{\"id\":\"1\",\"Code\":\"A\",\"code\":8}", "\"changed\":[\"code\"]");
        exports.run("verify").expect(0);
        assertThat(exports.run("erase dbo.item 1 --columns Code --reason asked --yes")
                        .expect(2)
                        .err())
                .contains("Name both");
    }

    @Test
    void oneOfThemMayBeExcluded() {
        SmallExports exports = twins().mapping("exclude: [Code]\n");
        exports.run("load").expect(0);
        exports.export("2", "15 2026-03-02T09:30", "20 2026-03-02T10:00 2,3,C,5");

        assertThat(exports.run("load").expect(0).err()).doesNotContain("arning");
        assertThat(exports.versions("id code")).containsExactly("1 7", "1 8", "2 9", "3 5");
        assertThat(exports.run("verify").expect(0).out()).doesNotContain("--all-keys");
    }

    @Test
    void neitherStandsInForTheOther() {
        SmallExports exports = twins().mapping(BOTH).file("extracts/1/dbo.item.csv", "id,code\n1,8\n");

        assertThat(exports.run("load").expect(2).err()).contains("dbo.item.csv", "no column Code");
    }
}
