package dev.hindsight.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasureWriter;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Someone with SQL rights changes the warehouse, and verify names what was changed. */
class TamperingTest {
    @Nested
    class OnDuckDb extends Cases {
        OnDuckDb() {
            super(TestEngine.DUCKDB);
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
        private Customers shop;
        private Runnable restore;
        private String head;

        Cases(TestEngine engine) {
            this.engine = engine;
        }

        /** Rows 1 to 7 are changes, 8 to 10 are repairs, and those of id 2 have been erased. */
        @BeforeAll
        void load(@TempDir Path folder) {
            shop = new Customers(folder, engine, "id int primary key, city nvarchar(20), seen datetime2(7)");
            shop.insert(1, "Oslo", "2026-01-01T00:00:00.1234567");
            shop.insert(2, "Lima", null);
            shop.insert(3, "Pune", null);
            shop.update(1, "city", "Bergen");
            shop.update(2, "city", "Quito");
            shop.load();
            shop.server.addColumn(Customers.TABLE, "tier int");
            shop.server.enable(Customers.TABLE, "second");
            shop.server.heartbeat();
            shop.load();
            shop.server.disable("dbo_customer");
            shop.update(3, "tier", 4);
            shop.insert(4, "Rome", null, 1);
            shop.server.cleanup(shop.server.heartbeat());
            head = shop.load("--repair");
            shop.erase(2, "city").expect(0);
            restore = shop.backUp(Stream.concat(
                            Stream.of("archive_dbo_customer", "dim_customer"),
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
        void anUntouchedWarehousePasses() {
            assertThat(shop.cli.run("verify", "--head", head).expect(0).out())
                    .contains(
                            "10 rows, 1 DDL statement, 1 gap and 1 erasure match their seals",
                            "Gap 1 is on record",
                            "No fault found")
                    .containsPattern("erasure 1 at \\S+ rewrote 3 rows of id = 2 without city. Reason: request 17");
        }

        @ParameterizedTest
        @CsvSource(
                delimiter = '|',
                quoteCharacter = '"',
                textBlock =
                        """
                update archive_dbo_customer set city = 'oslo' where _row = 1                      | rows 1 to 7: altered or reordered
                update archive_dbo_customer set _commit_time = '2020-01-01' where _row = 9        | rows 8 to 10: altered or reordered
                update archive_dbo_customer set seen__100ns = 6 where _row = 1                    | rows 1 to 7: altered
                update archive_dbo_customer set seen__100ns = 6 where _row = 3                    | row 3: altered
                update archive_dbo_customer set tier = 9 where _row = 3                           | row 3: altered: it has a value in a column that it was sealed without
                update archive_dbo_customer set _shape = 77 where _row = 3                        | row 3: altered into something
                delete from archive_dbo_customer where _row in (4, 5)                             | rows 4 to 5: sealed, and now missing
                delete from archive_dbo_customer where _row = 10                                  | row 10: sealed, and now missing
                insert into archive_dbo_customer (_row, id) values (11, 9)                        | row 11: no seal covers 1 row
                update archive_dbo_customer set _row = _row + 50 where _row in (1, 3); update archive_dbo_customer set _row = 54 - _row where _row > 50 | rows 1 to 7: altered or reordered
                update hindsight_ddl set command = 'nothing happened'                             | DDL statement 1 was altered
                delete from hindsight_gaps                                                        | Gap 1 is missing
                insert into hindsight_ddl select table_id, 2, lsn, commit_time, 'x' from hindsight_ddl | DDL statement 2 in hindsight_ddl has no seal
                update hindsight_shapes set instance_name = 'other' where shape_id = 1            | Shape 1 was altered
                update hindsight_shapes set columns = concat(columns, ' ') where shape_id = 1     | Shape 1 was altered
                update hindsight_erasures set reason = null                                       | Erasure 1 was altered
                update hindsight_columns set source_name = 'town' where source_name = 'city'      | name, key or columns were altered
                delete from hindsight_columns where column_number = 2                             | name, key or columns were altered
                update hindsight_seals set digest = chain where kind = 'rows' and first_item = 1  | of rows 1 to 7, does not follow
                delete from hindsight_seals where seal_number = 2                                 | Seal 3 follows seal 1
                update hindsight_positions set last_row = 7                                       | The seals end at row 10
                update hindsight_erasures set reason = 'another'                                  | Erasure 1 was altered
                update archive_dbo_customer set city = 'Lima' where _row = 2                      | row 2: altered since erasure 1
                delete from hindsight_erased_rows where archive_row = 2                           | The rows of erasure 1 were altered
                insert into hindsight_erased_rows select 1, 2, 1, original_digest, new_digest from hindsight_erased_rows where archive_row = 2 | no sealed erasure accounts for
                """)
        void aChangedArchiveIsNamed(String tampering, String fault) {
            shop.sql(tampering.split(";"));
            assertThat(shop.faults())
                    .anySatisfy(found ->
                            assertThat(found).startsWith("dbo.customer: ").contains(fault, "Restore the warehouse"));
        }

        @ParameterizedTest
        @CsvSource(
                delimiter = '|',
                quoteCharacter = '"',
                textBlock =
                        """
                update dim_customer set city = 'Oslo ', is_current = true where surrogate_key = 1 | 1 version altered, in city, is_current (surrogate_key 1)
                delete from dim_customer where id = 1                                             | 2 versions missing (surrogate_key 1 to 5)
                insert into dim_customer (surrogate_key, id) values (99, 9)                       | 1 version that the archive does not give (surrogate_key 99)
                """)
        void aDamagedDimensionIsNamedAndARebuildFixesIt(String tampering, String fault) {
            shop.sql(tampering);
            assertThat(shop.faults())
                    .singleElement()
                    .asString()
                    .contains("dim_customer has " + fault, "Run rebuild dim_customer");
            shop.cli.run("rebuild", "dim_customer").expect(0);
            shop.cli.run("verify").expect(0);
        }

        @Test
        void aLostTableOrColumnIsAFault() {
            shop.sql("alter table archive_dbo_customer rename column city to town");
            List<String> faults = shop.faults();
            shop.sql("alter table archive_dbo_customer rename column town to city");
            assertThat(faults).singleElement().asString().contains("archive_dbo_customer no longer has the columns");
            shop.sql("delete from hindsight_tables");
            assertThat(shop.faults()).anyMatch(fault -> fault.contains("missing from hindsight_tables"));
        }

        /** The forger uses Hindsight's own code, so every digest and seal is in order. */
        @Test
        void anErasureThatRewritesAnotherKeyIsForged() {
            forgeRowThree(new Object[] {3L, null, null}, List.of());
        }

        /** Row 3 is customer 3's insert, and its third column is NULL. */
        @Test
        void aNoteOnAColumnThatWasNotErasedExcusesNoRowOfAnotherKey() {
            forgeRowThree(new Object[] {3L, "Forged", null}, List.of(3));
        }

        private void forgeRowThree(Object[] values, List<Integer> erasedChanges) {
            try (Warehouse warehouse =
                    Warehouses.openForWriting(WarehouseSettings.of(shop.url, Path.of("")), new Notes())) {
                Archive archive = Archive.open(warehouse);
                ArchivedTable table = archive.tables().get(0);
                try (ErasureWriter writer = archive.beginErasure(table)) {
                    table.layout()
                            .forEach(
                                    warehouse,
                                    row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(3L)),
                                    row -> writer.replace(0, row, values, erasedChanges));
                    writer.commitAsOne(List.of(new KeyText(List.of("id"), List.of("2"))), List.of("city"), "cover");
                }
            }
            assertThat(shop.faults()).anyMatch(fault -> fault.contains("row 3: erasure 2 claims it"));
        }
    }

    private static final class Notes implements Reporter {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {}
    }
}
