package dev.hindsight.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.faults.Victim.Place;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** No kill leaves a fact with a key that its dimension lacks, changes a surrogate key, or leaves part of an adoption. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It sends SIGKILL")
class StarFaultTest {
    /** Those two cities' customers are inferred. On the second day customer 4 moves out, and customer 12 comes. */
    private static final String DIMENSION = JoinedExample.PLAIN
            + """
              credit_limit: 2
            unknown_member: true
            where: city NOT IN ('Porto', 'Gdańsk')
            """;

    /** Customer 3's versions merge, 11 takes over its inferred row, and 7 loses its version and gets one. */
    private static final String CHANGED =
            JoinedExample.PLAIN + "unknown_member: true\nwhere: city NOT IN ('Leeds', 'Gdańsk')\n";

    private static final String ORDERS =
            """
            source: dbo.orders
            fact: fact_order
            deletes: remove
            lookups:
              customer_key: { dimension: dim_customer, key: [customer_id], missing: infer }
              customer_now_key: { dimension: dim_customer, key: [customer_id], at: current }
            """;

    private static final String AMOUNTS =
            """
            source: dbo.orders
            fact: fact_amount
            deletes: keep
            columns:
              amount:
            lookups:
              customer_key: { dimension: dim_customer, key: [customer_id], at: ordered_at, missing: infer }
            """;

    private static final Map<String, List<String>> LOOKUPS =
            Map.of("fact_order", List.of("customer_key", "customer_now_key"), "fact_amount", List.of("customer_key"));

    /** Its low keys are those that a built dimension has given to other customers. */
    private static final String OLD_ROWS =
            """
            old_key,id,name,city,starts,ends
            1,8,Harbour Café,Oslo,2020-01-01,NULL
            2,1,Alder Bakery,Hamar,2019-01-01,2021-05-31
            3,1,Alder Bakery,Oslo,2021-06-01,NULL
            40,3,Cobalt Café,Lyon,NULL,9999-12-31
            41,4,Dune Grocers,Faro,2019-01-01,NULL
            """;

    private static final String ADOPT = "adopt dim_customer --file old.csv --surrogate-key old_key --valid-from starts"
            + " --valid-to ends --cutover 0x0000002A000001A80020 --yes";

    enum Story {
        FIRST_LOAD("load"),
        LATER_LOAD("load"),
        REBUILD("rebuild dim_customer"),
        ADOPTION(ADOPT),
        ADOPTION_UNDER_FACTS(ADOPT + " --replace");

        private final String[] command;

        Story(String command) {
            this.command = command.split(" ");
        }

        boolean adopts() {
            return command[0].equals("adopt");
        }
    }

    /** What a command does when nothing kills it. */
    private record Undisturbed(int commits, Map<String, List<String>> rows) {}

    @TempDir
    Path root;

    private int projects;

    /** The last commits are those of the key map, the dimension and the facts. */
    @ParameterizedTest
    @CsvSource({
        "FIRST_LOAD, DUCKDB",
        "LATER_LOAD, POSTGRESQL",
        "REBUILD, POSTGRESQL",
        "ADOPTION, DUCKDB",
        "ADOPTION_UNDER_FACTS, POSTGRESQL"
    })
    void aKillAtASeededCommit(Story story, TestEngine engine) throws Exception {
        Undisturbed undisturbed = undisturbed(story, engine);
        Random random = new Random(Long.getLong("hindsight.seed", 17) + story.ordinal());
        int commit = undisturbed.commits() - random.nextInt(Math.min(undisturbed.commits(), 5));
        assertSurvives(story, engine, Place.BEFORE_COMMIT, commit, undisturbed);
    }

    /** Just after one commit the warehouse holds what it does just before the next, so only the last needs both. */
    @ParameterizedTest
    @MethodSource("soaked")
    @EnabledIfSystemProperty(
            named = "hindsight.soak",
            matches = ".+",
            disabledReason = "Part of the soak; see docs/faults.md")
    void aKillAtEveryCommit(Story story, TestEngine engine) throws Exception {
        Undisturbed undisturbed = undisturbed(story, engine);
        for (int commit = 1; commit <= undisturbed.commits(); commit++) {
            assertSurvives(story, engine, Place.BEFORE_COMMIT, commit, undisturbed);
        }
        assertSurvives(story, engine, Place.AFTER_COMMIT, undisturbed.commits(), undisturbed);
        System.out.println(engine + ": " + story + " was killed " + (undisturbed.commits() + 1) + " times");
    }

