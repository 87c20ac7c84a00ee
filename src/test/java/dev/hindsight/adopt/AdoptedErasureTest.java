package dev.hindsight.adopt;

import static dev.hindsight.dimension.Towns.CUSTOMER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.Towns;
import dev.hindsight.warehouse.TestEngine;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdoptedErasureTest extends InOldTowns {
    private static final String OLD =
            """
            CustomerKey,CustomerID,City,Credit,Band,StartDate,EndDate
            1,1,Lima,10,low,2018-01-01,2019-01-01
            2,1,OSLO,100,low,2019-01-01,NULL
            3,2,Oslo,7000,high,2019-01-01,NULL
            4,3,Oslo,9000,high,2018-01-01,2019-01-01
            5,3,Lima,9000,high,2019-01-01,NULL
            6,4,Kyiv,4444,low,2019-01-01,2020-01-01
            """;

    private Cli.Result erase(String what) {
        return towns.run("erase " + what + " --reason request --yes");
    }

    private List<String> rowsOf(String table) {
        return column(
                "select concat_ws(' ', surrogate_key, coalesce(city, '-'), coalesce(credit, 0), coalesce(band, '-'))"
                        + " from " + table + " where surrogate_key <= 6 order by surrogate_key");
    }

    @Test
    void anErasureReachesAdoptedRowsAndNoAdoptionBringsItBack() throws SQLException {
        start(TestEngine.POSTGRESQL, COLUMNS + Towns.BAND);
        // Customer 1 is known to have lived in Lima too.
        towns.set(CUSTOMER, 1, "city_id", 2);
        towns.set(CUSTOMER, 1, "city_id", 1);
        towns.run("load --archive-only").expect(0);
        adopt(OLD, "--cutover position --yes").expect(0);
        List<String> keys = towns.versions("surrogate_key id version_number");

        assertThat(erase("dbo.customer 2 --columns credit").expect(0).out()).contains("1 adopted row");
        assertThat(erase("dbo.customer 4 --columns credit").expect(0).out()).contains("0 archived rows, 1 adopted row");
        assertThat(erase("geo.city 1 --columns name").expect(0).err())
                .contains("adopted 1 value equal to an erased one", "erase adopted.dim_customer");
        assertThat(rowsOf("dim_customer").get(3)).isEqualTo("4 Oslo 9000 high");
        assertThat(towns.versions("surrogate_key id version_number")).isEqualTo(keys);
        assertThat(towns.run("history dbo.customer 4").expect(0).out()).contains("credit: (erased)");
        erase("adopted.dim_customer 4 --columns city").expect(0);
        List<String> erased =
                List.of("1 Lima 10 low", "2 - 100 low", "3 - 0 -", "4 Oslo 9000 high", "5 Lima 9000 high", "6 - 0 -");
        assertThat(rowsOf("hindsight_adopted_3")).isEqualTo(erased);
        assertThat(rowsOf("dim_customer")).isEqualTo(erased);

        assertThat(adopt(OLD, "--cutover position --yes --replace").expect(0).out())
                .contains("are left out: 3");
        assertThat(rowsOf("hindsight_adopted_4")).isEqualTo(erased);
        erase("dbo.customer 3 --columns credit").expect(0);
        assertThat(rowsOf("hindsight_adopted_3"))
                .contains("4 Oslo 0 -", "5 Lima 0 -")
                .isEqualTo(rowsOf("hindsight_adopted_4"))
                .isEqualTo(rowsOf("dim_customer"));
        towns.run("verify").expect(0);
        Auditor.check(JdbcTables.read(url)::get);
    }

    @Test
    void aFileOfKeysAndAllKeysReachAdoptedJoinedAndComputedValues() throws SQLException {
        start(TestEngine.DUCKDB, COLUMNS + Towns.BAND);
        towns.cli()
                .write(
                        "mappings/credit.yaml",
                        "source: dbo.customer\nfact: fact_credit\ndeletes: keep\ncolumns: { credit: }\n")
                .write("keys.txt", "2\n4\n");
        adopt(OLD, "--cutover position --yes").expect(0);
        towns.set(CUSTOMER, 1, "city_id", 2);
        towns.set(CUSTOMER, 3, "credit", 1);
        towns.load();
        List<String> keys = towns.versions("surrogate_key id version_number");

        assertThat(erase("dbo.customer --keys keys.txt --columns credit")
                        .expect(0)
                        .out())
                .contains("for 2 keys: 1 archived row, 2 adopted rows");
        assertThat(erase("geo.city --all-keys --columns name").expect(0).out()).contains("6 adopted rows");
        assertThat(rowsOf("dim_customer"))
                .containsExactly("1 - 10 low", "2 - 100 low", "3 - 0 -", "4 - 9000 high", "5 - 9000 high", "6 - 0 -");
        assertThat(erase("dbo.customer --all-keys --columns city_id").expect(2).err())
                .contains("is used in");
        erase("dbo.customer --all-keys --columns credit").expect(0);
        assertThat(towns.versions("surrogate_key id version_number")).isEqualTo(keys);

        adopt(OLD, "--cutover position --yes --replace").expect(0);
        towns.server().commit(tx -> tx.insert(CUSTOMER, 5, 3, 7000));
        towns.load();
        for (String table : List.of("hindsight_adopted_3", "hindsight_adopted_4", "dim_customer")) {
            assertThat(column("select count(city) + count(credit) + count(band) from " + table))
                    .containsExactly("0");
        }
        assertThat(column("select credit from fact_credit")).hasSize(4).containsOnlyNulls();
        towns.run("verify").expect(0);
        Auditor.check(JdbcTables.read(url)::get);
    }

    @Test
    void anErasureReachesFactsAndAColumnThatHasComeToReadIt() {
        start(TestEngine.DUCKDB, "");
        towns.cli()
                .write(
                        "mappings/credit.yaml",
                        """
                source: dbo.customer
                fact: fact_credit
                deletes: remove
                columns: { credit: }
                lookups:
                  customer_key: { dimension: dim_customer, key: [id], at: current }
                  lender_key: { dimension: dim_customer, key: [city_id], at: current }
                """);
        towns.map("unknown_member: true\ncolumns:\n  credit: { from: city_id, scd: 1 }\n")
                .load();
        adopt(OLD, "--cutover position --replace --yes").expect(0);
        assertThat(column("select customer_key from fact_credit order by id")).containsExactly("2", "3", "5");

        towns.map("unknown_member: true\ncolumns:\n  credit: 2\n")
                .run("rebuild dim_customer")
                .expect(0);
        assertThat(erase("dbo.customer 1 --columns city_id").expect(2).err())
                .contains("lookups.lender_key of fact_credit");
        assertThat(erase("dbo.customer 1 --columns credit").expect(0).out())
                .contains("2 adopted rows", "every row in fact_credit");
        assertThat(column("select credit from fact_credit order by id")).containsExactly(null, "200", "9000");
        assertThat(column("select credit from dim_customer where id = 1")).containsExactly(null, null);
        towns.run("verify").expect(0);
    }

    @Test
    void anOpenVersionKeepsWhatAnotherRecordGaveItAtTheCutover() {
        start(
                TestEngine.DUCKDB,
                Towns.JOIN + "columns:\n  city: { sql: UPPER(city.name), type: varchar(9), scd: 2 }\n");
        adopt(HEADER + "1,1,OSLO,0,NULL,NULL\n5,3,LIMA,0,NULL,NULL\n", "--cutover position --yes")
                .expect(0);
        towns.set(CUSTOMER, 3, "city_id", 1);
        towns.load();
        erase("geo.city 1 --columns name").expect(0);
        assertThat(column("select concat(id, ' ', city) from dim_customer where id <> 2 order by id, version_number"))
                .containsExactly("1 ", "3 LIMA", "3 ");
    }

    @Test
    void whatCannotBeErasedIsRefusedAndARepeatRecordsNothing() {
        start(TestEngine.DUCKDB, COLUMNS);
        adopt(OLD, "--cutover position --yes").expect(0);
        assertThat(erase("dbo.customer 5 --columns credit").expect(2).err()).contains("has no row with id = 5");
        assertThat(erase("adopted.dim_customer 4 --columns _valid_from")
                        .expect(2)
                        .err())
                .contains("has no column");
        assertThat(erase("adopted.dim_customer 4 --columns id").expect(2).err()).contains("part of the key");
        assertThat(towns.run("erase adopted.dim_customer 4 --columns city --reason Kyiv")
                        .expect(2)
                        .err())
                .contains("repeats a value");
        erase("dbo.customer 4 --columns credit").expect(0);
        assertThat(erase("dbo.customer 4 --columns credit").expect(0).out()).contains("already on record");
        assertThat(column("select count(*) from hindsight_erasures")).containsExactly("2");
    }
}
