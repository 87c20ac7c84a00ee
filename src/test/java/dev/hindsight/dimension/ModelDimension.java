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
    static final Instant BEGINNING = Instant.parse("1900-01-01T00:00:00Z");

    private final String keyColumn;
    private final List<Column> columns;
    private final boolean loose;
    private final Map<Optional<String>, Life> lives = new HashMap<>();

    /** How many tables have been taken or skipped, which is the place of the next in the log. */
    private int steps;

    /** A dimension's column, and the column of the states that it shows. */
    record Column(String name, String from, Scd scd) {}

    /** Where a version opens or closes, by the clock and by the log. An old table's boundaries all stand at the cutover. */
    record Boundary(Instant time, int step, String event, @Nullable String lsn, boolean adopted) {}

    /**
     * A tidied row of an old table.
     *
     * @param values by the dimension's names, without those that the old table lacks
     */
    record OldVersion(
            long surrogateKey,
            Map<String, @Nullable String> values,
            Instant from,
            @Nullable Instant to,
            @Nullable String closedBy) {}

    /** One row of the dimension. */
    static final class Version {
        final Map<String, @Nullable String> row = new TreeMap<>();
        final Boundary opened;

        @Nullable
        Boundary closed;

        private Version(int number, Boundary opened) {
            this.opened = opened;
            row.put("version_number", String.valueOf(number));
            row.put("valid_from", opened.time().toString());
            row.put("opened_by", opened.event());
            row.put("opened_lsn", opened.lsn());
            close(null);
        }

        private void close(@Nullable Boundary end) {
            closed = end;
            row.put(
                    "valid_to",
                    end == null ? "9999-12-31T00:00:00Z" : end.time().toString());
            row.put("is_current", String.valueOf(end == null));
            row.put("closed_by", end == null ? null : end.event());
            row.put("closed_lsn", end == null ? null : end.lsn());
        }
    }

    /** One key's versions, and every state that it has had. A state has no entry for a column that is not known. */
    private static final class Life {
        final List<Version> versions = new ArrayList<>();
        final List<Map<String, @Nullable String>> states = new ArrayList<>();
        Instant boundary = BEGINNING;

        boolean exists() {
            return !versions.isEmpty() && last(versions).closed == null;
        }

        List<@Nullable String> known(Column column) {
            return states.stream()
                    .filter(state -> state.containsKey(column.name()))
                    .map(state -> state.get(column.name()))
                    .toList();
        }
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
        take(table, lsn, time, lsn == null ? "initial" : null);
    }

    /** Takes the whole table as a repair found it. */
    void repair(Collection<Map<String, @Nullable String>> table, String lsn, Instant time) {
        take(table, lsn, time, "repair");
    }

    /** Starts from an old table's versions, each key's in order, and the whole table just after the cutover. */
    void adopt(
            List<OldVersion> old,
            int cutover,
            Collection<Map<String, @Nullable String>> table,
            String lsn,
            Instant time) {
        steps = cutover;
        Map<Optional<String>, Map<String, @Nullable String>> present = statesByKey(table);
        for (OldVersion adopted : old) {
            Optional<String> key = keyOf(adopted.values());
            Map<String, @Nullable String> state = new HashMap<>();
            if (adopted.to() == null) {
                state.putAll(present.getOrDefault(key, Map.of()));
            }
            state.putAll(adopted.values());
            Life life = lives.computeIfAbsent(key, unused -> new Life());
            Version version = open(life, state, new Boundary(adopted.from(), steps, "adopted", null, true));
            version.row.put("surrogate_key", String.valueOf(adopted.surrogateKey()));
            show(life, state);
            life.boundary = Objects.requireNonNullElse(adopted.to(), adopted.from());
            if (adopted.to() != null) {
                version.close(new Boundary(adopted.to(), steps, adopted.closedBy(), null, true));
            }
        }
        repair(table, lsn, time);
    }

    /** Gives a key that has no version its inferred row, once all tables have been taken. */
    void infer(String key) {
        Map<String, @Nullable String> state = Map.of(keyColumn, key);
        Life life = lives.computeIfAbsent(keyOf(state), unused -> new Life());
        open(life, state, new Boundary(BEGINNING, 0, "inferred", null, false));
        show(life, state);
    }

    static String folded(String text) {
        return text.stripTrailing().toUpperCase(Locale.ROOT);
    }

    private Optional<String> keyOf(Map<String, @Nullable String> row) {
        return Optional.ofNullable(row.get(keyColumn)).map(key -> loose ? folded(key) : key);
    }

    private Map<Optional<String>, Map<String, @Nullable String>> statesByKey(
            Collection<Map<String, @Nullable String>> table) {
        Map<Optional<String>, Map<String, @Nullable String>> states = new HashMap<>();
        for (Map<String, @Nullable String> row : table) {
            Map<String, @Nullable String> state = new HashMap<>();
            state.put(keyColumn, row.get(keyColumn));
            columns.forEach(column -> state.put(column.name(), row.get(column.from())));
            states.put(keyOf(row), state);
        }
        return states;
    }

    private void take(
            Collection<Map<String, @Nullable String>> table,
            @Nullable String lsn,
            Instant time,
            @Nullable String event) {
        Map<Optional<String>, Map<String, @Nullable String>> states = statesByKey(table);
        states.keySet().forEach(key -> lives.putIfAbsent(key, new Life()));
        lives.forEach((key, life) -> step(life, states.get(key), lsn, time, event));
        steps++;
    }

    private void step(
            Life life,
            @Nullable Map<String, @Nullable String> state,
            @Nullable String lsn,
            Instant time,
            @Nullable String event) {
        boolean opens = state != null
                && (!life.exists()
                        || ofType(Scd.VERSIONED)
                                .map(Column::name)
                                .anyMatch(name -> !Objects.equals(
                                        state.get(name), last(life.states).get(name))));
        boolean closes = life.exists() && (state == null || opens);
        if ((opens || closes) && lsn != null && time.isAfter(life.boundary)) {
            life.boundary = time;
        }
        String cause = event != null ? event : !opens ? "delete" : closes ? "update" : "insert";
        Boundary boundary = new Boundary(life.boundary, steps, cause, lsn, false);
        if (closes) {
            last(life.versions).close(boundary);
        }
        if (opens) {
            open(life, state, boundary);
        }
        if (state != null) {
            show(life, state);
        }
    }

    private Version open(Life life, Map<String, @Nullable String> state, Boundary boundary) {
        Version version = new Version(life.versions.size() + 1, boundary);
        ofType(Scd.VERSIONED).forEach(column -> version.row.put(column.name(), state.get(column.name())));
        life.versions.add(version);
        return version;
    }

    private void show(Life life, Map<String, @Nullable String> state) {
        life.states.add(state);
        Map<String, @Nullable String> row = last(life.versions).row;
        row.put(keyColumn, state.get(keyColumn));
        ofType(Scd.CURRENT).forEach(column -> row.put(column.name(), state.get(column.name())));
    }

    /** The versions of each key that has any. */
    List<List<Version>> lives() {
        return lives.values().stream().map(life -> life.versions).toList();
    }

    List<Map<String, @Nullable String>> rows() {
        for (Life life : lives.values()) {
            for (Column column : columns) {
                List<@Nullable String> known = life.known(column);
                for (Version version : life.versions) {
                    switch (column.scd()) {
                        case ORIGINAL -> version.row.put(column.name(), known.isEmpty() ? null : known.get(0));
                        case LATEST -> version.row.put(column.name(), known.isEmpty() ? null : last(known));
                        case PREVIOUS -> version.row.put(column.name(), beforeLatestChange(known));
                        case VERSIONED, CURRENT -> {}
                    }
                }
            }
        }
        return lives().stream()
                .flatMap(List::stream)
                .map(version -> version.row)
                .toList();
    }

    /** Adopted versions keep theirs, since those are the old table's. */
    static List<Map<String, @Nullable String>> withoutSurrogateKeys(List<Map<String, @Nullable String>> rows) {
        List<Map<String, @Nullable String>> copies =
                rows.stream().<Map<String, @Nullable String>>map(TreeMap::new).toList();
        copies.stream()
                .filter(row -> !"adopted".equals(row.get("opened_by")))
                .forEach(row -> row.remove("surrogate_key"));
        return copies;
    }

    private static @Nullable String beforeLatestChange(List<@Nullable String> values) {
        for (int i = values.size() - 2; i >= 0; i--) {
            if (!Objects.equals(values.get(i), last(values))) {
                return values.get(i);
            }
        }
        return null;
    }

    private Stream<Column> ofType(Scd scd) {
        return columns.stream().filter(column -> column.scd() == scd);
    }

    private static <T extends @Nullable Object> T last(List<T> list) {
        return list.get(list.size() - 1);
    }
}