    static Stream<Arguments> soaked() {
        return Stream.of(TestEngine.values())
                .flatMap(engine -> Stream.of(Story.values()).map(story -> Arguments.of(story, engine)));
    }

    private Undisturbed undisturbed(Story story, TestEngine engine) throws Exception {
        JoinedExample project = before(story, engine);
        List<String> keysBefore = keysOfFacts(project);
        int commits;
        try (Victim victim = new Victim(project.folder(), Place.BEFORE_COMMIT, story.command)) {
            commits = victim.count();
            victim.result().expect(0);
        }
        if (story.adopts()) {
            project.run("load");
        }
        assertThat(project.export("dim_customer"))
                .map(row -> row.get("opened_by").asText())
                .contains("inferred", story.adopts() ? "adopted" : "initial");
        assertThat(keysOfFacts(project)).isNotEmpty().isNotEqualTo(keysBefore);
        return new Undisturbed(commits, rows(project));
    }

    private void assertSurvives(Story story, TestEngine engine, Place place, int commit, Undisturbed undisturbed)
            throws Exception {
        String kill = "%s on %s, killed %s commit %d of %d"
                .formatted(story, engine, place.atEnd() ? "after" : "before", commit, undisturbed.commits());
        JoinedExample project = before(story, engine);
        List<String> sizesBefore = sizes(project);
        try (Victim victim = new Victim(project.folder(), place, story.command)) {
            assertThat(victim.reach(commit)).as(kill).isTrue();
            assertThat(victim.kill()).isTrue();
        }
        boolean leftNothing = sizes(project).equals(sizesBefore);
        assertThat(project.versions().keySet().stream().map(String::valueOf))
                .as(kill)
                .containsAll(keysOfFacts(project));
        project.run("verify");

        // An adoption that left anything has to be whole, so that a load alone finishes the work.
        if (!story.adopts() || leftNothing) {
            project.run(story.command);
        }
        if (story.adopts()) {
            project.run("load");
        }
        assertThat(rows(project.run("verify"))).as(kill).isEqualTo(undisturbed.rows());
    }

    private JoinedExample before(Story story, TestEngine engine) {
        JoinedExample project = new JoinedExample(root.resolve("project" + ++projects), engine)
                .addDay()
                .map(DIMENSION)
                .write("mappings/fact_order.yaml", ORDERS)
                .write("mappings/fact_amount.yaml", AMOUNTS)
                .write("old.csv", OLD_ROWS);
        return switch (story) {
            case FIRST_LOAD -> project;
            case LATER_LOAD -> built(project, engine).addDay();
            case REBUILD -> built(project, engine).map(CHANGED);
            case ADOPTION -> project.run("load", "--archive-only");
            case ADOPTION_UNDER_FACTS -> built(project, engine);
        };
    }

    /** DuckDB cannot add a foreign key to a table. */
    private static JoinedExample built(JoinedExample project, TestEngine engine) {
        project.run("load");
        if (engine == TestEngine.POSTGRESQL) {
            LOOKUPS.forEach((fact, lookups) -> lookups.forEach(lookup ->
                    project.execute("alter table %s add foreign key (%s) references dim_customer (surrogate_key)"
                            .formatted(fact, lookup))));
        }
        return project;
    }

    private static List<String> keysOfFacts(JoinedExample project) {
        List<String> keys = new ArrayList<>();
        LOOKUPS.forEach((fact, lookups) -> project.export(fact)
                .forEach(row ->
                        lookups.forEach(lookup -> keys.add(row.get(lookup).asText()))));
        return keys;
    }

    /** With their surrogate keys. */
    private static Map<String, List<String>> rows(JoinedExample project) {
        SortedMap<String, List<String>> rows = new TreeMap<>();
        Stream.concat(Stream.of("dim_customer"), LOOKUPS.keySet().stream())
                .forEach(table -> rows.put(
                        table,
                        project.export(table).stream().map(JsonNode::toString).toList()));
        return rows;
    }

    /** Every table with its count of rows, but for the log of runs, which rightly keeps a killed one. */
    private static List<String> sizes(JoinedExample project) {
        List<String> tables = project.column("select table_name from information_schema.tables"
                + " where table_schema = current_schema() and table_type = 'BASE TABLE'"
                + " and table_name <> 'hindsight_runs'");
        return project.column(tables.stream()
                .map(table -> "select '%1$s ' || count(*) from \"%1$s\"".formatted(table))
                .collect(Collectors.joining(" union all ", "", " order by 1")));
    }
}
