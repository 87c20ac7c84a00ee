package dev.hindsight.fact;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A query of one table skips the spans, and one with a filter does not. */
class OneTableTest {
    /** Sale 1 is older than the archive and deleted twice, 2 changes only its note and comes back, and 3 is logged out of order. */
    private static final String CHANGES =
            """
            __$start_lsn,__$operation,tran_end_time,id,amount,note
            0x00000001000000010001,1,2026-03-02 08:01:00,1,10,a
            0x00000001000000020001,2,2026-03-02 08:02:00,2,20,a
            0x00000001000000030001,1,2026-03-02 08:03:00,1,11,a
            0x00000001000000040001,1,2026-03-02 08:04:00,2,20,a
            0x00000001000000050001,2,2026-03-02 08:05:00,2,21,a
            0x00000001000000060001,3,2026-03-02 08:06:00,2,21,a
            0x00000001000000060001,4,2026-03-02 08:06:00,2,21,b
            0x00000001000000070001,2,2026-03-02 08:07:00,3,31,a
            0x00000001000000070001,1,2026-03-02 08:07:00,3,30,a
            """;

    @Test
    void aFilterThatEveryRowPassesChangesNothing(@TempDir Path folder) {
        String fact = "source: dbo.sale\ndeletes: keep\ncolumns: { amount: }\n";
        String dimension = "source: dbo.sale\nfirst_key: 100\ncolumns: { amount: 2 }\n";
        String filter = "where: id IS NOT NULL\n";
        Cli cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source: { extracts: extracts, time_zone: UTC }\nwarehouse: { url: '"
                                + TestEngine.DUCKDB.urlFromTemplate(folder) + "' }\n")
                .write("extracts/dbo_sale_CT.csv", CHANGES)
                .write(
                        "extracts/change_tables.csv",
                        """
                        source_schema,source_table,capture_instance,start_lsn,index_column_list
                        dbo,sale,dbo_sale,0x00000001000000010001,[id]
                        """)
                .write("mappings/a.yaml", fact + "fact: sales\n")
                .write("mappings/b.yaml", fact + "fact: filtered_sales\n" + filter)
                .write("mappings/c.yaml", dimension + "dimension: versions\n")
                .write("mappings/d.yaml", dimension + "dimension: filtered_versions\n" + filter);

        cli.run("load").expect(0);

        assertThat(rows(cli, "sales"))
                .isEqualTo(rows(cli, "filtered_sales"))
                .extracting(row -> row.get("changed_at").asText() + " "
                        + row.get("deleted_at").asText())
                .containsExactly("null 2026-03-02T08:01:00Z", "2026-03-02T08:05:00Z null", "2026-03-02T08:07:00Z null");
        assertThat(rows(cli, "versions")).hasSize(5).isEqualTo(rows(cli, "filtered_versions"));
    }

    private static List<JsonNode> rows(Cli cli, String table) {
        return cli.run("export", table, "--format", "jsonl").expect(0).rows();
    }
}
