package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * Writes and reads Parquet files with the embedded engine, whatever the warehouse's is. The files have DuckDB's types, and so text
 * under {@link StoredText} and times to the microsecond. The same rows give the same bytes.
 */
public interface ParquetFiles extends AutoCloseable {
    /** The rows of a full row group, in a file as in DuckDB's own tables. Each is work for one thread. */
    long GROUP_ROWS = 122_880;

    /** Rows that take about this much memory are enough for one file. */
    long MOST_BYTES = 256 << 20;

    /** @param scratchParent where a folder is made, and removed again, if rows on their way to a file outgrow the memory */
    static ParquetFiles open(Path scratchParent) {
        return Warehouses.findEngine(WarehouseSettings.DEFAULT_URL)
                .flatMap(embedded -> embedded.parquetFiles(scratchParent))
                .orElseThrow();
    }

    /** {@link RowWriter#finish} makes the file. One is written at a time. */
    default RowWriter write(Path file, List<Column> columns) {
        return write(file, columns, Set.of());
    }

    /** @param lists the columns of text whose values are lists of it. No item is empty or has a NUL */
    RowWriter write(Path file, List<Column> columns, Set<String> lists);

    /** Gives NULL for a column that the file lacks, and widens one that it has in a narrower type. */
    Rows read(Path file, List<Column> columns);

    @Override
    void close();
}
