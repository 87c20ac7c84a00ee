package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.withoutSurrogateKeys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.config.Scd;
import dev.hindsight.dimension.ModelDimension.Column;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random transactions on several tables give the versions of a model that runs each mapping's query after every commit. {@code
 * -Dhindsight.seeds=N} runs more of them, from {@code -Dhindsight.seed}.
 */
class JoinPropertyTest {
    private static final int COMMITS = 40;

    /** What befalls a run halfway. */
    private enum Trouble {
        NONE,
        GAP,
        RESTORE,
        LATE_SNAPSHOT,
        HAND_OVER
    }

    @TempDir
    Path folder;

    @AutoClose
    private final StandIn server = StandIn.start();

    /** Each version's surrogate key, as it was first seen. */
    private final Map<String, String> given = new HashMap<>();

    private LocalDateTime clock = LocalDateTime.parse("2026-03-03T08:00:00");
    private Random random;
    private RandomTowns towns;
    private ModelDimension joined;
    private ModelDimension filtered;
    private LiveProject pieces;
    private LiveProject whole;

    static IntStream seeds() {
        int first = Integer.getInteger("hindsight.seed", 0);
        return IntStream.range(first, first + Integer.getInteger("hindsight.seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void oneLoadManyLoadsAndARebuildAllGiveTheModelsRows(int seed) {
        Trouble trouble = Trouble.values()[seed % Trouble.values().length];
        begin(seed, seed % 4 == 1 ? TestEngine.POSTGRESQL : TestEngine.DUCKDB);
        for (int i = 0; i < COMMITS; i++) {
            commit(trouble == Trouble.NONE);
            if (i == COMMITS / 2) {
                suffer(trouble);
            } else if (random.nextInt(20) == 0) {
                // One table alone, now and then, so that the dimension has to wait for the others.
                String only = random.nextInt(3) == 0 ? " " + RandomTowns.NAMES.get(random.nextInt(4)) : "";
                loadPieces(
                        "load" + only + (trouble == Trouble.LATE_SNAPSHOT && i < COMMITS / 2 ? " --no-snapshot" : ""));
            }
        }
        loadPieces("load");
        whole.cli().run("load").expect(0);

        Map.of("joined", joined, "filtered", filtered).forEach((name, model) -> {
            List<Map<String, @Nullable String>> loaded = pieces.export(name);
            assertThat(withoutSurrogateKeys(loaded)).as("many loads").containsExactlyInAnyOrderElementsOf(model.rows());
            assertThat(withoutSurrogateKeys(whole.export(name)))
                    .as("one load")
                    .containsExactlyInAnyOrderElementsOf(model.rows());
            pieces.cli().run("rebuild", name).expect(0);
            assertThat(pieces.export(name)).as("rebuilt").isEqualTo(loaded);
        });
        eraseSomething();
    }

    private void begin(int seed, TestEngine engine) {
        random = new Random(new SplittableRandom(seed).nextLong());
        towns = new RandomTowns(server, random);
        towns.create(seed % 7 == 6 ? 0 : 40);
        pieces = new LiveProject(folder.resolve("pieces"), server, engine);
        whole = new LiveProject(folder.resolve("whole"), server, engine);
        List<Column> ofJoined = randomColumns(List.copyOf(RandomTowns.FORMULAS.keySet()));
        List<Column> ofFiltered = randomColumns(List.of("credit", "band"));
        Stream.of(pieces, whole).forEach(project -> project.cli()
                .write("mappings/joined.yaml", RandomTowns.JOINED + yaml(ofJoined))
                .write("mappings/filtered.yaml", RandomTowns.FILTERED + yaml(ofFiltered)));
        joined = new ModelDimension("id", ofJoined);
        filtered = new ModelDimension("code", true, ofFiltered);
        joined.commit(towns.joined(), null, Instant.EPOCH);
        filtered.commit(towns.filtered(), null, Instant.EPOCH);
    }

    private List<Column> randomColumns(List<String> formulas) {
        List<Column> columns = new ArrayList<>();
        for (Scd scd : Scd.values()) {
            for (String from : formulas) {
                if (random.nextInt(3) == 0 || (scd == Scd.VERSIONED && columns.isEmpty())) {
                    columns.add(new Column(from + "_" + scd.name().toLowerCase(Locale.ROOT), from, scd));
                }
            }
        }
        return columns;
    }

    private static String yaml(List<Column> columns) {
        return columns.stream()
                .map(column -> "  %s: { %s, scd: %s }\n"
                        .formatted(
                                column.name(),
                                RandomTowns.FORMULAS.get(column.from()),
                                column.scd().label()))
                .collect(Collectors.joining("", "columns:\n", ""));
    }

    private String commit(boolean clockMayGoBack) {
        String lsn = unseenCommit(clockMayGoBack);
        joined.commit(towns.joined(), lsn, clock.toInstant(ZoneOffset.UTC));
        filtered.commit(towns.filtered(), lsn, clock.toInstant(ZoneOffset.UTC));
        return lsn;
    }

    private String unseenCommit(boolean clockMayGoBack) {
        clock = clock.plusSeconds(clockMayGoBack ? random.nextInt(8) - 3 : 5);
        return server.commit(tx -> towns.change(tx.at(clock.toString()), 1 + random.nextInt(5)));
    }

    private void suffer(Trouble trouble) {
        switch (trouble) {
            case NONE, LATE_SNAPSHOT -> loadPieces("load");
            case HAND_OVER -> RandomTowns.NAMES.forEach(table -> server.enable(table, table.substring(4) + "_v2"));
            case GAP -> {
                loadBoth("load");
                loseChanges();
            }
            case RESTORE -> {
                StandIn.Backup backup = server.backup();
                IntStream.range(0, 8).forEach(unused -> commit(false));
                loadBoth("load");
                server.restore(backup);
                loseChanges();
            }
        }
    }

    /** Cleanup takes some commits, and a repair stands just before the next. */
    private void loseChanges() {
        IntStream.range(0, 4).forEach(unused -> unseenCommit(false));
        List<Map<String, @Nullable String>> joinedBefore = towns.joined();
        List<Map<String, @Nullable String>> filteredBefore = towns.filtered();
        String lsn = unseenCommit(false);
        Instant time = clock.toInstant(ZoneOffset.UTC);
        joined.repair(joinedBefore, lsn, time);
        filtered.repair(filteredBefore, lsn, time);
        joined.commit(towns.joined(), lsn, time);
        filtered.commit(towns.filtered(), lsn, time);
        server.cleanup(lsn);
        loadBoth("load --repair");
    }

    private void loadBoth(String command) {
        whole.cli().run(command.split(" ")).expect(0);
        loadPieces(command);
    }

    private void loadPieces(String command) {
        if (pieces.cli().run(command.split(" ")).expect(0).err().contains("not archived yet")
                || (command.contains("dbo.") && given.isEmpty())) {
            return;
        }
        for (Map<String, @Nullable String> row : pieces.export("joined")) {
            // An LSN may come again after a restore, and its time then tells the two apart.
            String version =
                    Stream.of("id", "opened_lsn", "valid_from").map(row::get).collect(Collectors.joining(" "))
                            + "repair".equals(row.get("opened_by"));
            assertThat(given.computeIfAbsent(version, unused -> row.get("surrogate_key")))
                    .as(version)
                    .isEqualTo(row.get("surrogate_key"));
        }
    }

    /** Whatever is erased, every version stays where it was. */
    private void eraseSomething() {
        boolean city = random.nextBoolean();
        String table = city ? "dbo.city" : "dbo.customer";
        List<String> before = openings();
        for (Map<String, @Nullable String> row :
                towns.rows(table).stream().limit(1).toList()) {
            pieces.cli()
                    .run(
                            "erase",
                            table,
                            row.get("id"),
                            "--columns",
                            city ? "name,note" : "credit",
                            "--reason",
                            "17",
                            "--yes")
                    .expect(0);
        }
        assertThat(openings()).containsAll(before);
        pieces.cli().run("verify").expect(0);
    }

    private List<String> openings() {
        return Stream.of("joined", "filtered")
                .flatMap(name -> pieces.export(name).stream()
                        .map(row -> name
                                + Stream.of("surrogate_key", "opened_lsn", "valid_from")
                                        .map(row::get)
                                        .toList()))
                .toList();
    }
}
