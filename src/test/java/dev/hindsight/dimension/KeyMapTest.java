package dev.hindsight.dimension;

import static dev.hindsight.dimension.Towns.BAND;
import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CITY_NAME;
import static dev.hindsight.dimension.Towns.CUSTOMER;
import static dev.hindsight.dimension.Towns.JOIN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Surrogate keys and versions stay, through new mappings and erasures. */
class KeyMapTest extends InTowns {
    @Test
    void aDimensionThatGainsAJoinKeepsEveryKeyThatItEverGave() {
        towns.map("columns:\n  city_id: 2\n  credit: 2\n").load();
        towns.set(CITY, 1, "name", "Christiania");
        towns.set(CUSTOMER, 1, "credit", 101);
        server.commit(tx -> tx.update(CUSTOMER, 3, "credit", 9001).update(CITY, 2, "name", "Cusco"));
        towns.set(CUSTOMER, 1, "city_id", 3);
        towns.load();
        assertThat(towns.versions("surrogate_key id")).containsExactly("1 1", "5 1", "9 1", "2 2", "3 3", "7 3");

        towns.map(JOIN + CITY_NAME);
        assertThat(towns.run("rebuild dim_customer").expect(2).err()).contains("geo.city");
        assertThat(towns.run("load").expect(2).err()).contains("Run rebuild dim_customer");
        assertThat(towns.run("rebuild dim_customer --dry-run").expect(0).out())
                .contains("7 versions", "3 would stay, 2 would split and 1 would merge");
        assertThat(project.column("select table_name from information_schema.tables"))
                .noneMatch(table -> table.startsWith("hindsight_keys"));
        assertThat(towns.run("rebuild dim_customer").expect(0).out()).contains("3 stayed, 2 split and 1 merged");

        assertThat(towns.versions("surrogate_key id city"))
                .containsExactly(
                        "1 1 Oslo",
                        "10 1 Christiania",
                        "9 1 Bergen",
                        "2 2 Oslo",
                        "11 2 Christiania",
                        "3 3 Lima",
                        "7 3 Cusco");
        assertThat(successorsOf(1, 5, 9, 10)).containsExactly("1", "10", "9", "10");

        // The map is kept without the join, and an old version gets its old key back.
        towns.map("columns:\n  credit: 2\n").run("rebuild dim_customer").expect(0);
        towns.set(CUSTOMER, 2, "credit", 201);
        towns.load();
        assertThat(towns.versions("surrogate_key id")).containsExactly("1 1", "5 1", "2 2", "12 2", "3 3", "7 3");
        assertThat(successorsOf(9, 10, 11)).containsExactly("5", "1", "2");
        assertVerifies();
    }

    private List<String> successorsOf(int... keys) {
        return Arrays.stream(keys)
                .mapToObj(key -> project.column("select new_key from dim_customer_keys where old_key = " + key))
                .flatMap(List::stream)
                .toList();
    }

    @Test
    void keysAreDenseFromTheFirstKey() {
        towns.map("first_key: 5000000000\nunknown_member: { key: 0 }\n").load();
        towns.set(CUSTOMER, 2, "credit", 201);
        towns.load();

        assertThat(towns.versions("surrogate_key"))
                .containsExactly("0", "5000000000", "5000000001", "5000000003", "5000000002");
        assertThat(successorsOf(0)).containsExactly("0");
    }

    @Test
    void anErasedValueLeavesNothingThatWasComputedFromItAndEveryVersion() {
        towns.map("columns:\n" + BAND);
        List.of(200, 9000, 9001, 300).forEach(credit -> towns.set(CUSTOMER, 1, "credit", credit));
        towns.load();
        List<String> keys = towns.versions("surrogate_key");

        towns.run("erase dbo.customer 1 --columns credit --reason 17 --yes").expect(0);
        towns.set(CUSTOMER, 1, "credit", 7000);
        towns.set(CUSTOMER, 2, "credit", (Object) null);
        towns.load();

        assertThat(towns.versions("id band")).containsExactly("1 null", "1 null", "1 null", "2 low", "3 high");
        assertThat(towns.versions("surrogate_key")).isEqualTo(keys);
        towns.map("columns:\n" + BAND.replace("band:", "tier:"))
                .run("rebuild dim_customer")
                .expect(0);
        assertThat(towns.versions("surrogate_key")).isEqualTo(keys);
        assertVerifies();
    }

