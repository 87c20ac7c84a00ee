package dev.hindsight.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.Fault;
import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A key map cannot be derived, so both verifiers must notice any change to it, and nothing may be built on a part of it. */
class KeyMapTamperingTest {
    private static final String MAP = "hindsight_keys_1";

    /** Each customer shows the city of its parent, which is customer 1. */
    private static final String JOINED =
            """
            source: dbo.customer
            dimension: dim_customer
            join:
              parent: { table: dbo.customer, on: parent.id = parent_id }
            columns:
              parent_city: { from: parent.city, scd: 2 }
              band: { sql: "CASE WHEN credit >= 50 THEN 'high' ELSE 'low' END", type: varchar(4), scd: 2 }
            """;

    private static Customers shop(Path folder, TestEngine engine, int customers) {
        Customers shop =
                new Customers(folder, engine, "id int primary key, parent_id int, city nvarchar(20), credit int");
        shop.cli.write("mappings/customer.yaml", JOINED);
        shop.server.commit(
                tx -> IntStream.rangeClosed(1, customers).forEach(id -> tx.insert(Customers.TABLE, id, 1, "Oslo", 10)));
        return shop;
    }

    private static Auditor audit(Customers shop) throws SQLException {
        return Auditor.check(JdbcTables.evidence(shop.url));
    }

    @Test
    void aMapOfSeveralBlocksPlacesAFaultInItsBlock(@TempDir Path folder) throws SQLException {
        try (Customers shop = shop(folder, TestEngine.DUCKDB, 100)) {
            IntStream.rangeClosed(1, 41).forEach(move -> shop.update(1, "city", "City " + move));
            String head = shop.load();

            assertThat(
                            TestEngine.column(
                                    shop.url,
                                    "select concat(first_item, '-', last_item) from hindsight_seals where kind = 'keys' order by seal_number"))
                    .containsExactly("1-1", "2-4097", "4098-4201");
            assertThat(shop.cli.run("verify", "--head", head).expect(0).out()).contains("key map, of 4,201 rows");
            assertThat(audit(shop).head()).isEqualTo(head);

            shop.sql("update " + MAP + " set occurrence = 2 where entry_number = 4098");
            assertThat(shop.faults()).singleElement().asString().contains("among its entries 4098 to 4201");
            shop.sql("update " + MAP + " set occurrence = 2 where entry_number = 4097");
            assertThat(shop.faults()).hasSize(2).first().asString().contains("among its entries 2 to 4097");
        }
    }

    @Nested
    class OnDuckDb extends Cases {
        OnDuckDb() {
            super(TestEngine.DUCKDB);
        }

        @ParameterizedTest
        @CsvSource(
                delimiter = '|',
                quoteCharacter = '"',
                textBlock =
                        """
                update $map set surrogate_key = 3 - surrogate_key where entry_number in (2, 3) | altered among its entries 2 to 4
                update $map set surrogate_key = 7 where entry_number = 1                       | altered among its entries 1 to 1
                update $map set dimension = 'dim_customer' where entry_number = 13             | altered among its entries 13 to 13
                update $map set block_start = 2 where entry_number = 9                         | altered among its entries 9 to 12
                update $map set reading = 'city' where kind = 'boundary'                       | altered among its entries 14 to 14
                update $map set entry_number = 15 where entry_number = 14                      | altered among its entries 14 to 14
                delete from $map where entry_number = 10                                       | has 13 rows, and its seals cover 14
                delete from $map                                                               | has 0 rows, and its seals cover 14
                insert into $map (block_start, entry_number, kind) values (15, 15, 'key')      | has 15 rows, and its seals cover 14
                """)
        void aChangedMapIsNamed(String tampering, String fault) {
            shop.sql(tampering.replace("$map", MAP));
            assertBothVerifiersFind(fault);
        }

        /** PostgreSQL's primary key refuses this. */
        @Test
        void aDoubledEntryIsNamed() {
            shop.sql("insert into " + MAP + " select * from " + MAP + " where entry_number = 3");
            assertBothVerifiersFind("has 15 rows, and its seals cover 14");
        }

        /** The last seals of the second load are those of its entries. */
        @Test
        void theHeadOfALoadCoversItsEntries() {
            String lastEntrys = "(select seal_number from kept_hindsight_seals where kind = 'keys' and last_item = 13)";
            assertThat(TestEngine.column(
                            shop.url, "select seal_counts from hindsight_heads where head = '" + secondHead + "'"))
                    .containsExactly("[{\"tableId\":1,\"seals\":"
                            + TestEngine.column(shop.url, lastEntrys).get(0) + "}]");

            shop.sql(
                    "delete from " + MAP + " where entry_number >= 13",
                    "delete from hindsight_seals where seal_number >= " + lastEntrys);
            assertThat(shop.faults("--head", secondHead))
                    .anyMatch(fault -> fault.contains("The head " + secondHead + " covers"));
        }
    }

