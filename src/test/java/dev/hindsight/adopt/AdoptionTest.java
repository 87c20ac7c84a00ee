package dev.hindsight.adopt;

import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CUSTOMER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.Towns;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AdoptionTest extends InOldTowns {
    private static final String UNTIDY =
            """
            CustomerKey,CustomerID,City,Credit,StartDate,EndDate,IsCurrent
            0,-1,Unknown,NULL,0001-01-01,9999-12-31 23:59:59.9999999,1
            12,1,Oslo,100,2020-03-30,NULL,1
            11,1,Oslo,50,2019-10-28,2020-03-29 23:59:59,0
            10,1,Oslo,50,NULL,2019-10-27,0
            20,2,Rome,1,1753-01-01,2019-01-30 23:59:59,0
            21,2,Rome,2,2019-02-01,2019-09-01,0
            22,2,Rome,3,2019-06-01T00:00:00+00:00,2019-01-01,0
            23,2,Rome,4,2020-01-01,NULL,1
            24,2,Rome,200,2020-01-01,9999-12-31,1
            40,4,Kyiv,4,1900-01-01,NULL,1
            50,5,Kyiv,5,2019-01-01,2018-01-01,0
            """;
    private static final String TIDY = HEADER + "7,1,Oslo,100,2019-01-01,NULL\n";

    @Test
    void untidyRowsBecomeVersionsAndHistoryGoesOnFromThem() throws IOException, SQLException {
        start(TestEngine.DUCKDB, COLUMNS + Towns.BAND);
        towns.set(CUSTOMER, 2, "credit", 250);
        String cutover = towns.set(CUSTOMER, 2, "credit", 200);
        towns.set(CUSTOMER, 1, "credit", 150);
        towns.run("load --archive-only").expect(0);
        String options = "--time-zone Europe/Berlin --cutover " + cutover;

        Path file = Path.of(url.substring("jdbc:duckdb:".length()));
        byte[] before = Files.readAllBytes(file);
        assertThat(adopt(UNTIDY, options).expect(0).out())
                .contains("11 rows", "--yes", "closed versions: band", "not kept: IsCurrent", "city in 1 key")
                .contains("CustomerKey 10 (id = 1), from NULL to 2019-10-27", "id = 2, in city\n");
        assertThat(file).hasBinaryContent(before);

        JsonNode report = adopt(UNTIDY, options + " --yes --format jsonl")
                .expect(0)
                .rows()
                .get(0);
        assertThat(report.get("corrections").toString().replace("\"", ""))
                .isEqualTo("{no_start:1,future_end:1,early_end:2,overlap:1,several_current:1,backward_end:2,"
                        + "deleted:1,special:1,past_cutover:0,erased:0,changed:1,gone:1,new:1}");
        assertThat(towns.versions("surrogate_key valid_from valid_to closed_by band"))
                .contains(
                        "0 0001-01-01T00:00:00Z 9999-12-31T00:00:00Z null null",
                        "10 1900-01-01T00:00:00Z 2019-10-27T23:00:00Z update null",
                        "11 2019-10-27T23:00:00Z 2020-03-29T22:00:00Z update null",
                        "20 1753-01-01T00:00:00Z 2019-01-30T22:59:59Z delete null",
                        "21 2019-01-31T23:00:00Z 2019-06-01T00:00:00Z update null",
                        "22 2019-06-01T00:00:00Z 2019-12-31T23:00:00Z update null",
                        "23 2019-12-31T23:00:00Z 2019-12-31T23:00:00Z update null",
                        "50 2018-12-31T23:00:00Z 2018-12-31T23:00:00Z delete null")
                .anyMatch(version -> version.matches("40 1900-01-01T00:00:00Z .* repair null"))
                .anyMatch(version -> version.matches("12 2020-03-29T22:00:00Z .* update low"));
        assertThat(column("select id || ' ' || opened_by from dim_customer where surrogate_key > 50 order by id"))
                .containsExactly("1 update", "2 repair", "3 repair");

        assertThat(towns.run("history dbo.customer 1 --format jsonl").expect(0).rows())
                .extracting(row -> row.get("event").asText() + " " + row.get("surrogate_key") + " "
                        + row.get("lsn").isNull() + " " + row.at("/after/credit"))
                .containsExactly(
                        "adopted 10 true 50",
                        "adopted 11 true 50",
                        "adopted 12 true 100",
                        "initial null true 100",
                        "update null false 150");
        Cli.Result onlyAdopted = towns.run("history dbo.customer 4").expect(0);
        assertThat(onlyAdopted.out()).contains("adopted  1900-01-01T00:00:00Z onwards  dim_customer key 40");
        assertThat(onlyAdopted.err()).doesNotContain("has no row");
        assertThat(towns.run("status").expect(0).out())
                .contains("adopt dim_customer")
                .doesNotContain("adopted.");

        String head = report.get("head").asText();
        assertThat(towns.run("verify --head " + head).expect(0).out()).contains("adopted.dim_customer, seals: 11 rows");
        assertThat(Auditor.check(JdbcTables.read(url)::get).confirms(head)).isTrue();
        TestEngine.execute(url, "update hindsight_adopted_3 set credit = 6 where credit = 5");
        assertThat(towns.run("verify dbo.customer").expect(4).out()).contains("FAULT   adopted.dim_customer");
        TestEngine.execute(url, "update hindsight_adoptions set highest_key = 49");
        assertThat(towns.run("verify").expect(4).out()).contains("Adoption 1 was altered in hindsight_adoptions");
        var tables = JdbcTables.read(url);
        assertThatThrownBy(() -> Auditor.check(tables::get)).hasMessageContaining("hindsight_adoptions");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aTableIsReadInItsOwnTypesAndReplacesABuiltDimensionOnlyIfAsked(TestEngine engine) {
        start(engine, COLUMNS);
        TestEngine.execute(
                url,
                "create schema dbo",
                "create table dbo.\"DimCustomer\" (\"Customer Key\" numeric(12,0), customerid varchar(5), \"CITY\" varchar(9),"
                        + " credit numeric(9,2), start_date integer, \"EndDate\" timestamptz)",
                "insert into dbo.\"DimCustomer\" values (5, '1', 'Rome', 1.5, 20190101, '2019-05-31 23:00:00+02'),"
                        + " (6, '1', 'Oslo', 100, 20190601, 'infinity')",
                "create table dim_customer as select * from dbo.\"DimCustomer\"");
        String adopt = ADOPT + " --cutover position --time-zone UTC --yes --table ";
        assertThat(towns.run(adopt + "dim_customer").expect(2).err()).contains("rename the old table");
        assertThat(towns.run(adopt + "dbo.Nothing").expect(2).err()).contains("no table or view dbo.Nothing");
        TestEngine.execute(url, "drop table dim_customer");
        towns.load();
        adopt += "[dbo].[dimcustomer]";
        assertThat(towns.run(adopt).expect(2).err()).contains("--replace");
        assertThat(towns.run(adopt + " --replace").expect(2).err())
                .contains("the row with Customer Key 5, column credit", "does not fit int");

        TestEngine.execute(url, "update dbo.\"DimCustomer\" set credit = 1 where credit = 1.5");
        assertThat(towns.run(adopt + " --replace").expect(0).out()).contains("have changed", "Head: ");
        TestEngine.execute(url, "drop table dbo.\"DimCustomer\"");
        towns.set(CITY, 1, "name", "Christiania");
        towns.load();
        assertThat(towns.versions("id city credit opened_by"))
                .containsExactly(
                        "1 Rome 1 adopted",
                        "1 Oslo 100 adopted",
                        "1 Christiania 100 update",
                        "2 Oslo 200 repair",
                        "2 Christiania 200 update",
                        "3 Lima 9000 repair");
        assertThat(towns.versions("surrogate_key valid_from"))
                .startsWith("5 2019-01-01T00:00:00Z", "6 2019-06-01T00:00:00Z");
        towns.run("verify").expect(0);
    }

    @Test
    void adoptedValuesFollowARenameButNeverPassToAColumnThatTheOldTableLacked() {
        start(TestEngine.DUCKDB, "columns:\n  credit: 2\n  latest: { from: credit, scd: 1 }\n");
        towns.set(CUSTOMER, 2, "credit", 250);
        towns.run("load --archive-only").expect(0);
        adopt(
                        "CustomerKey,CustomerID,Latest,StartDate,EndDate\n7,9,5,2019-01-01,2020-01-01\n",
                        "--cutover position --yes")
                .expect(0);
        towns.map("columns:\n  credit: 2\n  newest: { from: credit, scd: 1 }\n")
                .run("rebuild dim_customer")
                .expect(0);
        assertThat(towns.versions("id credit newest")).contains("9 null 5");
    }

    @Test
    void badInputIsRefusedWithItsPlaceAndLeavesNothing() {
        start(TestEngine.DUCKDB, COLUMNS);
        String yes = "--cutover position --yes";
        assertThat(adopt(TIDY + "8,2,A,1,NULL,NULL\n7,3,B,1,NULL,NULL\n", yes)
                        .expect(2)
                        .err())
                .contains("CustomerKey 7 is used twice", "line 2: the row with id = 1", "line 4: the row with id = 3");
        assertThat(adopt(TIDY + ",2,A,1,NULL,NULL\n", yes).expect(2).err())
                .contains("line 3: the row with id = 2 has no surrogate key");
        assertThat(adopt(TIDY + "8,2,A,1,01/02/2019,NULL\n", yes).expect(2).err())
                .contains("line 3, column StartDate", "either way round");
        assertThat(adopt(TIDY + "8,2,A\n", yes).expect(2).err()).contains("line 3", "3 fields");
        assertThat(adopt(TIDY, yes + " --column Town=City").expect(2).err()).contains("has no column Town");
        assertThat(adopt(TIDY.replace("Credit", "CITY"), yes).expect(2).err()).contains("City and CITY");
        assertThat(towns.run(ADOPT.replace("id=CustomerID", "city=") + " --file old.csv " + yes)
                        .expect(2)
                        .err())
                .contains("Add --column id=OLD_NAME");
        assertThat(adopt(TIDY, "--cutover 2999-01-01 --yes").expect(2).err()).contains("beyond the archive");
        assertThat(adopt(TIDY, "--cutover 2001-01-01 --yes").expect(2).err()).contains("before the archive");
        assertThat(adopt(TIDY, "--cutover yesterday").expect(2).err()).contains("SSIS CDC state, or position");

        // Only deriving the dimension shows that this join is ambiguous.
        towns.server().commit(tx -> tx.insert(CITY, 9, "Oslo", null));
        towns.map("join:\n  city: { table: geo.city, on: city.id = city_id }\n"
                        + "  twin: { table: geo.city, on: twin.name = city.name }\n" + Towns.CITY_NAME)
                .run("load --archive-only")
                .expect(0);
        assertThat(adopt(TIDY, yes).expect(2).err()).contains("twin");
        assertThat(column("select table_name from information_schema.tables where table_name like 'dim%'"
                        + " or table_name like 'hindsight_adopted%' union select dimension from hindsight_adoptions"))
                .isEmpty();
        towns.run("verify").expect(0);
    }

    @Test
    void theCutoverComesToTheLastCommitOfAnyTable() {
        start(TestEngine.DUCKDB, "");
        towns.cli().write("mappings/city.yaml", "source: geo.city\n");
        StandIn.Backup backup = towns.server().backup();
        String ofACity = towns.set(CITY, 1, "mayor", "Ash");
        towns.set(CUSTOMER, 1, "credit", 1);
        towns.run("load --archive-only").expect(0);

        JsonNode found = cutoverOf(Lsn.parse(ofACity).next().toString());
        assertThat(found.get("cutover_lsn").asText()).isEqualTo(ofACity);
        Instant time = Instant.parse(found.get("cutover_time").asText());
        for (String same :
                List.of(time.plusNanos(1000).toString(), "TFEND/CS/" + ofACity + "/TS/2026-03-02T09:00:00/")) {
            assertThat(cutoverOf(same)).isEqualTo(found);
        }
        assertThat(found.at("/corrections/changed").asInt()).isZero();
        assertThat(cutoverOf("position").at("/corrections/changed").asInt()).isOne();

        towns.server().restore(backup);
        towns.set(CUSTOMER, 1, "credit", 2);
        towns.set(CUSTOMER, 1, "credit", 100);
        towns.run("load --archive-only --repair").expect(0);
        assertThat(cutoverOf(time.toString()).get("cutover_time")).isEqualTo(found.get("cutover_time"));
        assertThat(adopt(TIDY, "--cutover position --yes").expect(0).out()).doesNotContain("differs");
        assertThat(column("select restore_count from hindsight_adoptions")).containsExactly("1");
    }

    @Test
    void aHandOverStartsAtItsCutoverAndALooseKeyIsOneInAllItsSpellings() {
        start(TestEngine.DUCKDB, "");
        StandIn server = towns.server();
        server.createTable("dbo.agent", "code varchar(5) primary key, phone varchar(9)");
        server.enable("dbo.agent");
        String handOver = server.commit(tx -> tx.insert("dbo.agent", "ab", "2"));
        server.commit(tx -> tx.update("dbo.agent", "ab", "phone", "3"));
        towns.cli()
                .write("mappings/agent.yaml", "source: dbo.agent\ndimension: dim_agent\nmatch: loose\n")
                .write("agents.csv", "k,code,phone,f,t\n1,AB,1,2018-01-01,NULL\n2,Ab ,2,2019-01-01,NULL\n");
        towns.run("load dbo.agent --archive-only --start-at " + handOver).expect(0);
        String adopt = "adopt dim_agent --file agents.csv --surrogate-key k --valid-from f --valid-to t --cutover ";
        assertThat(towns.run(adopt + Lsn.parse(handOver).previous()).expect(2).err())
                .contains("before the archive");
        towns.run(adopt + "TFEND/CS/" + handOver + "/TS/2026-03-02T09:00:00/ --yes")
                .expect(0);
        assertThat(
                        column(
                                "select concat_ws(' ', surrogate_key, code, phone, opened_by) from dim_agent order by version_number"))
                .containsExactly("1 AB 1 adopted", "2 ab 2 adopted", "3 ab 3 update");
        assertThat(towns.run("erase dbo.agent AB --columns phone --reason request --yes")
                        .expect(2)
                        .err())
                .contains("Letter case");
        assertThat(towns.run("erase dbo.agent ab --columns phone --reason request --yes")
                        .expect(0)
                        .out())
                .contains("2 adopted rows");

        String lost = server.commit(tx -> tx.update("dbo.agent", "ab", "phone", "4"));
        server.cleanup(server.heartbeat());
        towns.run("load --archive-only --repair").expect(0);
        assertThat(towns.run(adopt + lost + " --replace").expect(0).err()).contains("in doubt", "CDC cleanup took");
    }

    private JsonNode cutoverOf(String typed) {
        return adopt(TIDY, "--format jsonl --cutover " + typed).expect(0).rows().get(0);
    }

    @Test
    void theFileIsReadLikeAnExportThoughTheSourceIsLive() throws IOException {
        start(TestEngine.DUCKDB, COLUMNS);
        configure(", encoding: windows-1252");
        Files.writeString(
                folder.resolve("excel.csv"),
                "Customers\r\nCustomerKey;CustomerID;City;Credit;StartDate;EndDate\r\n"
                        + "1;1;Tromsø;1;01.02.2019;28.02.2019\r\n2;1;;1;01.03.2019;\r\n3;2;\"\";1;01.03.2019;\r\n;;;;;\r\n",
                StandardCharsets.ISO_8859_1);
        towns.run(ADOPT + " --file excel.csv --cutover position --time-zone UTC --yes")
                .expect(0);
        assertThat(towns.versions("surrogate_key city valid_from"))
                .contains("1 Tromsø 2019-02-01T00:00:00Z", "2 null 2019-03-01T00:00:00Z", "3  2019-03-01T00:00:00Z");
        assertThat(adopt(HEADER + "1,1,,1,2019-01-01,9999-12-31\n", "--cutover position --replace")
                        .expect(0)
                        .err())
                .contains("does not show how it spells NULL");
    }
}