    @Test
    void anErasureInAJoinedTableKeepsTheMovesThatItHides() {
        towns.map(JOIN + "columns:\n  mayor: { from: city.mayor, scd: 2 }\n  before: { from: city.mayor, scd: 3 }\n");
        towns.set(CUSTOMER, 3, "city_id", 1);
        towns.set(CUSTOMER, 3, "city_id", 3);
        towns.load();
        List<String> keys = towns.versions("surrogate_key");

        assertThat(towns.run("erase geo.city 1 --columns mayor --reason 17 --yes")
                        .expect(0)
                        .out())
                .contains("every version in dim_customer");
        assertThat(towns.versions("surrogate_key")).isEqualTo(keys);
        towns.set(CITY, 1, "mayor", "Stone");
        towns.load();

        assertThat(towns.versions("id mayor before"))
                .containsExactly(
                        "1 null null",
                        "1 null null",
                        "2 null null",
                        "2 null null",
                        "3 Reed null",
                        "3 null null",
                        "3 null null");
        assertVerifies();
    }

    @Test
    void aColumnThatDecidesTheRowsCannotBeErased() {
        towns.map(JOIN + "where: city.mayor IS NOT NULL\n" + CITY_NAME).load();

        assertThat(towns.run("erase dbo.customer 1 --columns city_id --reason 17 --yes")
                        .expect(2)
                        .err())
                .contains("city_id is used in join.city.on of dim_customer");
        assertThat(towns.run("erase geo.city 1 --columns name,mayor --reason 17 --yes")
                        .expect(2)
                        .err())
                .contains("mayor is used in where of dim_customer");
        assertThat(towns.versions("city")).containsExactly("Oslo", "Oslo", "Lima");
    }

    @Test
    void anErasureKeepsTheVersionsThatADimensionHasYetToDerive() {
        towns.map(JOIN + "columns:\n" + BAND).load();
        List.of(9000, 10).forEach(credit -> towns.set(CUSTOMER, 1, "credit", credit));
        towns.run("load dbo.customer").expect(0);

        assertThat(towns.run("erase dbo.customer 1 --columns credit --reason 17 --yes")
                        .expect(0)
                        .err())
                .contains("dim_customer is behind");
        towns.load();
        assertThat(towns.versions("id band")).containsExactly("1 null", "1 null", "1 null", "2 low", "3 high");

        assertThat(towns.map(JOIN + "where: credit > 0\n")
                        .run("rebuild dim_customer --dry-run")
                        .expect(0)
                        .err())
                .contains("line 5, where: credit has been erased in some records of dbo.customer");
    }

    @Test
    void anErasureReachesADimensionThatAJoinedTableHasStopped() {
        server.createTable("dbo.kind", "code varchar(5) primary key");
        server.commit(tx -> tx.insert("dbo.kind", "007").insert("dbo.kind", "7"));
        server.enable("dbo.kind");
        towns.map("join:\n  kind: { table: dbo.kind, on: CAST(kind.code AS int) = city_id }\n")
                .load();
        server.commit(tx -> tx.delete("dbo.kind", "007"));
        server.alterColumn("dbo.kind", "code int");
        assertThat(towns.run("load").expect(2).err()).contains("dim_customer is left as it is");

        towns.run("erase dbo.customer 3 --columns credit --reason 17 --yes").expect(0);

        assertThat(towns.versions("id credit")).containsExactly("1 100", "2 200", "3 null");
    }
}
