package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.folded;
import static dev.hindsight.dimension.RandomTowns.pick;

import dev.hindsight.config.Scd;
import dev.hindsight.dimension.ModelDimension.Column;
import dev.hindsight.dimension.ModelDimension.OldVersion;
import dev.hindsight.dimension.TownDimension.Kind;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A random, untidy dimension from an older loader, and the versions that adopting it should give. */
final class OldTable {
    private static final LocalDateTime FAR_END = LocalDateTime.parse("9999-12-31T00:00");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    /** Berlin's clocks changed on 31 March and 27 October, so the days before two of these are not 24 hours long. */
    private static final List<@Nullable LocalDateTime> LONG_AGO = Stream.of(
                    null, "2019-01-01", "2022-06-01", "2024-04-01", "2024-10-28")
            .map(day -> day == null ? null : LocalDateTime.parse(day + "T00:00"))
            .toList();

    private final Kind kind;
    private final Step cutover;
    private final Random random;
    private final Set<Rule> reached;
    private final ZoneId zone;

    /** The dimension's columns that it has. Their values are in the rows. */
    private final List<Column> columns;

    private final List<Row> rows = new ArrayList<>();

    private record Row(
            long surrogateKey,
            Map<String, @Nullable String> values,
            @Nullable LocalDateTime start,
            @Nullable LocalDateTime end) {}

    OldTable(TownDimension dimension, List<Step> steps, Step cutover, Random random, Set<Rule> reached) {
        this.cutover = cutover;
        this.random = random;
        this.reached = reached;
        kind = dimension.kind();
        zone = random.nextBoolean() ? ModelLookup.ZONE : ZoneOffset.UTC;
        columns = dimension.columns().stream()
                .filter(column -> column.scd() != Scd.PREVIOUS && random.nextInt(4) > 0)
                .toList();
        List<@Nullable LocalDateTime> starts = new ArrayList<>(LONG_AGO);
        for (int i = 0; i < 4; i++) {
            Instant time = steps.get(1 + random.nextInt(cutover.number())).time();
            starts.add(LocalDateTime.ofInstant(time.isAfter(cutover.time()) ? cutover.time() : time, zone));
        }
        List<@Nullable String> keys = kind == Kind.JOINED ? RandomTowns.CUSTOMERS.subList(1, 7) : RandomTowns.CODES;
        for (String key : keys) {
            Map<String, @Nullable String> present = dimension.query(cutover).stream()
                    .filter(row -> identity(row.get(kind.key)).equals(identity(key)))
                    .findFirst()
                    .orElse(Map.of());
            addRows(key, present, starts);
        }
        Collections.shuffle(rows, random);
    }

    private void addRows(
            @Nullable String key, Map<String, @Nullable String> present, List<@Nullable LocalDateTime> starts) {
        List<@Nullable LocalDateTime> own = Stream.generate(() -> pick(random, starts))
                .limit(pick(random, List.of(0, 0, 1, 2, 3, 4)))
                .sorted(Comparator.nullsFirst(Comparator.naturalOrder()))
                .toList();
        for (int i = 0; i < own.size(); i++) {
            Map<String, @Nullable String> values = values(random.nextInt(3) > 0 ? present : Map.of());
            values.put(kind.key, key);
            LocalDateTime next = i + 1 < own.size() ? own.get(i + 1) : null;
            long surrogateKey = 1 + rows.size() + 100L * random.nextInt(3);
            rows.add(new Row(surrogateKey, values, own.get(i), next == null ? lastEnd(starts) : endBefore(next)));
        }
    }

    /** Columns of one source agree unless one is type 2, since the others may then have been overwritten. */
    private Map<String, @Nullable String> values(Map<String, @Nullable String> known) {
        Map<String, @Nullable String> state = new HashMap<>(known);
        Map<String, @Nullable String> values = new HashMap<>();
        for (Column column : columns) {
            if (!state.containsKey(column.from())) {
                state.put(column.from(), pick(random, RandomTowns.NUMBERS));
            }
            boolean overwritten = followed(column.from()).orElseThrow().scd() == Scd.VERSIONED
                    && column.scd() != Scd.VERSIONED
                    && random.nextBoolean();
            values.put(column.name(), overwritten ? pick(random, RandomTowns.NUMBERS) : state.get(column.from()));
        }
        return values;
    }

    /** The old column whose values a type 3 column of that source follows. */
    private Optional<Column> followed(String from) {
        return columns.stream()
                .filter(column -> column.from().equals(from))
                .max(Comparator.comparing(column -> column.scd() == Scd.VERSIONED));
    }

    private @Nullable LocalDateTime endBefore(LocalDateTime next) {
        return pick(
                random,
                Arrays.asList(
                        next,
                        next.minusSeconds(1),
                        next.minusDays(1),
                        next.minusDays(1).minusSeconds(1),
                        next.minusDays(30),
                        next.minusYears(10),
                        next.plusDays(1),
                        null,
                        FAR_END));
    }

