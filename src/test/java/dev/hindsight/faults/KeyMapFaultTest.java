package dev.hindsight.faults;

import static dev.hindsight.faults.JoinedExample.JOINED;
import static dev.hindsight.faults.JoinedExample.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.faults.Victim.Place;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A key map commits apart from its dimension. No kill between the two may change, double or skip a surrogate key. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It sends SIGKILL")
class KeyMapFaultTest {
    private static final String SEALS_ENTRIES = "dev.hindsight.archive.Archive.seal";
    private static final Map<Story, Outcome> UNDISTURBED = new EnumMap<>(Story.class);

    /** A command that writes to the map, and how many of its commits do. */
    enum Story {
        FIRST_LOAD(2, "load"),
        LATER_LOAD(1, "load"),
        GAINS_A_JOIN(2, "rebuild dim_customer"),
        /** After the kill the plain mapping loads on, and gives some of the numbers that the map has given too. */
        GAINS_A_JOIN_LATER(2, "rebuild dim_customer"),
        /** Only the band tells two versions of customer 3 apart. */
        ERASE(1, "erase dbo.customer 3 --columns credit_limit --reason asked --yes");

        private final int mapCommits;
        private final String[] command;

        Story(int mapCommits, String command) {
            this.mapCommits = mapCommits;
            this.command = command.split(" ");
        }
    }

    /** The entries are a set, since an erasure that is run again records its boundaries again. */
    private record Outcome(SortedMap<Long, String> versions, List<String> contents, List<String> entries) {
        static Outcome of(JoinedExample project) {
            return new Outcome(
                    project.versions(),
                    project.contents(),
                    project
                            .column("select distinct concat(kind, ' ', surrogate_key, ' ', archive_row) from "
                                    + mapOf(project))
                            .stream()
                            .sorted()
                            .toList());
        }
    }

    @TempDir
    Path root;

    private int projects;

    /** The moment at which the map is furthest ahead of its dimension, and for a first load the moment before. */
    @ParameterizedTest
    @CsvSource({
        "FIRST_LOAD, POSTGRESQL, before",
        "LATER_LOAD, POSTGRESQL, after",
        "GAINS_A_JOIN_LATER, DUCKDB, after",
        "ERASE, DUCKDB, after"
    })
    void aKillAtTheMapsLastCommit(Story story, TestEngine engine, String side) throws Exception {
        Place place = side.equals("before") ? Place.BEFORE_COMMIT : Place.AFTER_COMMIT;
        assertThat(survivesAKill(story, engine, place.within(SEALS_ENTRIES), story.mapCommits))
                .isTrue();
    }

