package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code warehouse.schema}: several warehouses in one database. */
abstract class SchemaContract {
    private static final TableDefinition ARCHIVE = Fixtures.table("shared_archive", Role.ARCHIVE, "n int");
    private static final TableDefinition DIMENSION = Fixtures.table("shared_dimension", Role.DIMENSION, "n int");
    private static final TableDefinition VIEW = Fixtures.table("shared_view", Role.DIMENSION, "n int");

    private final WarehouseContract engine;
    private final Bench bench;

    SchemaContract(WarehouseContract engine, Bench bench) {
        this.engine = engine;
        this.bench = bench;
    }

    @Test
    void warehousesWithTheSameTablesKeepApart() {
        load(bench.writer(), 1);
        bench.close();
        try (Bench beside = bench.inSchema("ORDER")) {
            assertThatThrownBy(() -> beside.open(false).close())
                    .isInstanceOf(NothingLoaded.class)
                    .hasMessageContaining("ORDER");
            assertThat(beside.writer().exists(ARCHIVE.name())).isFalse();
            load(beside.writer(), 2);
            commit(beside.writer(), () -> beside.writer().put(FixedTables.FORMAT, List.<Object[]>of(row(0L))));
            beside.writer().purge(ARCHIVE);
            assertThat(beside.writer()
                            .columnsOf("order.shared_archive")
                            .orElseThrow()
                            .name())
                    .isEqualTo(ARCHIVE.name());
            beside.close();

            try (Warehouse reader = beside.open(false)) {
                assertHolds(reader, 2);
                assertThat(reader.read(FixedTables.FORMAT)).contains(row(0L));
            }
        }
        assertHolds(bench.writer(), 1);
        assertThat(bench.writer().read(FixedTables.FORMAT)).hasSize(Formats.KNOWN.latest());
    }

    @Test
    void writersOfTwoSchemasWorkSideBySideUnlessTheyShareAFile() {
        bench.writer();
        try (Bench beside = bench.inSchema("beside")) {
            if (Warehouses.engine(bench.settings()).writerTimeout().isPresent()) {
                assertThatThrownBy(beside::writer).isInstanceOf(WarehouseBusy.class);
                bench.close();
            }
            fill(beside.writer(), ARCHIVE, row(1L, 3L));

            assertThatThrownBy(() -> beside.open(true).close()).isInstanceOf(WarehouseBusy.class);
            assertThat(rows(beside.writer(), ARCHIVE)).containsExactly(row(1L, 3L));
        }
    }

    @Test
    void anOddNameWorksOrIsRefusedByName() {
        String name = "It's \"Größe\" $1 {0} ?; -- x";
        bench.close();
        try (Bench odd = bench.inSchema(name)) {
            if (engine.takesAnySchemaName()) {
                load(odd.writer(), 4);
                odd.close();
                assertHolds(odd.writer(), 4);
            } else {
                assertRefused(odd, name);
            }
        }
        if (engine.takesAnySchemaName()) {
            assertRefused(bench.inSchema("information_schema"), "information_schema");
        }
    }

    private static void load(Warehouse warehouse, long n) {
        fill(warehouse, ARCHIVE, row(1L, n));
        replace(
                warehouse,
                DIMENSION,
                () -> warehouse.view(VIEW.name(), select(alias(warehouse, DIMENSION), DIMENSION)),
                row(1L, 0L));
        fill(warehouse, DIMENSION, row(1L, n));
    }

    private static void assertHolds(Warehouse warehouse, long n) {
        for (TableDefinition table : List.of(ARCHIVE, DIMENSION, VIEW)) {
            assertThat(rows(warehouse, table)).as(table.name()).containsExactly(row(1L, n));
        }
    }

    private static void assertRefused(Bench refused, String name) {
        assertThatThrownBy(() -> refused.open(true).close())
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContainingAll("warehouse.schema", name);
    }
}
