package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchivedTable;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How many changes there are of each kind, of each column and by each person. */
public final class Totals {
    private final Map<Event.Kind, Long> kinds = new EnumMap<>(Event.Kind.class);
    private final Map<String, Long> columns = new LinkedHashMap<>();
    private final Map<String, Long> people = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Long> tables = new LinkedHashMap<>();
    private long unknown;

    /** What changes are counted by. */
    public enum By {
        TABLE,
        KIND,
        /** Only updates count, since any other change is of every column. */
        COLUMN,
        PERSON
    }

    /** @param name null for the changes whose editor is unknown */
    public record Total(By by, @Nullable String name, long changes) {}

    /** @param updated the columns of an update; none for another change */
    void add(ArchivedTable table, Event.Kind kind, List<String> updated, @Nullable Object editor, long changes) {
        tables.merge(table.name().toString(), changes, Long::sum);
        kinds.merge(kind, changes, Long::sum);
        updated.forEach(column -> columns.merge(column, changes, Long::sum));
        if (editor == null) {
            unknown += changes;
        } else {
            people.merge(Editor.nameOf(editor), changes, Long::sum);
        }
    }

    public long changes() {
        return kinds.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The largest first, but kinds in their own order. There are none by person if no editor is known. */
    public List<Total> by(By by) {
        return switch (by) {
            case TABLE -> largestFirst(by, tables).toList();
            case KIND ->
                kinds.entrySet().stream()
                        .map(kind -> new Total(by, kind.getKey().toString(), kind.getValue()))
                        .toList();
            case COLUMN -> largestFirst(by, columns).toList();
            case PERSON ->
                Stream.concat(
                                largestFirst(by, people),
                                people.isEmpty() || unknown == 0
                                        ? Stream.empty()
                                        : Stream.of(new Total(by, null, unknown)))
                        .toList();
        };
    }

    private static Stream<Total> largestFirst(By by, Map<String, Long> counts) {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .map(count -> new Total(by, count.getKey(), count.getValue()));
    }
}
