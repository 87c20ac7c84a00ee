package dev.hindsight.fact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DropTest {
    private static final String INFERS =
            "lookups:\n  customer_key: { dimension: dim_customer, key: [customer_id], missing: infer }\n";
    private static final String RECORDS =
            "select name from hindsight_dimensions union all select name from hindsight_facts"
                    + " union all select name from hindsight_tallies where name in ('dim_customer', 'fact_sale')";

    @TempDir
    Path folder;

    @AutoClose
    Sales sales;

    private List<String> objects() {
        return sales.project.column("select table_name from information_schema.tables"
                + " where table_name like 'dim%' or table_name like 'fact%'");
    }

    private List<String> heads() {
        return sales.project.column("select head from hindsight_heads order by 1");
    }

    private void onlyArchive() {
        sales.project.cli().write("mappings/customer.yaml", "source: dbo.customer\n");
        sales.project.cli().write("mappings/sale.yaml", "source: dbo.sale\n");
    }

    @Test
    void aStarIsRetiredOnceNothingNeedsItAndComesBackWithItsKeys() {
        sales = new Sales(folder, TestEngine.POSTGRESQL);
        sales.change(1, "city", "Rome");
        sales.load();
        // The dimension gains a key map, and so has inherited keys, an inferred member and a version from the map.
        sales.fact(INFERS);
        sales.run("rebuild fact_sale").expect(0);
        sales.sell(2, 9);
        sales.change(2, "city", "Kyiv");
        sales.load();
        String before = sales.run("export dim_customer --format csv").out();
        assertThat(before).contains("inferred");
        List<String> heads = heads();
        sales.project.execute("create view report as select count(*) as n from dim_customer_current");
        sales.project.execute(
                "create table visit (who bigint constraint to_customer references dim_customer (surrogate_key))");

        Cli.Result preview = sales.run("drop dim_customer").expect(0);
        assertThat(preview.out())
                .contains("dim_customer_keys", "drop fact_sale", "view report", "to_customer of visit", "--yes");
        assertThat(preview.err()).contains("customer.yaml still names dim_customer", "no longer archived");
        assertThat(sales.run("drop DIM_CUSTOMER --yes").expect(2).err()).contains("fact_sale", "report", "to_customer");
        assertThat(sales.run("drop dim_custmer --yes").expect(2).err()).contains("Did you mean dim_customer");
        assertThat(objects()).hasSize(4);

        onlyArchive();
        sales.project.execute("drop view report; drop table visit");
        assertThat(sales.run("drop fact_sale").expect(0).err()).contains("values of customer_id. No erasure reaches");
        assertThat(sales.run("drop fact_sale --yes --format jsonl").expect(0).out())
                .isEqualTo("{\"name\":\"fact_sale\",\"kind\":\"fact\",\"dropped\":true,\"objects\":[\"fact_sale\"],"
                        + "\"facts\":[],\"views\":[],\"foreign_keys\":[],\"mapping\":null}\n");
        assertThat(sales.run("drop dim_customer --yes").expect(0).err()).isEmpty();
        assertThat(sales.project.column(RECORDS)).isEmpty();
        assertThat(heads()).isEqualTo(heads);
        assertThat(sales.run("status --runs 1").expect(0).out()).contains("drop dim_customer");
        assertThat(sales.run("drop dim_customer --yes").expect(2).err()).contains("It was dropped.");
        assertThat(sales.run("drop fact_sale --yes").expect(2).err()).doesNotContain("Run load");
        sales.project.execute("update hindsight_runs set exit_status = null where command = 'drop dim_customer'");
        assertThat(sales.run("drop dim_customer --yes").expect(0).err()).contains("dropped already");
        sales.load();
        sales.run("verify").expect(0);
        assertThat(objects()).isEmpty();

        // Nothing in this mapping asks for a key map.
        sales.dimension("");
        sales.load();
        assertThat(sales.run("export dim_customer --format csv").out()).isEqualTo(before);
        sales.run("verify").expect(0);
    }

    @Test
    void whatWasDroppedByHandStaysGoneAndEveryCommandLeadsToDrop() {
        sales = new Sales(folder, TestEngine.DUCKDB);
        sales.load();
        onlyArchive();
        sales.change(1, "city", "Rome");
        sales.load();
        for (String command : List.of("export dim_customer", "status")) {
            assertThat(sales.run(command).expect(0).err())
                    .contains("No mapping names dim_customer", "run drop dim_customer");
        }
        assertThat(sales.run("rebuild dim_customer").expect(2).err()).contains("run drop dim_customer");

        sales.project.execute("drop table dim_customer; drop table fact_sale");
        assertThat(sales.run("erase dbo.customer 1 --columns email --reason asked --yes")
                        .expect(0)
                        .err())
                .contains("run drop dim_customer");
        sales.run("erase dbo.sale 1 --columns amount --reason asked --yes").expect(0);
        assertThat(objects()).containsExactlyInAnyOrder("dim_customer_current", "dim_customer_keys");
        assertThat(sales.run("verify").expect(4).out()).contains("run drop dim_customer", "run drop fact_sale");
        assertThat(sales.run("export fact_sale").expect(2).err()).contains("run drop fact_sale");
        assertThat(sales.run("status").expect(0).err()).contains("run drop dim_customer", "run drop fact_sale");

        sales.project.execute("create table fact_sale as select 1 as mine");
        assertThat(sales.run("drop fact_sale --yes").expect(0).err()).contains("fact_sale is not what Hindsight made");
        assertThat(sales.run("drop dim_customer --yes").expect(0).out()).contains("gone already");
        assertThat(objects()).containsExactly("fact_sale");
        assertThat(sales.project.column(RECORDS)).isEmpty();
        sales.run("verify").expect(0);
        assertThat(sales.run("status").expect(0).err()).doesNotContain("drop");
    }

    @Test
    void aDamagedTableInAnotherSchemaGoesAndOnlyViewsOfItAreInTheWay() {
        sales = new Sales(folder, TestEngine.DUCKDB);
        onlyArchive();
        sales.project
                .cli()
                .write("mappings/customer.yaml", "source: dbo.customer\nnames: exact\ndimension: Mart.O'Dim\n");
        sales.load();
        String table = "Mart.\"O'Dim\"";
        sales.project.execute(
                "create view total as select count(*) from " + table + "; create view other as select 1 as \"O'Dim\";"
                        + " alter table " + table + " drop email; alter table " + table + " add note text");
        Cli.Result preview = sales.run("drop mart.o'dim").expect(0);
        assertThat(preview.out()).contains("view total").doesNotContain("view other");
        assertThat(preview.err()).contains("would go with the table: note");
        sales.project.execute("drop view total");
        sales.run("drop mart.o'dim --yes").expect(0);
        assertThat(sales.project.column("select table_name from information_schema.tables where table_schema = 'Mart'"))
                .isEmpty();
    }
}
