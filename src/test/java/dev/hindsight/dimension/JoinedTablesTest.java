package dev.hindsight.dimension;

import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CITY_NAME;
import static dev.hindsight.dimension.Towns.CUSTOMER;
import static dev.hindsight.dimension.Towns.JOIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.standin.StandIn;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What may befall one of a dimension's tables. */
class JoinedTablesTest extends InTowns {
    @Test
    void aChangeThatNoVersionRestsOnDerivesNothing() {
        towns.map(JOIN + CITY_NAME).load();
        // Were any key derived, this would be mended.
        project.execute("update dim_customer set city = 'stale' where id < 3");
        towns.set(CITY, 3, "name", "Nobody lives here");
        towns.set(CITY, 1, "mayor", "Nobody reads this");
        towns.set(CUSTOMER, 1, "credit", 101);
        towns.load();
        assertThat(towns.versions("id city")).containsExactly("1 stale", "2 stale", "3 Lima");

        towns.set(CUSTOMER, 1, "city_id", 2);
        towns.load();
        assertThat(towns.versions("id city")).containsExactly("1 Oslo", "1 Lima", "2 stale", "3 Lima");
    }

    @Test
    void aDimensionWaitsForItsSlowestTable() {
        towns.map(JOIN + CITY_NAME).load();
        towns.set(CITY, 2, "name", "Cusco");
        String moved = towns.set(CUSTOMER, 1, "city_id", 2);
        server.cleanup("geo_city", moved);

        assertThat(towns.run("load").expect(3).err()).contains("dim_customer waits for geo.city");
        assertThat(towns.versions("id city")).containsExactly("1 Oslo", "2 Oslo", "3 Lima");
        assertThat(towns.run("status").out())
                .contains("dim_customer is 2 rows behind the archive, and waits for geo.city.");
        JsonNode status = towns.run("status --format jsonl").rows().get(0).at("/dimensions/0");
        assertThat(status.at("/waits_for/0").asText()).isEqualTo(CITY);
        assertThat(towns.run("export dim_customer").err()).contains("geo.city has a gap that is not repaired yet");

        towns.run("load --repair").expect(0);
        assertThat(towns.versions("id city opened_by"))
                .containsExactly(
                        "1 Oslo initial", "1 Cusco update", "2 Oslo initial", "3 Lima initial", "3 Cusco repair");
        assertThat(towns.run("export dim_customer").err()).contains("geo.city has 1 gap on record");
        assertVerifies();
    }

    @Test
    void aLateSnapshotOfAJoinedTableMendsThePast() {
        towns.map(JOIN + CITY_NAME);
        server.commit(tx -> tx.insert(CITY, 4, "Oslo", null));
        towns.set(CUSTOMER, 1, "city_id", 4);
        towns.run("load --no-snapshot").expect(0);
        assertThat(towns.versions("surrogate_key id city")).containsExactly("1 1 null", "2 1 Oslo");

        towns.load();
        assertThat(towns.versions("surrogate_key id city")).containsExactly("1 1 Oslo", "3 2 Oslo", "4 3 Lima");
        assertThat(project.column("select new_key from dim_customer_keys where old_key = 2"))
                .containsExactly("1");
        assertVerifies();
    }

    @Test
    void aDroppedColumnOpensNoVersionAndOverwritesNothing() {
        towns.map(
                        JOIN
                                + """
                columns:
                  credit: 2
                  mayor: { from: city.mayor, scd: 2 }
                  last_mayor: { from: city.mayor, scd: 1 }
                  title: { sql: "CONCAT('Mayor ', city.mayor)", type: nvarchar(30), scd: 2 }
                """)
                .load();
        server.dropColumn(CITY, "mayor");
        towns.set(CUSTOMER, 1, "city_id", 2);
        towns.set(CUSTOMER, 2, "credit", 201);
        towns.load();
        assertThat(towns.versions("id mayor last_mayor title"))
                .containsExactly(
                        "1 Quill Quill Mayor Quill",
                        "2 Quill Quill Mayor Quill",
                        "2 null Quill null",
                        "3 Reed Reed Mayor Reed");

        // The name comes back as another column, which a hand-over fills.
        server.addColumn(CITY, "mayor nvarchar(20)");
        towns.set(CITY, 2, "mayor", "Stone");
        server.enable(CITY, "city_v2");
        towns.set(CUSTOMER, 2, "credit", 202);
        towns.load();
        assertThat(towns.versions("id opened_by mayor last_mayor"))
                .containsExactly(
                        "1 initial Quill Stone",
                        "1 repair Stone Stone",
                        "2 initial Quill null",
                        "2 update null null",
                        "2 update null null",
                        "3 initial Reed Stone",
                        "3 repair Stone Stone");
        assertVerifies();
    }

