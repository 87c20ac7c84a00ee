package dev.hindsight.fact;

import static dev.hindsight.fact.Sales.BY_COMMIT;
import static dev.hindsight.fact.Sales.CUSTOMER;
import static dev.hindsight.fact.Sales.SALE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a load says and does around fact tables. {@code JoinPropertyTest} has the rules of their rows. */
class FactLoadTest {
    private Path folder;

    @AutoClose
    private Sales sales;

    @BeforeEach
    void begin(@TempDir Path temporary) {
        folder = temporary;
        sales = new Sales(folder, TestEngine.DUCKDB);
    }

    private static String counts(JsonNode fact, String fields) {
        return Arrays.stream(fields.split(" "))
                .map(field -> fact.required(field).asText())
                .collect(Collectors.joining(" "));
    }

    private String loadCounts() {
        return counts(
                sales.run("load --format jsonl").expect(0).rows().get(0).at("/facts/0"),
                "facts_written facts_rekeyed rows unknown_rows inferred_rows");
    }

    @Test
    void theSummaryStatusAndMetricsCountUnknownAndInferredFacts() throws IOException {
        Files.writeString(
                folder.resolve("hindsight.yaml"), "metrics:\n  textfile: load.prom\n", StandardOpenOption.APPEND);
        sales.fact(BY_COMMIT.replace(" }", ", missing: infer }"));
        sales.sell(2, 7);
        sales.server.commit(tx -> tx.insert(SALE, 3, null, 30, null));

        Cli.Result first = sales.load();

        assertThat(first.err()).contains("fact_sale has 1 row older than the archive", "initial_at");
        assertThat(first.out()).contains("and 3 facts in");
        assertThat(sales.run("status").out())
                .contains("fact_sale has 3 rows: 1 with an unknown member, 1 with an inferred one.");
        assertThat(Files.readString(folder.resolve("load.prom")))
                .containsPattern("hindsight_fact_rows\\{fact=\"fact_sale\".*} 3")
                .containsPattern("hindsight_fact_unknown_rows\\{.*} 1")
                .containsPattern("hindsight_fact_inferred_rows\\{.*} 1")
                .containsPattern("hindsight_facts_total\\{.*} 3");

        sales.server.commit(
                tx -> tx.insert(CUSTOMER, 7, "Goa", null).delete(SALE, 3).update(SALE, 1, "amount", 11));
        Cli.Result second = sales.run("load --format jsonl").expect(0);

        assertThat(second.err()).doesNotContain("older than the archive");
        assertThat(counts(
                        second.rows().get(0).at("/facts/0"),
                        "facts_written facts_rekeyed rows unknown_rows inferred_rows"))
                .isEqualTo("2 0 2 0 0");
        assertThat(counts(
                        sales.run("status --format jsonl").rows().get(1).at("/facts/0"),
                        "fact rows unknown_rows inferred_rows rows_behind"))
                .isEqualTo("fact_sale 2 0 0 0");
        assertThat(sales.found("customer_key", "city")).containsExactly("1 Oslo", "2 Goa");
    }

    @Test
    void aLoadWritesOnlyTheFactsThatItTouches() {
        sales.fact(BY_COMMIT + "  now_key: { dimension: dim_customer, key: customer_id, at: current }\n");
        sales.sell(2, 2);
        sales.sell(3, 7);
        assertThat(loadCounts()).isEqualTo("3 0 3 1 0");

        sales.change(2, "city", "Cusco");
        sales.server.commit(tx -> tx.insert(CUSTOMER, 7, "Goa", null));
        Cli.Result alone = sales.run("load dbo.customer --format jsonl").expect(0);

        assertThat(counts(alone.rows().get(0).at("/facts/0"), "facts_written facts_rekeyed unknown_rows"))
                .isEqualTo("0 2 0");
        assertThat(sales.found("customer_key", "city")).containsExactly("1 Oslo", "2 Lima", "3 Goa");
        assertThat(sales.found("now_key", "city")).containsExactly("1 Oslo", "2 Cusco", "3 Goa");
        assertThat(loadCounts()).isEqualTo("0 0 3 0 0");
    }

