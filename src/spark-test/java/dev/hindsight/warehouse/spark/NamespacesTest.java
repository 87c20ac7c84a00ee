package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.spark.FaultyCatalog.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that name a schema, on a Hadoop catalog, where names are folders. */
class NamespacesTest {
    private static final TableDefinition ITEMS =
            Fixtures.table("Sales Mart.Stock Item", Role.ARCHIVE, "Unit Price int");

    @TempDir
    Path lake;

    @Test
    void aSchemaIsAFolderBesideTheWarehousesOwnUnderAnySpelling() {
        TableDefinition table = Fixtures.table("It's 50% #1.[a] `b` \"c\" {d}*? %20ö", Role.DIMENSION, "No. 1 int");
        String view = table.name() + "_current";
        try (Warehouse writer = Lakes.open(Lakes.url(lake) + ";namespace=shop.history", lake, true)) {
            fill(writer, table, row(1L, 1L), row(2L, 2L));
            fill(writer, table, row(1L, 3L));
            commit(writer, () -> writer.view(view, select(alias(writer, table), table)));
            writer.purge(table);
            assertThat(rows(writer, Alias.of(writer.dialect().table(view), "v"), table))
                    .containsExactly(row(1L, 3L), row(2L, 2L));
        }
        assertThat(lake.resolve("shop").resolve(table.name().replace('.', '/'))).isDirectory();
    }

    /** The table's own commit, which decides the transaction, lies between these two moments. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aCrashLeavesAllOrNothing(int moment) {
        try (Warehouse writer = Lakes.open(lake, true)) {
            load(writer, 1);
        }
        Fault fault = new Fault();
        try (Warehouse dying = Lakes.open(fault.url(lake), lake, true)) {
            fault.dieAt(moment);
            assertThatThrownBy(() -> load(dying, 2)).isInstanceOf(Failure.class);
        }
        int committed = moment < 3 ? 1 : 2;
        for (boolean writable : List.of(false, true)) {
            try (Warehouse next = Lakes.open(lake, writable)) {
                assertThat(next.read(FixedTables.EXPORTS)).hasSize(committed);
                assertThat(next.removalMark(ITEMS.name(), committed)).isEmpty();
            }
        }
    }

    @Test
    void whatCannotBeAFolderOrAColumnIsRefused() throws IOException {
        Files.createFile(lake.resolve("Taken"));
        try (Warehouse writer = Lakes.open(lake, true)) {
            assertRefused(writer, Fixtures.table("In/Out", Role.ARCHIVE), "no table can be named");
            assertRefused(writer, Fixtures.table("a:b.Item", Role.ARCHIVE), "no schema can be named");
            assertRefused(writer, Fixtures.table("a`b.Item", Role.ARCHIVE), "back-tick");
            assertRefused(writer, Fixtures.table("Mart.Item", Role.ARCHIVE, "_File int"), "no column can be named");
            assertRefused(writer, Fixtures.table("Taken.Item", Role.ARCHIVE), "The namespace Taken is missing");
        }
        assertThat(lake.resolve("Mart")).doesNotExist();
    }

    private static void assertRefused(Warehouse writer, TableDefinition table, String words) {
        assertThatThrownBy(() -> fill(writer, table))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(words);
    }

    private static void load(Warehouse warehouse, long number) {
        commit(warehouse, () -> {
            warehouse.define(ITEMS);
            Fixtures.write(warehouse, ITEMS, row(number, number));
            warehouse.put(FixedTables.EXPORTS, List.<Object[]>of(row(number, "export", null, null)));
        });
    }
}
