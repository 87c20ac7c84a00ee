package dev.hindsight.adopt;

import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CUSTOMER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.dimension.Towns;
import dev.hindsight.warehouse.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a name gets when it is mapped again after {@code drop}. */
class DroppedDimensionTest extends InOldTowns {
    private static final String OLD = HEADER + "11,1,Oslo,100,2019-01-01,NULL\n12,3,Lima,9000,2019-01-01,NULL\n";
    private static final String KEYS = "surrogate_key id version_number opened_by";

    private void drop() {
        towns.run("drop dim_customer --yes").expect(0);
    }

    @Test
    void itsAdoptionAndKeysOutlastErasuresAndOtherUsesOfItsName() {
        start(TestEngine.DUCKDB, COLUMNS);
        adopt(OLD, "--cutover position --yes").expect(0);
        towns.set(CITY, 1, "name", "Christiania");
        towns.set(CUSTOMER, 1, "city_id", 3);
        towns.load();
        List<String> keys = towns.versions(KEYS);
        drop();
        assertThat(adopt(OLD, "--cutover position --yes").expect(2).err()).contains("built before", "--replace");

        // Only the dropped dimension's join leads from a city to its adopted rows, and shows the move between two
        // erased ones.
        assertThat(towns.run("erase geo.city 1 --columns name --reason asked --yes")
                        .expect(0)
                        .out())
                .contains("1 adopted row");
        towns.run("erase geo.city 3 --columns name --reason asked --yes").expect(0);
        assertThat(column("select coalesce(city, '-') from hindsight_adopted_3 order by _row"))
                .containsExactly("-", "Lima");

        towns.map("key: [credit]\nfirst_key: 5\n");
        assertThat(towns.load().err()).contains("another source or business key", "may now stand for other versions");
        assertThat(towns.versions("surrogate_key credit opened_by"))
                .containsExactly("5 100 initial", "8 100 update", "6 200 initial", "7 9000 initial");
        towns.run("verify").expect(0);
        drop();

        towns.cli().write("mappings/customer.yaml", "source: dbo.customer\nfact: dim_customer\ndeletes: keep\n");
        towns.load();
        assertThat(towns.versions("id")).containsExactly("1", "2", "3");
        drop();

        towns.cli().write("mappings/customer.yaml", "source: geo.city\ndimension: dim_customer\nfirst_key: 100\n");
        assertThat(towns.load().err()).doesNotContain("other versions");
        assertThat(towns.versions("opened_by")).doesNotContain("adopted");
        drop();

        towns.map(COLUMNS).load();
        assertThat(towns.versions(KEYS)).isEqualTo(keys);
        assertThat(towns.versions("city")).doesNotContain("Oslo", "Christiania", "Bergen");
        towns.run("verify").expect(0);
    }

    @Test
    void rowNumbersThatItGaveStayWhenItComesBackWithAJoin() {
        start(TestEngine.DUCKDB, "columns:\n  credit: 2\n");
        towns.set(CUSTOMER, 2, "credit", 250);
        towns.load();
        List<String> keys = towns.versions(KEYS);
        drop();
        towns.set(CITY, 2, "name", "Rimac");
        towns.map(Towns.JOIN + Towns.CITY_NAME + "  credit: 2\n").load();
        assertThat(towns.versions(KEYS))
                .containsAll(keys)
                .endsWith("6 3 2 update")
                .hasSize(keys.size() + 1);
        towns.run("verify").expect(0);
    }
}