    @ParameterizedTest
    @MethodSource("soaked")
    @EnabledIfSystemProperty(
            named = "hindsight.soak",
            matches = ".+",
            disabledReason = "Part of the soak; see docs/faults.md")
    void aKillAtEachCommitOfTheMap(Story story, TestEngine engine) throws Exception {
        for (int commit = 1; commit <= story.mapCommits; commit++) {
            for (Place side : List.of(Place.BEFORE_COMMIT, Place.AFTER_COMMIT)) {
                assertThat(survivesAKill(story, engine, side.within(SEALS_ENTRIES), commit))
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("soaked")
    @EnabledIfSystemProperty(
            named = "hindsight.soak",
            matches = ".+",
            disabledReason = "Part of the soak; see docs/faults.md")
    void aKillAtEveryCommitBoundary(Story story, TestEngine engine) throws Exception {
        int commits = 0;
        while (survivesAKill(story, engine, Place.BEFORE_COMMIT, commits + 1)) {
            assertThat(survivesAKill(story, engine, Place.AFTER_COMMIT, ++commits))
                    .isTrue();
        }
        assertThat(commits).isGreaterThan(story.mapCommits);
        System.out.println(engine + ": " + story + " was killed at each of " + 2 * commits + " boundaries");
    }

    static Stream<Arguments> soaked() {
        return Stream.of(TestEngine.values())
                .flatMap(engine -> Stream.of(Story.values()).map(story -> Arguments.of(story, engine)));
    }

    /** False if the command ended before it came to the place for the nth time. */
    private boolean survivesAKill(Story story, TestEngine engine, Place place, int nth) throws Exception {
        JoinedExample project = before(story, engine);
        SortedMap<Long, String> seenBefore = project.versions();
        try (Victim victim = new Victim(project.folder(), place, story.command)) {
            if (!victim.reach(nth)) {
                victim.result().expect(0);
                return false;
            }
            assertThat(victim.kill()).isTrue();
        }
        SortedMap<Long, String> seenAfter = project.versions();
        SortedMap<Long, String> seenLater = seenAfter;
        if (story == Story.GAINS_A_JOIN_LATER) {
            // Once the rebuild has committed, only another could take the join away.
            seenLater = project.map(seenAfter.equals(seenBefore) ? PLAIN : JOINED)
                    .addDay()
                    .run("load")
                    .run("verify")
                    .versions();
            project.map(JOINED);
        }
        Outcome outcome = Outcome.of(project.run(story.command));
        project.run("verify");

        String kill = story + " on " + engine + ", killed " + (place.atEnd() ? "after" : "before") + " commit " + nth;
        for (SortedMap<Long, String> seen : List.of(seenBefore, seenAfter, seenLater)) {
            assertThat(outcome.versions().entrySet()).as(kill).containsAll(seen.entrySet());
        }
        assertDense(project, outcome.versions(), kill);
        Outcome undisturbed = UNDISTURBED.computeIfAbsent(story, this::undisturbed);
        if (story == Story.GAINS_A_JOIN_LATER) {
            // Which numbers the joined versions get depends on how many the killed rebuild gave.
            assertThat(outcome.versions().values())
                    .as(kill)
                    .containsExactlyInAnyOrderElementsOf(undisturbed.versions().values());
        } else {
            assertThat(outcome).as(kill).isEqualTo(undisturbed);
        }
        return true;
    }

    private JoinedExample before(Story story, TestEngine engine) {
        JoinedExample project = new JoinedExample(root.resolve("project" + ++projects), engine).addDay();
        return switch (story) {
            case FIRST_LOAD -> project.map(JOINED);
            case LATER_LOAD -> project.map(JOINED).run("load").addDay();
            case GAINS_A_JOIN, GAINS_A_JOIN_LATER ->
                project.map(PLAIN).run("load").map(JOINED);
            case ERASE -> project.map(JOINED).run("load");
        };
    }

    private Outcome undisturbed(Story story) {
        JoinedExample project = before(story, TestEngine.DUCKDB);
        if (story == Story.GAINS_A_JOIN_LATER) {
            project.map(PLAIN).addDay().run("load").map(JOINED);
        }
        Outcome outcome = Outcome.of(project.run(story.command));
        assertThat(outcome.entries()).anyMatch(entry -> entry.startsWith(story == Story.ERASE ? "boundary" : "key"));
        return outcome;
    }

    /** Above the inherited numbers, each that the map has given is a version's, and there is no hole. */
    private static void assertDense(JoinedExample project, SortedMap<Long, String> versions, String kill) {
        String map = mapOf(project);
        long inherited =
                Long.parseLong(project.column("select max(surrogate_key) from " + map + " where kind = 'inherited'")
                        .get(0));
        List<Long> dense = LongStream.rangeClosed(inherited + 1, versions.lastKey())
                .boxed()
                .toList();
        assertThat(versions.tailMap(inherited + 1).keySet())
                .as(kill)
                .isNotEmpty()
                .containsExactlyElementsOf(dense);
        assertThat(project.column("select surrogate_key from " + map + " where kind = 'key' and surrogate_key > "
                        + inherited + " order by 1"))
                .as(kill)
                .map(Long::valueOf)
                .isEqualTo(dense);
    }

    private static String mapOf(JoinedExample project) {
        return "hindsight_keys_"
                + project.column("select table_id from hindsight_tables where source_table = 'customer'")
                        .get(0);
    }
}
