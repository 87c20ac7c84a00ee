package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.withoutSurrogateKeys;
import static dev.hindsight.dimension.RandomTowns.pick;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.dimension.TownDimension.Kind;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random transactions on several tables give the dimensions and facts of a model that runs each mapping's query after every commit, also
 * where an old table is adopted on the way. {@code -Dhindsight.seeds=N} runs more of them, from {@code -Dhindsight.seed}.
 */
class JoinPropertyTest {
    private static final int COMMITS = 30;
    private static final int HALFWAY = COMMITS / 2;

    /** It has a restore, an adoption and both engines. A change to what is drawn at random needs another that reaches every rule. */
    private static final int USUAL_SEED = 217;

    private static final boolean USUAL =
            System.getProperty("hindsight.seed") == null && System.getProperty("hindsight.seeds") == null;
    private static final Set<Rule> REACHED = EnumSet.noneOf(Rule.class);

    /** The commits pass midnight in Berlin, and then the change to or from summer time. */
    private static final List<String> STARTS = List.of("2025-03-29T21:30", "2025-10-25T21:30");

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

    private final List<Step> steps = new ArrayList<>();
    private final Map<Kind, GivenKeys> given = new EnumMap<>(Kind.class);

    private Trouble trouble;
    private LocalDateTime clock;
    private Random random;
    private RandomTowns towns;
    private ModelStar star;
    private LiveProject pieces;
    private LiveProject whole;

    /** What the warehouse that is loaded in pieces last showed. */
    private @Nullable ShownStar shown;

    /** Adopts the old table in the other warehouse. */
    private Runnable adoptInWhole = () -> {};

    static IntStream seeds() {
        int first = Integer.getInteger("hindsight.seed", 0);
        return USUAL
                ? IntStream.of(USUAL_SEED)
                : IntStream.range(first, first + Integer.getInteger("hindsight.seeds", 1));
    }