    @Test
    void aFilterOnADroppedColumnStopsTheDimensionAlone() {
        towns.map(JOIN + "where: city.mayor IS NOT NULL\n" + CITY_NAME).load();
        server.dropColumn(CITY, "mayor");
        towns.set(CITY, 1, "name", "Christiania");

        assertThat(towns.run("load").expect(2).err())
                .contains("customer.yaml, line 5, where: mayor was dropped from geo.city");
        assertThat(towns.versions("city")).containsExactly("Oslo", "Oslo", "Lima");
        assertThat(towns.run("history geo.city 1").out()).contains("Christiania");

        towns.map(JOIN + CITY_NAME).run("rebuild dim_customer").expect(0);
        assertThat(towns.versions("city")).containsExactly("Oslo", "Christiania", "Oslo", "Christiania", "Lima");
    }

    @Test
    void aChangeOfTypeKeepsTheMatchesAndOpensNoVersion() {
        towns.map(
                        JOIN
                                + """
                columns:
                  city: { from: city.name, scd: 2 }
                  marked: { sql: "CONCAT(city.name, '!')", type: nvarchar(30), scd: 2 }
                """)
                .load();
        server.alterColumn(CUSTOMER, "city_id varchar(10)");
        server.alterColumn(CITY, "name nchar(6)");
        towns.set(CITY, 1, "mayor", "Stone");
        towns.load();
        towns.set(CUSTOMER, 3, "city_id", "1");
        towns.load();

        assertThat(towns.versions("id marked")).containsExactly("1 Oslo!", "2 Oslo!", "3 Lima!", "3 Oslo  !");
        assertVerifies();
    }

    @Test
    void aTableThatIsJoinedOnlyAfterARestoreFindsItsPlace() {
        towns.map("columns:\n  city_id: 2\n").load();
        towns.set(CITY, 1, "name", "Christiania");
        StandIn.Backup backup = server.backup();
        List.of(2, 3, 2).forEach(city -> towns.set(CUSTOMER, 1, "city_id", city));
        towns.load();
        server.restore(backup);
        server.heartbeat();
        towns.run("load --repair").expect(0);
        List<String> keys = towns.versions("surrogate_key");
        towns.set(CITY, 1, "name", "Kristiania");

        towns.map(JOIN + CITY_NAME).run("load").expect(2);
        towns.run("rebuild dim_customer").expect(0);

        assertThat(towns.versions("id city").subList(0, 7))
                .containsExactly(
                        "1 Oslo", "1 Christiania", "1 Lima", "1 Bergen", "1 Lima", "1 Christiania", "1 Kristiania");
        assertThat(towns.versions("surrogate_key")).containsAll(keys);
        towns.set(CUSTOMER, 1, "city_id", 3);
        towns.load();
        assertThat(towns.versions("id city")).element(7).isEqualTo("1 Bergen");
        assertVerifies();
    }

    @Test
    void twoMatchesStopOnlyARowThatPassesAndPreferPicksOne() {
        String byName = JOIN + "  twin: { table: geo.city, on: twin.name = city.name%s }\n";
        String columns = "where: credit > 150\ncolumns:\n  mayor: { from: twin.mayor, scd: 2 }\n";
        towns.map(byName.formatted("") + columns);
        server.commit(tx -> tx.insert(CITY, 4, "BERGEN ", "Stone").update(CUSTOMER, 1, "city_id", 3));
        towns.load();
        String lsn = towns.set(CUSTOMER, 1, "credit", 151);

        assertThat(towns.run("load").expect(2).err())
                .contains("dim_customer: the join twin finds more than one row of geo.city for id = 1", lsn, "prefer");

        towns.map(byName.formatted(", prefer: mayor") + columns)
                .run("rebuild dim_customer")
                .expect(0);
        assertThat(towns.versions("id mayor")).containsExactly("1 Stone", "2 Quill", "3 Reed");
        towns.map(byName.formatted(", match: exact") + columns)
                .run("rebuild dim_customer")
                .expect(0);
        assertThat(towns.versions("id mayor")).containsExactly("1 null", "2 Quill", "3 Reed");
    }

    @Test
    void aBusinessKeyMustBeUniqueAmongTheRowsThatPass() {
        towns.map("key: [city_id]\nwhere: credit > 150\n").load();
        assertThat(towns.versions("city_id id")).containsExactly("1 2", "2 3");
        String lsn = towns.set(CUSTOMER, 1, "credit", 151);

        assertThat(towns.run("load").expect(2).err()).contains("more than one row with city_id = 1", lsn);
    }

