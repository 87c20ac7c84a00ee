package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Row;
import dev.hindsight.output.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table of values. Its header and its first column stay in sight. */
record Grid(String caption, List<String> columns, List<List<Cell>> rows) {
    Grid {
        columns = columns.stream().map(Text::neutralised).toList();
    }

    /**
     * A table's rows, each after its key, which leads to the record.
     *
     * @param between the names of the cells that {@code more} gives an item, which follow the key
     */
    static <T> Grid ofRecords(
            Answer<T> answer,
            List<T> items,
            Function<T, Row> rowOf,
            List<String> between,
            Function<T, List<Cell>> more,
            Visit visit) {
        ArchivedTable table = answer.table().orElseThrow();
        List<String> all = answer.columns();
        List<Integer> key = Row.places(table.registration().key(), all);
        List<Integer> others = IntStream.range(0, all.size())
                .filter(i -> !key.contains(i))
                .boxed()
                .toList();
        List<String> columns =
                new ArrayList<>(List.of(key.stream().map(all::get).collect(Collectors.joining(", "))));
        columns.addAll(between);
        others.forEach(i -> columns.add(all.get(i)));
        List<List<Cell>> rows = new ArrayList<>();
        for (T item : items) {
            Row row = rowOf.apply(item);
            Collection<@Nullable Object> values =
                    row.only(table.registration().key()).values();
            Cell first = key.size() == 1 ? Cell.of(row.shown(key.get(0)), visit) : Cell.saying(Text.readable(values));
            List<Cell> cells = new ArrayList<>(List.of(first.linkedTo(Address.record(table.name(), values))));
            cells.addAll(more.apply(item));
            others.forEach(i -> cells.add(Cell.of(row.shown(i), visit)));
            rows.add(cells);
        }
        return new Grid(Words.name(table), columns, rows);
    }

    boolean filled() {
        return !rows.isEmpty();
    }
}
