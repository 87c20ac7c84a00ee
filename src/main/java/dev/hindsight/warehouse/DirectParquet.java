package dev.hindsight.warehouse;

import java.nio.file.Path;
import java.util.Optional;

/**
 * Moves rows between a warehouse's table and the files of {@link ParquetFiles} inside the engine, so that none passes through
 * Java. The table's key is one column of numbers.
 */
public interface DirectParquet {
    /**
     * What a table has in a range of its key.
     *
     * @param files how many files those rows need, if each is to fit in memory on its way
     * @param sorted whether they are known to lie in the order of the key
     */
    record Extent(long rows, long first, long last, long files, boolean sorted) {}

    /** Both ends are included. Empty if no row is between them. */
    Optional<Extent> measure(TableDefinition table, long first, long last);

    /** Writes those rows to one file, in the order of the key. */
    void write(TableDefinition table, Extent rows, Path file);

    /** As {@link Warehouse#append} of what {@link ParquetFiles#read} gives. */
    void append(TableDefinition table, Path file);
}
