package dev.hindsight.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import dev.hindsight.warehouse.NothingLoaded;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills loads of a star at random moments while a twin warehouse loads undisturbed. See docs/faults.md. */
@EnabledIfSystemProperty(named = "hindsight.soak", matches = "\\d+", disabledReason = "Long; see docs/faults.md")
class SoakTest {
    private static final List<String> TABLES = List.of("dbo.customer", "dbo.item", "dbo.sale");

    /** In each table {@code other} is a key of the others, which they may not have yet. */
    private static final String COLUMNS = "id int primary key, city nvarchar(20), size int, other int";

    private static final Map<String, String> MAPPINGS = Map.of(
            "customer",
            "source: dbo.customer\ndimension: dim_customer\n",
            "item",
            """
            source: dbo.item
            dimension: dim_item
            unknown_member: true
            columns: { city: 2, size: 1, previous_city: { from: city, scd: 3 } }
            """,
            "buyer",
            """
            source: dbo.customer
            dimension: dim_buyer
            unknown_member: true
            join: { favourite: { table: dbo.item, on: favourite.id = other } }
            where: size <> 8
            columns: { city: 2, favourite_city: { from: favourite.city, scd: 2 }, size: 1 }
            """,
            "sale",
            """
            source: dbo.sale
            fact: fact_sale
            deletes: remove
            lookups:
              buyer_key: { dimension: dim_buyer, key: [other], missing: infer }
              item_key: { dimension: dim_item, key: [other], at: current }
            """);
    private static final int KEYS = 200;
    private static final int ROUNDS_PER_WAREHOUSE = 5;
    private static final int KILLS_PER_ROUND = 5;
    private static final String DONE = "all committed";

    @TempDir
    Path root;

    private final Random random = new Random(Long.getLong("hindsight.seed", 17));
    private final Map<String, Integer> landed = new TreeMap<>();
    private final Set<List<Object>> present = new HashSet<>();
    private int kills;

    /** How long a load has been taking once it is at its warehouse, so that kills fall all over that time. The first is timed. */
    private Duration span = Duration.ofDays(1);

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void randomKillsLoseAndDoubleNothing(TestEngine engine) throws Exception {
        for (int life = 0; kills < Integer.getInteger("hindsight.soak"); life++) {
            try (StandIn server = StandIn.start()) {
                live(server, engine, root.resolve("life" + life));
            }
        }
    }

    private void live(StandIn server, TestEngine engine, Path folder) throws Exception {
        present.clear();
        TABLES.forEach(table -> server.createTable(table, COLUMNS));
        write(server);
        TABLES.forEach(server::enable);
        String twinUrl = engine.freshUrl(folder.resolve("twin"));
        String url = engine.freshUrl(folder.resolve("killed"));
        Cli twin = project(folder.resolve("twin"), server, twinUrl);
        Cli killed = project(folder.resolve("killed"), server, url);
        List<String> before = List.of();
        for (int round = 0; round < ROUNDS_PER_WAREHOUSE && kills < Integer.getInteger("hindsight.soak"); round++) {
            write(server);
            twin.run("load").expect(0);
            List<String> expected = Contents.of(twinUrl);
            assertThat(expected).anyMatch(row -> row.startsWith("fact_sale")).anyMatch(row -> row.contains("inferred"));
            String left = "";
            for (int i = 0;
                    i < KILLS_PER_ROUND && !left.equals(DONE) && kills < Integer.getInteger("hindsight.soak");
                    i++) {
                if (!killOnce(folder.resolve("killed"))) {
                    break;
                }
                kills++;
                left = progress(url, before, expected);
                landed.merge(left, 1, Integer::sum);
            }
            killed.run("load").expect(0);
            assertThat(Contents.of(url)).isEqualTo(expected);
            killed.run("verify").expect(0);
            System.out.println(engine + ": " + kills + " kills survived, which left " + landed);
            before = expected;
        }
    }

    private boolean killOnce(Path folder) throws Exception {
        try (Victim victim = new Victim(folder, Victim.Place.OPENING, "load")) {
            assertThat(victim.reach(1)).isTrue();
            victim.release();
            long start = System.nanoTime();
            if (!victim.endsWithin(Duration.ofNanos((long) (span.toNanos() * random.nextDouble()))) && victim.kill()) {
                span = span.plus(span.dividedBy(20));
                return true;
            }
            victim.result().expect(0);
            span = Duration.ofNanos(System.nanoTime() - start);
            return false;
        }
    }

    private static String progress(String url, List<String> before, List<String> expected) {
        List<String> found;
        try {
            found = Contents.of(url);
        } catch (NothingLoaded e) {
            return "no warehouse yet";
        }
        return found.equals(before) ? "nothing committed" : found.equals(expected) ? DONE : "part committed";
    }

    private static Cli project(Path folder, StandIn server, String url) {
        Cli cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source: { url: '%s', user: %s, password: %s }\nwarehouse: { url: '%s' }\n"
                                .formatted(server.url(), StandIn.USER, StandIn.PASSWORD, url));
        MAPPINGS.forEach((name, mapping) -> cli.write("mappings/" + name + ".yaml", mapping));
        return cli;
    }

    private void write(StandIn server) {
        for (int i = 0; i < 20; i++) {
            server.commit(tx -> IntStream.range(0, 10).forEach(unused -> change(tx)));
        }
    }

    private void change(Transaction tx) {
        String table = TABLES.get(random.nextInt(TABLES.size()));
        int id = random.nextInt(KEYS);
        if (present.add(List.of(table, id))) {
            tx.insert(table, id, "city " + random.nextInt(9), 0, random.nextInt(KEYS));
        } else if (random.nextInt(6) == 0) {
            present.remove(List.of(table, id));
            tx.delete(table, id);
        } else if (random.nextBoolean()) {
            tx.update(table, id, "other", random.nextInt(KEYS));
        } else {
            tx.update(table, id, "city", "city " + random.nextInt(9), "size", random.nextInt(9));
        }
    }
}
