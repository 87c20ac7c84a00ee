package dev.hindsight.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetFilesTest {
    @TempDir
    Path folder;

    private static Column column(String name, String type) {
        return new Column(name, SqlType.parse(type));
    }

    private void write(Path file, List<Column> columns, Object[]... rows) {
        try (ParquetFiles parquet = ParquetFiles.open(folder);
                RowWriter writer = parquet.write(file, columns)) {
            Arrays.stream(rows).forEach(writer::write);
            writer.finish();
        }
    }

    private List<Object[]> read(Path file, List<Column> columns) {
        List<Object[]> all = new ArrayList<>();
        try (ParquetFiles parquet = ParquetFiles.open(folder);
                Rows rows = parquet.read(file, columns)) {
            for (Object[] row = rows.next(); row != null; row = rows.next()) {
                all.add(row);
            }
        }
        return all;
    }

    @Test
    void everyTypeComesBackAtItsExtremes() {
        List<Column> columns = Stream.concat(Stream.of("id bigint"), Arrays.stream(Samples.declarations()))
                .map(declaration ->
                        column(declaration.split(" ")[0], declaration.split(" ")[1]))
                .toList();
        Object[][] written = Samples.rows();
        write(folder.resolve("all.parquet"), columns, written);

        List<Object[]> read = read(folder.resolve("all.parquet"), columns);
        assertThat(read).hasSameSizeAs(written);
        for (int row = 0; row < written.length; row++) {
            for (int i = 0; i < columns.size(); i++) {
                assertThat(Samples.kept(written[row][i], read.get(row)[i]))
                        .as("%s in row %d", columns.get(i), row)
                        .isTrue();
            }
        }
    }

    @Test
    void anOlderFileIsReadInTodaysColumnsWhateverItsFolderIsCalled() throws IOException {
        Path file = Files.createDirectories(folder.resolve("id=9/it's [a]*")).resolve("f.parquet");
        Path lookAlike = Files.createDirectories(folder.resolve("id=9/it's a")).resolve("f.parquet");
        write(file, List.of(column("id", "int"), column("weight", "real")), new Object[] {1L, 0.1f});
        write(lookAlike, List.of(column("id", "int")), new Object[] {2L});

        assertThat(read(
                        file,
                        List.of(column("id", "bigint"), column("new", "varbinary(4)"), column("weight", "float"))))
                .containsExactly(new Object[] {1L, null, (double) 0.1f});
    }
}