    @Test
    void aDimensionsTroubleHoldsBackOnlyTheFactsThatNeedIt() {
        sales.project.cli().write("mappings/copy.yaml", "source: dbo.sale\nfact: sale_copy\ndeletes: keep\n");
        sales.load();
        sales.dimension("columns:\n  city: 2\n");
        sales.sell(2, 1);
        sales.change(1, "city", "Bergen");
        sales.sell(3, 1);

        assertThat(sales.run("load").expect(2).err())
                .contains("rebuild dim_customer", "fact_sale waits for dim_customer");

        assertThat(sales.project.column("select count(*) from sale_copy")).containsExactly("3");
        assertThat(sales.found("customer_key", "city")).containsExactly("1 Oslo");
        assertThat(sales.run("export fact_sale").expect(0).err())
                .contains("2 rows behind the archive, and waits for dim_customer");
        sales.run("rebuild dim_customer").expect(0);
        sales.load();
        assertThat(sales.found("customer_key", "city")).containsExactly("1 Oslo", "2 Oslo", "3 Bergen");
    }

    @Test
    void aChangedMappingWaitsForItsRebuildAndADamagedTableIsMended() {
        sales.sell(2, 2);
        sales.load();
        sales.fact("columns:\n  twice: { sql: 2 * amount, type: int }\n" + BY_COMMIT);

        assertThat(sales.run("load").expect(2).err()).contains("has changed since fact_sale", "rebuild fact_sale");
        assertThat(sales.run("rebuild fact_sale --dry-run").expect(0).out()).contains("would have 2 rows");
        sales.run("rebuild fact_sale").expect(0);

        sales.project.execute("update fact_sale set twice = 0 where id = 2");
        assertThat(sales.run("verify").expect(4).out()).contains("fact_sale has 1 row altered, in twice");
        sales.project.execute("delete from fact_sale where id = 1");
        assertThat(sales.load().err()).contains("has 1 row, and Hindsight left it with 2", "built anew");
        assertThat(sales.project.column("select twice from fact_sale order by id"))
                .containsExactly("20", "40");
    }

    @Test
    void aDroppedColumnOverwritesNothingAndADroppedKeyStopsTheFact() {
        sales.load();
        sales.server.dropColumn(SALE, "amount");
        sales.server.commit(tx -> tx.update(SALE, 1, "customer_id", 2).insert(SALE, 2, 1, null));
        sales.load();

        assertThat(sales.project.column("select concat(id, ' ', customer_id, ' ', amount) from fact_sale order by id"))
                .containsExactly("1 2 10", "2 1 ");

        sales.server.dropColumn(SALE, "customer_id");
        assertThat(sales.run("load").expect(2).err())
                .contains("line 5, lookups.customer_key.key: customer_id was dropped from dbo.sale");
    }

    @Test
    void aDateIsTheEndOfItsDayInTheLookupsZone() {
        sales.fact(
                """
                lookups:
                  berlin: { dimension: dim_customer, key: [customer_id], at: sold_on }
                  tokyo: { dimension: dim_customer, key: [customer_id], at: sold_on, time_zone: Asia/Tokyo }
                  dated: { dimension: dim_customer, key: [customer_id], initial_at: sold_on }
                """);
        sales.server.commit(tx -> tx.at("2026-03-29T23:59:59.997").update(CUSTOMER, 1, "city", "Bergen"));
        sales.server.commit(tx -> tx.at("2026-03-30T00:00:00").update(CUSTOMER, 1, "city", "Bodø"));
        sales.server.commit(tx -> tx.update(SALE, 1, "sold_on", "2026-03-29")
                .insert(SALE, 2, 1, 0, "9999-12-31")
                .insert(SALE, 3, 1, 0, "0001-01-01"));

        assertThat(sales.load().err()).doesNotContain("older than the archive");

        assertThat(sales.found("berlin", "city")).containsExactly("1 Bergen", "2 Bodø", "3 Oslo");
        assertThat(sales.found("tokyo", "city")).containsExactly("1 Oslo", "2 Bodø", "3 Oslo");
        assertThat(sales.found("dated", "city")).containsExactly("1 Bergen", "2 Bodø", "3 Bodø");

        // Held as text, like a column of an export without types.
        sales.server.alterColumn(SALE, "sold_on varchar(40)");
        sales.server.commit(tx -> tx.update(SALE, 2, "sold_on", "2026-03-29 23:59:59.000")
                .update(SALE, 3, "sold_on", "2026-03-29 23:00:00 +00:00"));
        sales.load();
        assertThat(sales.found("berlin", "city")).containsExactly("1 Bergen", "2 Oslo", "3 ");
    }