    @Nested
    class OnPostgres extends Cases {
        OnPostgres() {
            super(TestEngine.POSTGRESQL);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Cases {
        private final TestEngine engine;
        private Runnable restore;
        private String firstHead;
        Customers shop;
        String secondHead;

        Cases(TestEngine engine) {
            this.engine = engine;
        }

        /**
         * Two dimensions share the map. The first load gives entries 1 to 4 to dim_customer and 5 to 8 to dim_town, the second
         * 9 to 12 and 13, and entry 14 is a boundary. One change is left for the next load.
         */
        @BeforeAll
        void load(@TempDir Path folder) {
            shop = shop(folder, engine, 3);
            shop.cli.write(
                    "mappings/town.yaml",
                    "source: dbo.customer\ndimension: dim_town\nfirst_key: 100\ncolumns: { city: 2 }\n");
            firstHead = shop.load();
            shop.update(1, "city", "Bergen");
            shop.update(2, "credit", 90);
            secondHead = shop.load();
            shop.erase(2, "credit").expect(0);
            shop.update(1, "city", "Narvik");
            restore = shop.backUp(Stream.concat(
                            Stream.of(MAP, "archive_dbo_customer", "dim_customer", "dim_town"),
                            FixedTables.ALL.stream().map(TableDefinition::name))
                    .toList());
        }

        @AfterEach
        void undo() {
            restore.run();
        }

        @AfterAll
        void stop() {
            shop.close();
        }

        @Test
        void twoDimensionsShareAMapAndEachCountsItsOwnKeys() throws SQLException {
            String head = shop.load();

            assertThat(keysOf("dim_customer")).containsExactly("1", "2", "3", "4", "5", "6", "7", "8", "9", "10");
            assertThat(keysOf("dim_town")).containsExactly("100", "101", "102", "103", "104");
            assertThat(shop.cli.run("verify", "--head", firstHead).expect(0).out())
                    .contains("key map, of 18 rows");
            Auditor auditor = audit(shop);
            assertThat(auditor.head()).isEqualTo(head);
            assertThat(List.of(firstHead, secondHead)).allMatch(auditor::confirms);
        }

        /** A rename takes the table away as a drop does, and can be undone with the views that read it. */
        @Test
        void aDroppedMapIsNamedAndNotMadeAnew() {
            shop.sql("alter table " + MAP + " rename to gone");
            try {
                assertBothVerifiersFind("is gone");
                assertNothingIsBuilt();
            } finally {
                shop.sql("alter table gone rename to " + MAP);
            }
        }

        /** Truncated, since PostgreSQL's statistics can show a delete late. */
        @Test
        void aMapThatHasLostEntriesStopsItsDimensionsUntilTheyAreBack() {
            shop.sql(
                    "truncate " + MAP,
                    "insert into " + MAP + " select * from kept_" + MAP + " where entry_number <> 10");
            assertNothingIsBuilt();

            shop.sql("insert into " + MAP + " select * from kept_" + MAP + " where entry_number = 10");
            shop.load();
            assertThat(keysOf("dim_customer")).hasSize(10);
            shop.cli.run("verify", "--head", secondHead).expect(0);
        }

        void assertBothVerifiersFind(String fault) {
            assertThat(shop.faults()).anySatisfy(found -> assertThat(found)
                    .startsWith("dbo.customer: ")
                    .contains(MAP, fault, "Restore the warehouse"));
            assertThatThrownBy(() -> audit(shop)).isInstanceOf(Fault.class).hasMessageContaining(MAP);
        }

        private void assertNothingIsBuilt() {
            assertThat(shop.cli.run("load").expect(4).err()).contains(MAP, "Restore the table from a backup");
            assertThat(shop.cli.run("rebuild", "dim_customer").expect(4).err())
                    .contains(MAP, "Restore the table from a backup");
            assertThat(keysOf("dim_customer")).hasSize(7);
            assertThat(keysOf("dim_town")).hasSize(4);
            assertThat(TestEngine.column(shop.url, "select city from archive_dbo_customer"))
                    .as("the archive goes on")
                    .contains("Narvik");
        }

        private List<String> keysOf(String dimension) {
            return TestEngine.column(shop.url, "select surrogate_key from " + dimension + " order by 1");
        }
    }
}
