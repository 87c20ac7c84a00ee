package dev.hindsight.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An adopted dimension and a fact that looks it up by a text key, through a late member and a rebuild, in a named schema. */
abstract class FactContract {
    private static final String DIMENSION =
            """
            source: dbo.shop
            dimension: dim_shop
            unknown_member: { key: 0 }
            columns:
              city: 2
              was_in: { from: city, scd: 3 }
              size: 2
            """;

    private static final String FACT =
            """
            source: dbo.sale
            fact: Mart.Fact Sale
            names: exact
            key: { Sale's Number: id }
            deletes: remove
            lookups:
              Shop Key: { dimension: dim_shop, key: [shop], missing: infer }
              Day Key: { dimension: dim_shop, key: [shop], at: sold_on, time_zone: Europe/Berlin }
            """;

    private final WarehouseContract engine;

    FactContract(WarehouseContract engine) {
        this.engine = engine;
    }

    @Test
    void oldAndNewFactsFindTheirVersions(@TempDir Path folder) {
        try (StandIn server = StandIn.start()) {
            server.setClock("2026-03-02T09:00:00");
            server.createTable("dbo.shop", "code varchar(4) primary key, city nvarchar(20), size int");
            server.createTable("dbo.sale", "id int primary key, shop varchar(4), sold_on date");
            server.commit(tx -> tx.insert("dbo.shop", "A", "Bergen", 1)
                    .insert("dbo.sale", 1, "a ", "2020-05-01")
                    .insert("dbo.sale", 2, "A", "2020-04-30"));
            server.enable("dbo.shop");
            server.enable("dbo.sale");
            server.commit(tx -> tx.insert("dbo.sale", 3, "b", "2026-03-02").insert("dbo.sale", 4, null, null));
            Cli cli = JoinContract.project(folder, server, engine.fresh(folder).inSchema("Shop"))
                    .write("mappings/shop.yaml", DIMENSION)
                    .write("mappings/sale.yaml", FACT)
                    .write(
                            "old.csv",
                            "sk,code,city,since,until\n0,?,?,NULL,NULL\n40,A,Oslo,2019-01-01,2020-04-30\n"
                                    + "30,A,Bergen,2020-05-01,NULL\n");
            assertThat(cli.run("load", "--archive-only").expect(0).err()).contains("a new history in the schema Shop");
            cli.run(("adopt dim_shop --file old.csv --surrogate-key sk --valid-from since --valid-to until"
                                    + " --cutover position --time-zone UTC --yes")
                            .split(" "))
                    .expect(0);
            assertThat(cli.run("load").expect(0).err()).doesNotContain("a new history");

            server.commit(tx -> tx.update("dbo.shop", "A", "size", 2).insert("dbo.shop", "B", "Lima", 1));
            server.commit(tx -> tx.insert("dbo.sale", 5, "A", "2026-03-02").delete("dbo.sale", 4));
            cli.run("load").expect(0);

            assertThat(fields(cli, "dim_shop", "surrogate_key", "code", "city", "was_in", "size", "opened_by"))
                    .containsExactly(
                            "0 ? ? null null adopted",
                            "40 A Oslo Oslo null adopted",
                            "30 A Bergen Oslo 1 adopted",
                            "42 A Bergen Oslo 2 update",
                            "41 B Lima null 1 insert");
            assertThat(fields(cli, "Mart.Fact Sale", "Sale's Number", "Shop Key", "Day Key"))
                    .containsExactly("1 30 30", "2 30 40", "3 41 41", "5 42 42");

            cli.write("mappings/shop.yaml", DIMENSION.replace("size: 2", "size: 1"));
            assertThat(cli.run("rebuild", "dim_shop").expect(0).out()).contains("1 fact got new keys");
            assertThat(cli.run("verify").expect(0).out())
                    .contains("dim_shop has exactly the 4 rows", "Mart.Fact Sale has exactly the 4 rows");
        }
    }

    private static List<String> fields(Cli cli, String table, String... names) {
        return cli.run("export", table, "--format", "jsonl").expect(0).rows().stream()
                .map(row -> Stream.of(names)
                        .map(name -> row.required(name).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }
}
