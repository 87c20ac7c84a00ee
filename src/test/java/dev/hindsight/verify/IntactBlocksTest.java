package dev.hindsight.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.backup.MoveContract;
import dev.hindsight.backup.Site;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A block that this pass wrongly left out would only be read twice, which no other test would notice. */
class IntactBlocksTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aBlockOfEveryTypeIsIntactInAnyOrderUnlessItsRowsDiffer(TestEngine engine) throws IOException {
        Site site = Site.in(folder, engine::urlFromTemplate);
        MoveContract.archiveSamples(site);
        try (Warehouse warehouse =
                Warehouses.openForWriting(WarehouseSettings.of(site.url(), folder), Fixtures.SILENT)) {
            ArchivedTable table = Archive.open(warehouse).allTables().get(0);
            List<Seal> seals = Seal.TABLE.read(warehouse).stream()
                    .filter(seal -> seal.kind() == Seal.Kind.ROWS)
                    .toList();
            assertThat(IntactBlocks.among(seals, warehouse, table, Fixtures.SILENT))
                    .containsExactly(seals.get(0).number());

            TableDefinition stored = table.layout().definition();
            List<Object[]> rows =
                    new ArrayList<>(Fixtures.rows(warehouse, table.rows(warehouse.dialect(), 0, 1000), stored.types()));
            Collections.shuffle(rows, new Random(1));
            assertThat(intact(table, seals, rows)).isTrue();

            List<Object[]> missing = rows.subList(1, rows.size());
            assertThat(intact(table, seals, missing)).isFalse();
            assertThat(intact(table, seals, with(missing, rows.get(1)))).isFalse();
            assertThat(intact(table, seals, with(rows, rows.get(1)))).isFalse();

            // It joins to the same time, and yet a zero is never stored.
            int digit = Sql.names(stored.columns())
                    .indexOf(Sql.names(stored.columns()).stream()
                            .filter(name -> name.endsWith("__100ns"))
                            .findFirst()
                            .orElseThrow());
            rows.stream().filter(row -> row[digit] == null).findFirst().orElseThrow()[digit] = 0L;
            assertThat(intact(table, seals, rows)).isFalse();
        }
    }

    private static List<Object[]> with(List<Object[]> rows, Object[] another) {
        List<Object[]> all = new ArrayList<>(rows);
        all.add(another);
        return all;
    }

    private static boolean intact(ArchivedTable table, List<Seal> seals, List<Object[]> rows) {
        Iterator<Object[]> left = rows.iterator();
        Cursor cursor = Cursor.over(new Rows() {
            @Override
            public Object[] next() {
                return left.hasNext() ? left.next() : null;
            }

            @Override
            public void close() {}
        });
        return !new IntactBlocks(table, seals).find(cursor, read -> {}).isEmpty();
    }
}
