package dev.hindsight.fact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForeignKeysTest {

    @Test
    void aDryRunFindsTheKeysThatWouldStopARebuildAndALookupsOwnHolds(@TempDir Path folder) {
        try (Sales sales = new Sales(folder, TestEngine.POSTGRESQL)) {
            sales.change(1, "email", "a@y");
            sales.sell(2, 1);
            sales.load();
            String merging = sales.project
                    .column("select customer_key from fact_sale where id = 2")
                    .get(0);
            String staying = sales.project
                    .column("select customer_key from fact_sale where id = 1")
                    .get(0);
            sales.project.execute("alter table fact_sale alter customer_key set not null,"
                    + " add foreign key (customer_key) references dim_customer (surrogate_key);"
                    + " create table visit (who bigint constraint visitor references dim_customer (surrogate_key));"
                    + " insert into visit values (" + merging + "), (" + staying + ")");
            sales.dimension("columns:\n  email: 1\n");

            Cli.Result dryRun = sales.run("rebuild dim_customer --dry-run").expect(2);

            assertThat(dryRun.out()).contains("1 would merge", "In fact_sale, 1 fact would get new keys");
            assertThat(dryRun.err())
                    .contains("visitor of visit would stop it: in 1 row, who", "--moved-keys")
                    .doesNotContain("fact_sale");
            assertThat(sales.run("rebuild dim_customer --dry-run --moved-keys --format csv")
                            .expect(0)
                            .out()
                            .lines())
                    .containsExactly("old_key,new_key", merging + "," + staying);

            sales.run("rebuild dim_customer").expect(2);
            assertThat(sales.found("customer_key", "email")).containsExactly("1 a@x", "2 a@y");

            sales.project.execute("update visit set who = " + staying);
            sales.run("rebuild dim_customer --dry-run").expect(0);
            assertThat(sales.run("rebuild dim_customer --format jsonl")
                            .expect(0)
                            .rows()
                            .get(0)
                            .get("facts_rekeyed")
                            .asLong())
                    .isEqualTo(1);
            assertThat(sales.project.column("select customer_key from fact_sale"))
                    .containsExactly(staying, staying);
            assertThat(sales.run("verify").expect(0).out()).contains("fact_sale has exactly the 2 rows");
        }
    }
}
