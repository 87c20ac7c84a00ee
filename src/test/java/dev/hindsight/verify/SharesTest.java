package dev.hindsight.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharesTest {
    private static final List<Integer> ITEMS = List.of(1, 2, 3, 4, 5, 6, 7);

    @TempDir
    Path folder;

    private Warehouse readerWithThreeThreads() {
        String url = TestEngine.DUCKDB.urlFromTemplate(folder);
        return Warehouses.openForReading(
                new WarehouseSettings(url, null, null, folder, null, Map.of("threads", "3")), Fixtures.SILENT);
    }

    @Test
    void eachItemGoesToOneOfAReadersSessions() {
        Map<Warehouse, List<Integer>> shares = new ConcurrentHashMap<>();
        try (Warehouse reader = readerWithThreeThreads()) {
            Shares.run(reader, ITEMS, 9, (session, share) -> {
                assertThat(session.read(FixedTables.FORMAT)).isNotEmpty();
                shares.put(session, share);
            });
            assertThat(reader.read(FixedTables.FORMAT)).isNotEmpty();
        }
        assertThat(shares.values()).containsExactlyInAnyOrder(List.of(1, 2), List.of(3, 4), List.of(5, 6, 7));
    }

    @Test
    void aShareThatFailsIsTheCallersFailure() {
        Failure failure = Failure.tryAgain("The disk cannot be read.", null);
        try (Warehouse reader = readerWithThreeThreads()) {
            assertThatThrownBy(() -> Shares.run(reader, ITEMS, 9, (session, share) -> {
                        if (share.contains(3)) {
                            throw failure;
                        }
                    }))
                    .isSameAs(failure);
        }
    }
}