    @Test
    void aRestoreThatOnlyOneTableNoticesMixesNoForks() {
        towns.map(JOIN + CITY_NAME).load();
        StandIn.Backup backup = server.backup();
        List.of(1, 3, 1).forEach(city -> towns.set(CUSTOMER, 3, "city_id", city));
        towns.run("load dbo.customer").expect(0);
        server.restore(backup);
        List.of("Christiania", "Kristiania", "Oslo", "Viken").forEach(name -> towns.set(CITY, 1, "name", name));

        towns.run("load geo.city").expect(0);
        assertThat(towns.run("load").expect(3).err()).contains("dim_customer waits for dbo.customer");
        assertThat(towns.versions("id city")).containsExactly("1 Oslo", "2 Oslo", "3 Lima");

        towns.run("load --repair").expect(0);
        assertThat(towns.versions("id city"))
                .endsWith("3 Lima")
                .containsSequence("3 Lima", "3 Oslo", "3 Bergen", "3 Oslo");
        assertVerifies();
    }

    @Test
    void aTableThatIsStillOnTheAbandonedForkIsWaitedFor() {
        towns.map(JOIN + CITY_NAME).load();
        StandIn.Backup backup = server.backup();
        towns.set(CUSTOMER, 1, "city_id", 2);
        towns.load();
        List.of("Christiania", "Kristiania", "Viken").forEach(name -> towns.set(CITY, 1, "name", name));
        towns.run("load geo.city").expect(0);
        server.restoreOnSameFork(backup);
        List.of(1, 3).forEach(city -> towns.set(CUSTOMER, 3, "city_id", city));

        assertThat(towns.run("load --repair dbo.customer").expect(0).err()).contains("waits for geo.city");
        assertThat(towns.versions("id city")).containsExactly("1 Oslo", "1 Lima", "2 Oslo", "3 Lima");
    }

    @Test
    void aChangeOfTypeLeavesWhatWasComputedBeforeIt() {
        towns.map("where: credit / 100 <> 2\ncolumns:\n  part: { sql: credit / 1000, type: 'decimal(9,2)', scd: 2 }\n");
        List.of(300, 250, 700).forEach(credit -> towns.set(CUSTOMER, 1, "credit", credit));
        towns.load();
        List<String> before = towns.versions("surrogate_key id part");
        assertThat(before).hasSize(3);

        server.alterColumn(CUSTOMER, "credit decimal(12,2)");
        towns.load();
        assertThat(towns.versions("surrogate_key id part")).isEqualTo(before);
        towns.set(CUSTOMER, 1, "credit", "250");
        towns.load();
        assertThat(towns.versions("id part")).contains("1 0.25").hasSize(4);
        assertVerifies();
    }

    @Test
    void timesMatchToTheSeventhDigitAndNumbersKeepTheirOrderAsText() {
        server.createTable("dbo.visit", "id int primary key, customer_id int, seen datetime2(7), size int");
        server.commit(tx -> tx.insert("dbo.visit", 1, 1, "2026-01-01T00:00:00.0000002", 9)
                .insert("dbo.visit", 2, 1, "2026-01-01T00:00:00.0000001", 10));
        server.enable("dbo.visit");
        towns.map(
                        """
                join:
                  latest: { table: dbo.visit, on: latest.customer_id = id, prefer: seen }
                  same: { table: dbo.visit, on: same.seen = latest.seen }
                  largest: { table: dbo.visit, on: largest.customer_id = id, prefer: size }
                columns:
                  latest: { from: same.id, scd: 2 }
                  largest: { from: largest.id, scd: 2 }
                """)
                .load();
        server.alterColumn("dbo.visit", "size varchar(9)");
        towns.load();

        assertThat(towns.versions("id latest largest")).containsExactly("1 1 2", "2 null null", "3 null null");
    }

    @Test
    void aJoinDoesNotGetRoundATablesExclusions() {
        towns.cli().write("mappings/city.yaml", "source: city\nexclude: [mayor]\n");
        assertThat(towns.map(JOIN + CITY_NAME).run("load").expect(2).err())
                .contains("geo.city is not loaded until the source of city.yaml is fixed");
        towns.cli().write("mappings/city.yaml", "source: geo.city\nexclude: [mayor]\n");
        towns.load();

        server.renameTable(CITY, "town");
        towns.set("geo.town", 2, "name", "Cusco");
        towns.map(JOIN.replace(CITY, "geo.town") + CITY_NAME).load();

        assertThat(towns.versions("city")).endsWith("Lima", "Cusco");
        assertThat(project.column("select source_name from hindsight_columns")).doesNotContain("mayor");
    }
}
