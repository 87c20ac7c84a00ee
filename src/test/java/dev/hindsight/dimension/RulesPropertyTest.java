package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.withoutSurrogateKeys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.config.Scd;
import dev.hindsight.dimension.ModelDimension.Column;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random transactions give the model's versions, however the loads fall between them. */
class RulesPropertyTest {
    private static final String TABLE = "dbo.item";
    private static final List<String> NAMES = List.of("id", "code", "city", "size", "note");
    private static final List<@Nullable String> TEXTS = Arrays.asList(null, "", "a", "A", "a ", "it's");
    private static final List<@Nullable String> CODES = Arrays.asList(null, "", "k", "K", "k ", "l", "m", "n", "o");
    private static final int IDS = 6;

    @TempDir
    Path folder;

    private final Map<Integer, Map<String, @Nullable String>> table = new TreeMap<>();
    private Random random;

    /** More runs: {@code -Dhindsight.seeds=N}. */
    static Stream<Arguments> runs() {
        return IntStream.range(0, Integer.getInteger("hindsight.seeds", 2))
                .mapToObj(seed -> Arguments.of(seed, TestEngine.values()[seed % 2]));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void oneLoadManyLoadsAndARebuildAllGiveTheModelsRows(int seed, TestEngine engine) {
        random = new Random(seed * 7919L);
        boolean startsEmpty = seed % 3 == 0;
        try (StandIn server = StandIn.start()) {
            server.createTable(
                    TABLE, "id int primary key, code varchar(5), city nvarchar(10), size int, note nvarchar(max)");
            if (!startsEmpty) {
                server.commit(tx -> IntStream.range(1, IDS).forEach(id -> insert(tx, id)));
            }
            server.enable(TABLE);
            LiveProject pieces = new LiveProject(folder.resolve("pieces"), server, engine);
            LiveProject whole = new LiveProject(folder.resolve("whole"), server, engine);
            Map<String, ModelDimension> models = new TreeMap<>();
            for (String key : List.of("id", "code")) {
                List<Column> columns = randomColumns();
                Stream.of(pieces, whole)
                        .forEach(project -> project.cli().write("mappings/" + key + ".yaml", mapping(key, columns)));
                models.put("by_" + key, new ModelDimension(key, columns));
            }
            models.values().forEach(model -> model.commit(table.values(), null, Instant.EPOCH));

            LocalDateTime clock = LocalDateTime.parse("2026-03-03T08:00:00");
            for (int i = 0; i < 60; i++) {
                clock = clock.plusSeconds(random.nextInt(8) - 3);
                String time = clock.toString();
                String lsn = server.commit(
                        tx -> IntStream.rangeClosed(0, random.nextInt(4)).forEach(unused -> change(tx.at(time))));
                Instant utc = clock.toInstant(ZoneOffset.UTC);
                models.values().forEach(model -> model.commit(table.values(), lsn, utc));
                if (random.nextInt(10) == 0) {
                    pieces.cli().run("load").expect(0);
                }
            }
            pieces.cli().run("load").expect(0);
            whole.cli().run("load").expect(0);

            models.forEach((name, model) -> {
                List<Map<String, @Nullable String>> loaded = pieces.export(name);
                assertThat(withoutSurrogateKeys(loaded)).containsExactlyInAnyOrderElementsOf(model.rows());
                // Initial rows are numbered when their snapshot is taken.
                UnaryOperator<List<Map<String, @Nullable String>>> comparable =
                        startsEmpty ? rows -> rows : ModelDimension::withoutSurrogateKeys;
                assertThat(comparable.apply(whole.export(name)))
                        .containsExactlyInAnyOrderElementsOf(comparable.apply(loaded));
                pieces.cli().run("rebuild", name).expect(0);
                assertThat(pieces.export(name)).isEqualTo(loaded);
            });
        }
    }

    private List<Column> randomColumns() {
        List<Column> columns = new ArrayList<>();
        for (Scd scd : Scd.values()) {
            for (String from : NAMES.subList(2, NAMES.size())) {
                if (random.nextInt(3) == 0 || (scd == Scd.VERSIONED && columns.isEmpty())) {
                    columns.add(new Column(from + "_" + scd.name().toLowerCase(Locale.ROOT), from, scd));
                }
            }
        }
        return columns;
    }

    private static String mapping(String key, List<Column> columns) {
        return "source: %s\nkey: [%s]\ndimension: by_%s\ncolumns:\n".formatted(TABLE, key, key)
                + columns.stream()
                        .map(column -> "  %s: { from: %s, scd: %s }\n"
                                .formatted(
                                        column.name(),
                                        column.from(),
                                        column.scd().label()))
                        .collect(Collectors.joining());
    }

    private void change(Transaction tx) {
        int id = 1 + random.nextInt(IDS);
        int other = 1 + random.nextInt(IDS);
        if (!table.containsKey(id)) {
            insert(tx, id);
            return;
        }
        switch (random.nextInt(10)) {
            case 0, 1 -> {
                tx.delete(TABLE, id);
                table.remove(id);
            }
            case 2 -> set(tx, id, "code", freeCode());
            case 3 -> {
                if (table.containsKey(other)) {
                    String code = table.get(id).get("code");
                    set(tx, id, "code", table.get(other).get("code"));
                    set(tx, other, "code", code);
                } else {
                    set(tx, id, "id", String.valueOf(other));
                    table.put(other, table.remove(id));
                }
            }
            default -> {
                String column = NAMES.get(2 + random.nextInt(3));
                set(tx, id, column, value(column));
            }
        }
    }

    private void insert(Transaction tx, int id) {
        Map<String, @Nullable String> row = new HashMap<>(Map.of("id", String.valueOf(id)));
        row.put("code", freeCode());
        NAMES.subList(2, NAMES.size()).forEach(column -> row.put(column, value(column)));
        table.put(id, row);
        tx.insert(TABLE, NAMES.stream().map(row::get).toArray());
    }

    private void set(Transaction tx, int id, String column, @Nullable String value) {
        table.get(id).put(column, value);
        if (random.nextInt(5) == 0) {
            tx.deferredUpdate(TABLE, id, column, value);
        } else {
            tx.update(TABLE, id, column, value);
        }
    }

    private @Nullable String value(String column) {
        return column.equals("size")
                ? Arrays.asList(null, "0", "1", "2").get(random.nextInt(4))
                : TEXTS.get(random.nextInt(TEXTS.size()));
    }

    private @Nullable String freeCode() {
        List<@Nullable String> free = new ArrayList<>(CODES);
        table.values().forEach(row -> free.remove(row.get("code")));
        return free.get(random.nextInt(free.size()));
    }
}
