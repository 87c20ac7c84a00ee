package dev.hindsight.dimension;

import dev.hindsight.config.Scd;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of history as a plain loop over a table's committed states, to hold the SQL to. */
final class ModelDimension {
    private final String keyColumn;
    private final List<Column> columns;
    private final boolean loose;
    private final Map<Optional<String>, Life> lives = new HashMap<>();

    /** A dimension's column, and the column of the states that it shows. */
    record Column(String name, String from, Scd scd) {}

    /** One key's versions, and every state that it has had. */
    private static final class Life {
        final List<Map<String, @Nullable String>> versions = new ArrayList<>();
        final List<Map<String, @Nullable String>> states = new ArrayList<>();
        Instant boundary = Instant.parse("1900-01-01T00:00:00Z");
        boolean exists;
    }

    ModelDimension(String keyColumn, List<Column> columns) {
        this(keyColumn, false, columns);
    }

    ModelDimension(String keyColumn, boolean loose, List<Column> columns) {
        this.loose = loose;
        this.keyColumn = keyColumn;
        this.columns = columns;
    }

    /** Takes the whole table after a commit; with no LSN, as it was before the archive began. */
    void commit(Collection<Map<String, @Nullable String>> table, @Nullable String lsn, Instant time) {
        take(table, lsn, time, null);
    }

    /** Takes the whole table as a repair found it. */
    void repair(Collection<Map<String, @Nullable String>> table, String lsn, Instant time) {
        take(table, lsn, time, "repair");
    }

    static String folded(String text) {
        return text.stripTrailing().toUpperCase(Locale.ROOT);
    }

    private void take(
            Collection<Map<String, @Nullable String>> table,
            @Nullable String lsn,
            Instant time,
            @Nullable String event) {
        Map<Optional<String>, Map<String, @Nullable String>> rows = new HashMap<>();
        table.forEach(row -> rows.put(
                Optional.ofNullable(row.get(keyColumn)).map(key -> loose ? folded(key) : key), new HashMap<>(row)));
        rows.keySet().forEach(key -> lives.putIfAbsent(key, new Life()));
        lives.forEach((key, life) -> step(life, rows.get(key), lsn, time, event));
    }

    private void step(
            Life life,
            @Nullable Map<String, @Nullable String> row,
            @Nullable String lsn,
            Instant time,
            @Nullable String event) {
        boolean opens = row != null
                && (!life.exists
                        || ofType(Scd.VERSIONED)
                                .anyMatch(column -> !Objects.equals(
                                        row.get(column.from()),
                                        last(life.states).get(column.from()))));
        boolean closes = life.exists && (row == null || opens);
        if ((opens || closes) && lsn != null && time.isAfter(life.boundary)) {
            life.boundary = time;
        }
        if (closes) {
            last(life.versions)
                    .putAll(Map.of(
                            "valid_to",
                            life.boundary.toString(),
                            "is_current",
                            "false",
                            "closed_by",
                            event != null ? event : opens ? "update" : "delete",
                            "closed_lsn",
                            lsn));
        }
        if (opens) {
            Map<String, @Nullable String> version = new TreeMap<>(Map.of(
                    "valid_from",
                    life.boundary.toString(),
                    "valid_to",
                    "9999-12-31T00:00:00Z",
                    "is_current",
                    "true",
                    "version_number",
                    String.valueOf(life.versions.size() + 1),
                    "opened_by",
                    lsn == null ? "initial" : event != null ? event : life.exists ? "update" : "insert"));
            version.put("opened_lsn", lsn);
            version.put("closed_by", null);
            version.put("closed_lsn", null);
            ofType(Scd.VERSIONED).forEach(column -> version.put(column.name(), row.get(column.from())));
            life.versions.add(version);
        }
        if (row != null) {
            life.states.add(row);
            last(life.versions).put(keyColumn, row.get(keyColumn));
            ofType(Scd.CURRENT).forEach(column -> last(life.versions).put(column.name(), row.get(column.from())));
        }
        life.exists = row != null;
    }

    List<Map<String, @Nullable String>> rows() {
        for (Life life : lives.values()) {
            for (Map<String, @Nullable String> version : life.versions) {
                ofType(Scd.ORIGINAL)
                        .forEach(column ->
                                version.put(column.name(), life.states.get(0).get(column.from())));
                ofType(Scd.LATEST)
                        .forEach(column ->
                                version.put(column.name(), last(life.states).get(column.from())));
                ofType(Scd.PREVIOUS)
                        .forEach(column -> version.put(column.name(), beforeLatestChange(life, column.from())));
            }
        }
        return lives.values().stream().flatMap(life -> life.versions.stream()).toList();
    }

    static List<Map<String, @Nullable String>> withoutSurrogateKeys(List<Map<String, @Nullable String>> rows) {
        List<Map<String, @Nullable String>> copies =
                rows.stream().<Map<String, @Nullable String>>map(TreeMap::new).toList();
        copies.forEach(row -> row.remove("surrogate_key"));
        return copies;
    }

    private static @Nullable String beforeLatestChange(Life life, String column) {
        for (int i = life.states.size() - 2; i >= 0; i--) {
            if (!Objects.equals(
                    life.states.get(i).get(column), last(life.states).get(column))) {
                return life.states.get(i).get(column);
            }
        }
        return null;
    }

    private Stream<Column> ofType(Scd scd) {
        return columns.stream().filter(column -> column.scd() == scd);
    }

    private static <T> T last(List<T> list) {
        return list.get(list.size() - 1);
    }
}
