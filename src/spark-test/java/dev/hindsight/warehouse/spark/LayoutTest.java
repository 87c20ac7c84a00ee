package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.apache.iceberg.FileScanTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayoutTest {
    @TempDir
    Path lake;

    @Test
    void manySmallLoadsLeaveFewFiles() {
        TableDefinition table = Fixtures.table("numbers", TableDefinition.Role.ARCHIVE, "n bigint");
        Object[][] rows = LongStream.range(0, Compaction.SMALL_FILES + 2)
                .mapToObj(n -> row(n, n))
                .toArray(Object[][]::new);
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            for (Object[] row : rows) {
                fill(warehouse, table, row);
            }
            assertThat(Fixtures.rows(warehouse, table)).containsExactly(rows);
        }
        assertThat(Lakes.table(lake, table.name()).newScan().planFiles()).hasSize(3);
    }

    @Test
    void replacedVersionsDoNotPileUp() {
        TableDefinition table = Fixtures.table("dim", TableDefinition.Role.DIMENSION, "code bigint", "load bigint");
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            fill(warehouse, table, rows(30_000, 1));
            fill(warehouse, table, rows(20_000, 2));
        }
        assertThat(Lakes.column(lake, table.name(), "load"))
                .hasSize(30_000)
                .filteredOn(Long.valueOf(2)::equals)
                .hasSize(20_000);
        long stored = 0;
        for (FileScanTask task : Lakes.table(lake, table.name()).newScan().planFiles()) {
            stored += task.file().recordCount();
        }
        assertThat(stored).isEqualTo(30_000);
    }

    private static Object[][] rows(int count, long load) {
        return LongStream.range(0, count).mapToObj(n -> row(n, n % 100, load)).toArray(Object[][]::new);
    }
}
