package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.DimensionRows;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record's versions in one dimension, and what they leave out. */
record VersionsView(Grid grid, List<String> remarks) {
    private static final int MOST = 200;

    /** Shown first, so that a wide dimension does not push them out of sight. */
    private static final List<String> LEADING = List.of("surrogate_key", "valid_from", "valid_to", "opened_by");

    /** The dimension's business key need not be the table's, so a record may have had several. */
    static VersionsView of(
            Warehouse warehouse,
            ArchivedTable table,
            Dimension dimension,
            List<List<@Nullable String>> keys,
            boolean erased) {
        DimensionRows reader = new DimensionRows(warehouse, dimension);
        List<String> stored = reader.columnNames();
        List<String> shown = Stream.concat(LEADING.stream().map(dimension::housekeeping), stored.stream())
                .distinct()
                .toList();
        Deque<List<Cell>> latest = new ArrayDeque<>();
        long[] found = {0};
        for (List<@Nullable String> key : keys) {
            List<@Nullable Object> values = typed(key, dimension);
            if (values == null) {
                continue;
            }
            reader.forKey(values, row -> {
                if (found[0]++ >= MOST) {
                    latest.removeFirst();
                }
                latest.add(shown.stream()
                        .map(name -> row[stored.indexOf(name)])
                        .map(value -> Cell.of(value instanceof Instant time ? Words.time(time) : value))
                        .toList());
            });
        }
        List<String> remarks = new ArrayList<>();
        if (found[0] > MOST) {
            remarks.add("These are the last " + MOST + " of " + Text.count(found[0], "version")
                    + ". hindsight export prints them all.");
        }
        long behind = table.position().lastRow() - dimension.lastRow();
        if (behind > 0) {
            remarks.add("This dimension is " + Text.count(behind, "row") + " behind the archive.");
        }
        if (erased) {
            remarks.add("Erased values are NULL here.");
        }
        return new VersionsView(new Grid(dimension.name(), shown, List.copyOf(latest)), remarks);
    }

    /** Null for a key that the dimension's columns cannot hold, as when it has yet to catch up with a wider type. */
    private static @Nullable List<@Nullable Object> typed(List<@Nullable String> key, Dimension dimension) {
        List<@Nullable Object> values = new ArrayList<>();
        try {
            for (int i = 0; i < key.size(); i++) {
                String text = key.get(i);
                // The key's columns follow the surrogate key.
                values.add(
                        text == null
                                ? null
                                : ValueText.parse(
                                        text, dimension.columns().get(i + 1).type()));
            }
            return values;
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