    private @Nullable LocalDateTime lastEnd(List<@Nullable LocalDateTime> times) {
        return pick(random, Arrays.asList(null, null, FAR_END, pick(random, times)));
    }

    Kind kind() {
        return kind;
    }

    Step cutover() {
        return cutover;
    }

    long highestKey() {
        return rows.stream().mapToLong(Row::surrogateKey).max().orElse(0);
    }

    /** Each key's versions in order, for a mapping that has these columns. */
    List<OldVersion> tidied(List<Column> mapped) {
        List<Row> sorted = rows.stream()
                .sorted(Comparator.comparing((Row row) -> instant(row.start())).thenComparing(Row::surrogateKey))
                .toList();
        List<OldVersion> versions = new ArrayList<>();
        for (int i = 0; i < sorted.size(); i++) {
            Row row = sorted.get(i);
            Row next = sorted.subList(i + 1, sorted.size()).stream()
                    .filter(later -> identity(later.values().get(kind.key))
                            .equals(identity(row.values().get(kind.key))))
                    .findFirst()
                    .orElse(null);
            Map<String, @Nullable String> values = new HashMap<>(row.values());
            for (Column column : mapped) {
                if (column.scd() == Scd.PREVIOUS) {
                    followed(column.from()).ifPresent(old -> values.put(column.name(), values.get(old.name())));
                } else {
                    Rule.OLD_TABLE_LACKS_A_COLUMN.note(reached, !columns.contains(column));
                }
            }
            versions.add(tidied(row, next, values));
        }
        return versions;
    }

    private OldVersion tidied(Row row, @Nullable Row next, Map<String, @Nullable String> values) {
        Instant from = instant(row.start());
        Instant end = row.end() == null || row.end().equals(FAR_END) ? null : instant(row.end());
        if (end != null && end.isBefore(from)) {
            reached.add(Rule.OLD_END_BEFORE_ITS_START);
            end = next == null ? from : instant(next.start());
        }
        if (next == null) {
            return new OldVersion(row.surrogateKey(), values, from, end, end == null ? null : "delete");
        }
        Instant begins = instant(next.start());
        if (end != null
                && LocalDateTime.ofInstant(end, zone).plusDays(1).isBefore(LocalDateTime.ofInstant(begins, zone))) {
            reached.add(Rule.OLD_KEY_CAME_BACK);
            return new OldVersion(row.surrogateKey(), values, from, end, "delete");
        }
        Rule.OLD_END_MENDED.note(reached, !begins.equals(end));
        return new OldVersion(row.surrogateKey(), values, from, begins, "update");
    }

    private Instant instant(@Nullable LocalDateTime local) {
        return local == null ? ModelDimension.BEGINNING : local.atZone(zone).toInstant();
    }

    private Optional<String> identity(@Nullable String key) {
        return Optional.ofNullable(key).map(text -> kind == Kind.FILTERED ? folded(text) : text);
    }

    /** The options of {@code adopt} that describe it. */
    String options() {
        return "--surrogate-key old_key --valid-from starts --valid-to ends --column " + kind.key + "=business_key"
                + (zone.equals(ZoneOffset.UTC) ? "" : " --time-zone " + zone);
    }

    String csv() {
        return Stream.concat(
                        Stream.of(Stream.concat(
                                        Stream.of("old_key,starts,ends,business_key"),
                                        columns.stream().map(Column::name))
                                .collect(Collectors.joining(","))),
                        rows.stream().map(row -> fields(row, text -> '"' + text + '"')))
                .collect(Collectors.joining("\n", "", "\n"));
    }

    /** Makes it in the warehouse, as {@code old_rows}. */
    String sql() {
        return "create table old_rows (old_key int, starts timestamp, ends timestamp, business_key %s%s); %s"
                .formatted(
                        kind == Kind.JOINED ? "int" : "varchar",
                        columns.stream()
                                .map(column -> ", " + column.name() + (isNumber(column.from()) ? " int" : " varchar"))
                                .collect(Collectors.joining()),
                        rows.stream()
                                .map(row -> fields(row, text -> "'" + text.replace("'", "''") + "'"))
                                .map(row -> "insert into old_rows values (" + row + ");")
                                .collect(Collectors.joining()));
    }

    private static boolean isNumber(String from) {
        return Set.of("credit", "boss", "customer_id").contains(from);
    }

    private String fields(Row row, UnaryOperator<String> quoted) {
        return Stream.concat(
                        Stream.of(
                                row.surrogateKey(),
                                row.start() == null ? null : TIME.format(row.start()),
                                row.end() == null ? null : TIME.format(row.end()),
                                row.values().get(kind.key)),
                        columns.stream().map(column -> row.values().get(column.name())))
                .map(value -> value == null ? "NULL" : quoted.apply(Objects.toString(value)))
                .collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
        return kind + " adopted at step " + cutover.number() + " with " + options() + "\n" + csv();
    }
}
