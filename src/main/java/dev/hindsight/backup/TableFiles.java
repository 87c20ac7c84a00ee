package dev.hindsight.backup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.backup.BackupFile.Range;
import dev.hindsight.warehouse.DirectParquet;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts the rows of one table into files. */
final class TableFiles implements AutoCloseable {
    private final ParquetFiles parquet;
    private final FolderUpdate folder;
    private final Path unfinished;
    private final TableDefinition table;
    private final List<BackupFile> files = new ArrayList<>();

    /** Where a row has its number, or -1 in a fixed table. */
    private final int numberAt;

    private @Nullable RowWriter writer;
    private long rows;
    private long bytes;
    private long first;
    private long last;

    TableFiles(ParquetFiles parquet, FolderUpdate folder, Path work, TableDefinition table) {
        this.parquet = parquet;
        this.folder = folder;
        this.table = table;
        unfinished = work.resolve("next.parquet");
        numberAt = table.role() == TableDefinition.Role.FIXED
                ? -1
                : Sql.names(table.columns()).indexOf(table.key().get(0));
    }

    /** Takes rows in order. */
    void add(@Nullable Object[] row) {
        long number = numberAt < 0 ? 0 : (Long) requireNonNull(row[numberAt]);
        if (bytes > ParquetFiles.MOST_BYTES) {
            cut();
        }
        if (writer == null) {
            writer = parquet.write(unfinished, table.columns());
            first = number;
        }
        last = number;
        rows++;
        bytes += RowWriter.sizeOf(row);
        writer.write(row);
    }

    /** In the file that is being written. */
    long rows() {
        return rows;
    }

    /** Ends that file, if there is one. */
    void cut() {
        if (writer == null) {
            return;
        }
        writer.finish();
        close();
        moveIn(rows, numberAt < 0 ? null : new Range(first, last));
        rows = 0;
        bytes = 0;
    }

    /** Has the engine write a whole file. */
    void copy(DirectParquet engine, DirectParquet.Extent extent) {
        cut();
        engine.write(table, extent, unfinished);
        moveIn(extent.rows(), new Range(extent.first(), extent.last()));
    }

    private void moveIn(long count, @Nullable Range range) {
        try {
            files.add(folder.add(unfinished, table.name(), count, range));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<BackupFile> finish() {
        cut();
        return files;
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
    }
}