    @AfterAll
    static void theUsualSeedReachesEveryRule() {
        if (USUAL) {
            assertThat(REACHED).containsExactly(Rule.values());
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void oneLoadManyLoadsAndARebuildAllGiveTheModelsRows(int seed) {
        begin(seed);
        int earliest = trouble == Trouble.LATE_SNAPSHOT ? HALFWAY + 1 : 5;
        int adoption = seed % 3 == 0 ? -1 : earliest + random.nextInt(COMMITS - earliest);
        for (int i = 0; i < COMMITS; i++) {
            commit();
            if (i == adoption) {
                adopt(pick(random, List.of(Kind.values())));
            }
            if (i == HALFWAY) {
                suffer();
            } else if (random.nextInt(15) == 0) {
                // One table alone, now and then, so that dimensions and facts have to wait for the others.
                String only = random.nextInt(3) == 0 ? " " + pick(random, RandomTowns.NAMES) : "";
                inPieces("load" + only + (trouble == Trouble.LATE_SNAPSHOT && i < HALFWAY ? " --no-snapshot" : ""));
            }
        }
        inPieces("load");
        loadAtOnce();
        rebuild();
        eraseSomething();
    }

    private void begin(int seed) {
        trouble = Trouble.values()[seed % Trouble.values().length];
        random = new Random(new SplittableRandom(seed).nextLong());
        clock = LocalDateTime.parse(pick(random, STARTS));
        LocalDateTime archiveStart = clock.minusDays(5);
        server.setClock(archiveStart.toString());
        towns = new RandomTowns(server, random, clock);
        towns.create(seed % 7 == 6 ? 0 : 50);
        steps.add(new Step(0, null, archiveStart.toInstant(ZoneOffset.UTC), false, towns.tables()));
        pieces = new LiveProject(
                folder.resolve("pieces"), server, seed % 4 == 1 ? TestEngine.POSTGRESQL : TestEngine.DUCKDB);
        whole = new LiveProject(
                folder.resolve("whole"), server, seed % 4 == 3 ? TestEngine.POSTGRESQL : TestEngine.DUCKDB);
        star = new ModelStar(random, REACHED);
        Stream.of(pieces, whole).forEach(project -> star.writeMappings(project.cli()));
        Stream.of(Kind.values()).forEach(this::forgetKeys);
    }

    private void forgetKeys(Kind kind) {
        given.put(kind, new GivenKeys(kind, star.infersLoosely(kind)));
    }

    private void commit() {
        record(unseenCommit(), false, towns.tables());
    }

    /** On a grid of minutes, so that a fact's time is often just a boundary's. */
    private String unseenCommit() {
        clock = clock.plusMinutes(5L * (trouble == Trouble.NONE ? random.nextInt(8) - 2 : 1 + random.nextInt(2)));
        return server.commit(tx -> towns.change(tx.at(clock.toString()), 1 + random.nextInt(12)));
    }

    private void record(String lsn, boolean repair, Map<String, List<Map<String, @Nullable String>>> tables) {
        steps.add(new Step(steps.size(), lsn, clock.toInstant(ZoneOffset.UTC), repair, tables));
    }

    private void suffer() {
        switch (trouble) {
            case NONE -> inPieces("load");
            case LATE_SNAPSHOT -> {
                inPieces("load --no-snapshot");
                inPieces("load");
            }
            case HAND_OVER -> RandomTowns.NAMES.forEach(table -> server.enable(table, table.substring(4) + "_v2"));
            case GAP -> {
                loadBoth("load");
                loseChanges();
            }
            case RESTORE -> {
                StandIn.Backup backup = server.backup();
                IntStream.range(0, 6).forEach(unused -> commit());
                loadBoth("load");
                server.restore(backup);
                loseChanges();
            }
        }
    }

    /** Cleanup takes some commits, and a repair stands just before the next. */
    private void loseChanges() {
        IntStream.range(0, 4).forEach(unused -> unseenCommit());
        Map<String, List<Map<String, @Nullable String>>> before = towns.tables();
        String lsn = unseenCommit();
        record(lsn, true, before);
        record(lsn, false, towns.tables());
        server.cleanup(lsn);
        loadBoth("load --repair");
    }

    private void loadBoth(String command) {
        run(whole, command + " --archive-only");
        inPieces(command);
    }

    /** From a table into the warehouse that may have built the dimension already, and later from a file into the other. */
    private void adopt(Kind kind) {
        // After a restore only its time names an abandoned commit. It has to be one that the dimension's table has.
        boolean byTime = trouble == Trouble.RESTORE;
        List<Step> commits = steps.stream()
                .filter(step -> step.lsn() != null && !step.repair())
                .filter(step -> (byTime ? Stream.of(kind.source) : RandomTowns.NAMES.stream())
                        .anyMatch(table -> !step.rows(table)
                                .equals(steps.get(step.number() - 1).rows(table))))
                .toList();
        if (commits.isEmpty()) {
            return;
        }
        OldTable old = star.adopt(kind, steps, pick(random, commits));
        Step cutover = old.cutover();
        String adopt = "adopt %s %s --cutover %s --yes"
                .formatted(kind.table(), old.options(), byTime ? cutover.time() : cutover.lsn());
        run(pieces, "load --archive-only");
        pieces.execute(old.sql());
        forgetKeys(kind);
        inPieces(adopt + " --table old_rows" + (shown != null && shown.isBuilt(kind) ? " --replace" : ""));
        pieces.execute("drop table old_rows");
        adoptInWhole = () -> {
            whole.cli().write("old.csv", old.csv());
            run(whole, "load --archive-only");
            run(whole, adopt + " --file old.csv");
        };
    }

    /** After any command the keys hold, and after a load of everything the rows are the model's. */
    private ShownStar inPieces(String command) {
        run(pieces, command);
        ShownStar now = ShownStar.of(pieces, star);
        if (command.equals("load") || command.equals("load --repair") || command.startsWith("rebuild")) {
            star.assertShown(now, steps, command + " at step " + (steps.size() - 1));
        }
        given.forEach((kind, keys) -> keys.see(now.versions(kind), REACHED));
        shown = now;
        return now;
    }

    /** The model leaves ties between spellings open, but they must fall the same way however the loads were cut. */
    private void loadAtOnce() {
        adoptInWhole.run();
        run(whole, "load");
        ShownStar once = ShownStar.of(whole, star);
        star.assertShown(once, steps, "one load");
        for (Kind kind : Kind.values()) {
            assertThat(withoutSurrogateKeys(once.versions(kind)))
                    .containsExactlyInAnyOrderElementsOf(withoutSurrogateKeys(shown.versions(kind)));
        }
        star.facts().forEach(fact -> assertThat(once.rows(fact)).isEqualTo(shown.rows(fact)));
    }

    private void rebuild() {
        ShownStar loaded = shown;
        run(pieces, "rebuild " + pick(random, List.of(Kind.values())).table());
        assertThat(inPieces("rebuild " + pick(random, star.facts()).name())).isEqualTo(loaded);

        Kind kind = pick(random, List.of(Kind.values()));
        star.remap(kind);
        star.writeMappings(pieces.cli());
        ShownStar remapped = inPieces("rebuild " + kind.table());
        Rule.REBUILD_GIVES_NEW_KEYS.note(REACHED, star.facts().stream().anyMatch(fact -> !remapped.keys(fact)
                .equals(loaded.keys(fact))));
    }

    /** Whatever is erased, every version stays where it was, and every fact with its versions. */
    private void eraseSomething() {
        Map.Entry<String, String> target = pick(
                random,
                List.of(
                        Map.entry("dbo.city", "name,note"),
                        Map.entry("dbo.customer", "credit"),
                        Map.entry("dbo.line", "quantity")));
        ShownStar before = shown;
        for (Map<String, @Nullable String> row : steps.get(steps.size() - 1).rows(target.getKey()).stream()
                .limit(1)
                .toList()) {
            String id = row.get("id");
            ShownStar erased = inPieces(
                    "erase %s %s --columns %s --reason 17 --yes".formatted(target.getKey(), id, target.getValue()));
            assertThat(openings(erased)).containsAll(openings(before));
            if (openings(erased).size() == openings(before).size()) {
                star.facts().forEach(fact -> assertThat(erased.keys(fact)).isEqualTo(before.keys(fact)));
            }
            if (target.getKey().equals("dbo.line")) {
                assertThat(erased.tables().get("sales"))
                        .filteredOn(sale -> id.equals(sale.get("id")))
                        .allMatch(sale -> sale.get("quantity") == null && sale.get("amount") == null);
            }
        }
        run(pieces, "verify");
    }

    private static List<String> openings(ShownStar star) {
        return Stream.of(Kind.values())
                .flatMap(kind -> star.versions(kind).stream()
                        .map(row -> kind
                                + Stream.of("surrogate_key", "opened_lsn", "valid_from")
                                        .map(row::get)
                                        .toList()
                                        .toString()))
                .toList();
    }

    private static void run(LiveProject project, String command) {
        project.cli().run(command.split(" ")).expect(0);
    }
}