    @Test
    void aDimensionKeepsItsKeysWhenItFirstInfersAndInfersWhatARebuildTakesAway() {
        sales.sell(2, 2);
        sales.sell(3, 7);
        sales.load();
        List<String> keys = sales.project.column("select surrogate_key from dim_customer order by 1");
        sales.fact(BY_COMMIT.replace(" }", ", missing: infer }"));
        sales.run("rebuild fact_sale").expect(0);

        assertThat(sales.project.column("select surrogate_key from dim_customer order by 1"))
                .containsAll(keys);

        sales.dimension("where: city <> 'Lima'\n");
        sales.run("rebuild dim_customer").expect(0);

        assertThat(sales.found("customer_key", "opened_by")).containsExactly("1 initial", "2 inferred", "3 inferred");
        assertThat(sales.run("verify").expect(0).out()).contains("fact_sale has exactly the 3 rows");
    }

    @Test
    void factsFollowTheSpellingTypeAndOrderOfABusinessKey() {
        sales.dimension("key: [email, id]\nmatch: loose\n");
        sales.server.createTable("dbo.mail", "id int primary key, address nvarchar(40), customer_id int");
        sales.server.enable("dbo.mail");
        sales.fact("");
        sales.project
                .cli()
                .write(
                        "mappings/mail.yaml",
                        """
                source: dbo.mail
                fact: mail
                deletes: keep
                lookups:
                  loose: { dimension: dim_customer, key: [address, customer_id], missing: infer }
                  exact: { dimension: dim_customer, key: [address, customer_id], match: exact }
                """);
        sales.server.commit(tx -> tx.insert("dbo.mail", 1, "a@x", 1)
                .insert("dbo.mail", 2, "A@X", 1)
                .insert("dbo.mail", 3, "too.long.for.the.key@x", 1));
        sales.load();
        String known = "select concat(loose > 0, ' ', exact > 0) from mail order by id";
        sales.change(1, "email", "A@X");
        sales.load();
        assertThat(sales.project.column(known)).containsExactly("true false", "true true", "false false");

        sales.server.alterColumn(CUSTOMER, "email nvarchar(40)");
        sales.change(2, "city", "Cusco");
        sales.load();
        assertThat(sales.project.column(known)).containsExactly("true false", "true true", "true true");

        sales.dimension("key: [id, email]\nmatch: loose\n");
        assertThat(sales.run("load").expect(2).err()).contains("rebuild dim_customer");
    }

    @Test
    void aLookupThatItsDimensionCannotAnswerIsRefusedWithItsPlace() {
        Map.of(
                        "{ dimension: dim_custmer, key: customer_id }", "Did you mean dim_customer?",
                        "{ dimension: dim_customer, key: [customer_id, id] }", "the business key of dim_customer is id",
                        "{ dimension: dim_customer, key: sold_on }", "it is of type date",
                        "{ dimension: dim_customer, key: customr_id }", "Did you mean customer_id?",
                        "{ dimension: dim_customer, key: id, at: amount }", "amount is of type int")
                .forEach((lookup, cause) -> {
                    sales.fact("lookups:\n  who: " + lookup + "\n");
                    assertThat(sales.run("load").expect(2).err()).contains("sale.yaml, line 5, lookups.who", cause);
                });
        sales.fact("lookups:\n  amount: { dimension: dim_customer, key: id }\n");
        assertThat(sales.run("doctor").expect(4).out()).contains("has another column named amount");

        sales.fact(BY_COMMIT);
        sales.load();
        sales.project.cli().write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n");
        assertThat(sales.run("rebuild dim_customer").expect(2).err()).contains("the lookups of fact_sale need one");
    }
}
