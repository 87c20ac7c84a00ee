package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.DimensionRows;
import dev.hindsight.fact.Star;
import dev.hindsight.operate.Status.Progress;
import dev.hindsight.operate.StatusWords;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record's versions in one dimension, and what they leave out. */
record VersionsView(Grid grid, List<String> remarks) {
    private static final int MOST = 200;

    /** Shown first, so that a wide dimension does not push them out of sight. */
    private static final List<String> LEADING = List.of("surrogate_key", "valid_from", "valid_to", "opened_by");

    /** Its column follows them. */
    private static final String OPENED_IN = "opened by a change in";

    /** The dimension's business key need not be the table's, so a record may have had several. */
    static VersionsView of(Visit visit, Dimension dimension, List<List<@Nullable String>> keys, boolean erased) {
        Archive archive = visit.archive();
        DimensionRows reader = new DimensionRows(archive.warehouse(), dimension);
        List<String> stored = reader.columnNames();
        List<String> shown = Stream.concat(LEADING.stream().map(dimension::housekeeping), stored.stream())
                .distinct()
                .toList();
        Deque<List<Cell>> latest = new ArrayDeque<>();
        // Several spellings may be one key.
        Set<@Nullable Object> found = new HashSet<>();
        for (List<@Nullable String> key : keys) {
            List<@Nullable Object> values = typed(key, dimension);
            if (values == null) {
                continue;
            }
            reader.forKey(values, (row, tables) -> {
                if (!found.add(row[0])) {
                    return;
                }
                if (found.size() > MOST) {
                    latest.removeFirst();
                }
                List<Cell> cells = new ArrayList<>();
                for (String name : shown) {
                    Object value = row[stored.indexOf(name)];
                    cells.add(Cell.of(value instanceof Instant time ? visit.time(time) : value, visit));
                }
                cells.add(
                        LEADING.size(),
                        opener(
                                visit,
                                tables,
                                row[stored.indexOf(dimension.housekeeping("valid_from"))],
                                row[stored.indexOf(dimension.housekeeping("opened_by"))],
                                row[stored.indexOf(dimension.housekeeping("opened_lsn"))]));
                latest.add(cells);
            });
        }
        List<String> remarks = new ArrayList<>();
        if (found.size() > MOST) {
            remarks.add("These are the last " + MOST + " of " + Text.count(found.size(), "version")
                    + ". hindsight export prints them all.");
        }
        StatusWords.behind(Progress.of(dimension, archive, new Star(archive))).ifPresent(remarks::add);
        dimension.tables(archive).stream()
                .skip(1)
                .filter(joined -> !joined.gaps().isEmpty() || joined.openGap() != null)
                .forEach(joined -> remarks.add(Text.neutralised(joined.name().toString())
                        + ", which this dimension joins, has a gap, so versions may be missing."));
        if (erased
                || dimension.tables(archive).stream().skip(1).anyMatch(joined -> !joined.erasures()
                        .isEmpty())) {
            remarks.add("Erased values are NULL here.");
        }
        if (dimension.tables(archive).stream()
                .anyMatch(table ->
                        table.columnNames().size() > table.shape(1).columns().size())) {
            remarks.add("A column is NULL here in the versions from before it was captured.");
        }
        List<String> columns = new ArrayList<>(shown);
        columns.add(LEADING.size(), OPENED_IN);
        return new VersionsView(new Grid(dimension.name(), columns, List.copyOf(latest)), remarks);
    }

    /** The tables, as a link to the transaction. A repair is no transaction, and nothing opened an initial version. */
    private static Cell opener(
            Visit visit, List<Integer> tables, @Nullable Object from, @Nullable Object event, @Nullable Object lsn) {
        if (!(lsn instanceof byte[] bytes)) {
            return Cell.of(null, visit);
        }
        Cell names = Cell.saying(tables.stream()
                .flatMap(id -> visit.archive().find(id).stream())
                .map(table -> table.name().toString())
                .collect(Collectors.joining(", ")));
        return "repair".equals(event)
                ? names
                : names.linkedTo(visit.transaction(Lsn.of(bytes), from instanceof Instant time ? time : null));
    }

    /** Null for a key that the dimension's columns cannot hold, as when it has yet to catch up with a wider type. */
    private static @Nullable List<@Nullable Object> typed(List<@Nullable String> key, Dimension dimension) {
        List<@Nullable Object> values = new ArrayList<>();
        try {
            for (int i = 0; i < key.size(); i++) {
                String text = key.get(i);
                values.add(
                        text == null
                                ? null
                                : ValueText.parse(
                                        text, dimension.keyColumns().get(i).type()));
            }
            return values;
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
