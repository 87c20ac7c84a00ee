package dev.hindsight.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.backup.BackupFile.Range;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangeWriterTest {
    private static final TableDefinition NOTES =
            Fixtures.table("archive_notes", TableDefinition.Role.ARCHIVE, "note nvarchar(max)");

    @TempDir
    Path root;

    /** The first row lies last in the table, as after an erasure, and the second is lost. */
    @ParameterizedTest
    @CsvSource({
        "that fit one file,         20000,    10,  true, 1",
        "that need two,             20000,  1000,  true, 2",
        "too long for the engine,    1000, 20000,  true, 1",
        "with the engine kept in,   20000,  1000, false, 1"
    })
    void rowsComeOutWholeAndInOrder(String what, long rows, int length, boolean externalAccess, int expectedFiles)
            throws IOException {
        String url = TestEngine.DUCKDB.urlFromTemplate(root);
        TestEngine.execute(
                url,
                "create table archive_notes as select range as id, repeat('x', %d) || range as note from range(3, %d)"
                        .formatted(length, rows + 1),
                "insert into archive_notes values (1, repeat('x', %d) || 1)".formatted(length));
        WarehouseSettings settings = new WarehouseSettings(
                url, null, null, root, "100MB", Map.of("enable_external_access", String.valueOf(externalAccess)));
        BackupFolder folder = new BackupFolder(root.resolve("backup"));
        try (Warehouse warehouse = Warehouses.openForReading(settings, Fixtures.SILENT);
                FolderUpdate update = FolderUpdate.begin(folder);
                ParquetFiles parquet = ParquetFiles.open(root);
                TableFiles out = new TableFiles(parquet, update, update.startWork(), NOTES)) {
            RangeWriter writer = new RangeWriter(warehouse, new NumberedTable(NOTES, rows), out, Fixtures.SILENT);
            writer.write(new Range(1, rows));
            writer.write(new Range(rows + 1, rows + 9));
            List<BackupFile> files = out.finish();

            assertThat(files).hasSize(expectedFiles);
            List<Long> numbers = new ArrayList<>();
            for (BackupFile file : files) {
                int before = numbers.size();
                try (Rows read = parquet.read(folder.pathOf(file), NOTES.columns())) {
                    for (Object[] row = read.next(); row != null; row = read.next()) {
                        assertThat(row[1]).isEqualTo("x".repeat(length) + row[0]);
                        numbers.add((Long) row[0]);
                    }
                }
                assertThat(file.rows()).isEqualTo(numbers.size() - before);
                assertThat(file.numbers()).isEqualTo(new Range(numbers.get(before), numbers.get(numbers.size() - 1)));
            }
            assertThat(numbers)
                    .isEqualTo(LongStream.rangeClosed(1, rows)
                            .filter(n -> n != 2)
                            .boxed()
                            .toList());
        }
    }
}
