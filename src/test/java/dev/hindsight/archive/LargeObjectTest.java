package dev.hindsight.archive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.load.SmallExports;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Large objects, which CDC leaves out of some images. */
class LargeObjectTest {
    private static final String CHANGES = "extracts/dbo_item_CT.csv";

    private SmallExports project;

    @BeforeEach
    void makeProject(@TempDir Path folder) {
        project = new SmallExports(folder, TestEngine.DUCKDB, "");
    }

    /** All in one transaction; each row is its seqval, operation, mask and values. */
    private void load(String columns, String... rows) {
        project.file(
                CHANGES,
                "__$start_lsn,tran_end_time,__$seqval,__$operation,__$update_mask," + columns + "\n"
                        + Arrays.stream(rows)
                                .map(row -> SmallExports.lsn(9) + ",2026-03-02 09:00:00,"
                                        + SmallExports.lsn(row.charAt(0) - '0') + row.substring(1) + "\n")
                                .collect(Collectors.joining()));
        project.run("load").expect(0);
    }

    @Test
    void theMaskShowsOneWhereNoCatalogDoes() {
        project.mapping("columns: { city: 1, notes: 2 }\n");
        load("id,city,notes", "1,3,0x02,1,A,NULL", "1,4,0x02,1,B,long", "2,3,0x02,1,B,NULL", "2,4,0x02,1,C,long");

        assertThat(project.versions("city notes")).containsExactly("C long");
    }

    @Test
    void aMaskThatDoesNotFitTheFilesOrderIsNotBelieved() {
        load("id,notes,city", "1,3,0x04,1,NULL,A", "1,4,0x04,1,long,A");

        assertThat(project.versions("notes")).containsExactly("null", "long");
    }

    @Test
    void oneAloneTellsAnInsertFromTheDeleteThatItSortsBefore() {
        project.mapping("types: { notes: nvarchar(max) }\n");
        load("id,city,notes", "1,2,0x07,1,A,new", "2,1,0x07,1,A,old");

        assertThat(project.versions("notes")).containsExactly("old", "new");

        project.file(
                CHANGES,
                "__$start_lsn,tran_end_time,__$operation,id,city,notes\n" + SmallExports.lsn(10)
                        + ",2026-03-02 10:00:00,1,1,A,new\n");
        project.run("load").expect(0);
        assertThat(project.versions("surrogate_key closed_by")).containsExactly("2 update", "1 delete");
        assertThat(TestEngine.column(project.warehouseUrl(), "select new_key from dim_item_keys order by old_key"))
                .containsExactly("1", "2", "1");
    }

    @Test
    void imagesStillCancelWhereOneLacksIt() {
        project.mapping("types: { notes: ntext }\n");
        load("id,city,notes", "1,2,0x07,1,A,first", "2,1,0x07,1,A,NULL", "3,2,0x07,1,B,second");

        assertThat(project.versions("city notes opened_by")).containsExactly("B second insert");
    }
}
