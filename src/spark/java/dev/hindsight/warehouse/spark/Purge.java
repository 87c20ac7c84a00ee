package dev.hindsight.warehouse.spark;

import dev.hindsight.report.Failure;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The steps that remove from storage every file which holds a row that is no longer in its table. */
final class Purge {
    private final BufferedTable buffered;
    private final Set<String> files = new HashSet<>();

    /**
     * Lists the table's files, among them those of loads that never committed. A writer that could still commit one of
     * them is fenced off by the transaction that follows.
     */
    Purge(BufferedTable buffered) {
        this.buffered = buffered;
        String folder = buffered.table().location() + "/data/";
        if (buffered.io() instanceof SupportsPrefixOperations storage
                && buffered.table().currentSnapshot() != null) {
            try {
                storage.listPrefix(folder).forEach(file -> files.add(file.location()));
            } catch (UncheckedIOException e) {
                if (!(e.getCause() instanceof FileNotFoundException)) {
                    throw e;
                }
            }
        }
    }

    /** For a table that is empty, and about to be dropped. */
    void deleteAllFiles() {
        files.forEach(buffered.io()::deleteFile);
    }

    void deleteOldFiles() {
        buffered.expireAll();
        Table table = buffered.table();
        if (table.refs().size() > 1) {
            throw Failure.badInput("The table " + buffered.name() + " has branches or tags ("
                    + String.join(", ", new TreeSet<>(table.refs().keySet()))
                    + "), which keep old rows. Drop all but main, and run this again.");
        }
        // By name, since a listing may spell a folder differently.
        Set<String> needed = new HashSet<>();
        try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            for (FileScanTask task : tasks) {
                needed.add(fileName(task.file().location()));
                task.deletes().forEach(deletes -> needed.add(fileName(deletes.location())));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        files.stream()
                .filter(file -> !needed.contains(fileName(file)) && !file.endsWith("-deletes.parquet"))
                .forEach(table.io()::deleteFile);
    }

    private static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
