package dev.hindsight.query;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One use of a table in a query.
 *
 * @param index 0 for the source, and from 1 for the joins
 * @param key tells its records apart
 * @param columns those that the query reads
 */
record Input(int index, ArchivedTable table, Key key, List<HistoryColumn> columns) {
    int placeOf(Read read) {
        return IntStream.range(0, columns.size())
                .filter(place -> read.isOf(columns.get(place)))
                .findFirst()
                .orElseThrow();
    }

    /** Its part in a number that names several inputs. */
    long bit() {
        return 1L << index;
    }
}
