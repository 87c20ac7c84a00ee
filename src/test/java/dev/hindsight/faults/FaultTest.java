package dev.hindsight.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.cli.Cli;
import dev.hindsight.faults.Victim.Place;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After each fault in a real process, the next load ends with exactly the rows of an undisturbed one. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It sends SIGKILL")
class FaultTest {
    private static final String[] ERASE = {
        "erase", "dbo.customer", "1", "--columns", "email,city", "--reason", "request 17", "--yes"
    };
    private static final Map<List<Object>, List<String>> UNDISTURBED = new HashMap<>();

    /** Fewer than a load of the example makes, and than an erasure makes. */
    private static final int LOAD_COMMITS = 15;

    private static final int ERASE_COMMITS = 4;

    @TempDir
    Path root;

    private Path folder;
    private Cli cli;
    private String url;
    private int projects;

    private void freshProject(TestEngine engine) throws IOException {
        freshProject(engine::urlFromTemplate);
    }

    private void freshProject(Function<Path, String> warehouse) throws IOException {
        folder = Files.createDirectories(root.resolve("project" + ++projects));
        url = warehouse.apply(folder);
        cli = new Cli(folder);
        // Joined dimensions and facts have fault tests of their own.
        cli.write("mappings/orders.yaml", "source: dbo.orders\n");
        for (String mapping : List.of("customer.yaml", "product.yaml")) {
            cli.write("mappings/" + mapping, Files.readString(Path.of("mappings", mapping)));
        }
        configure(url);
    }

    private void configure(String warehouse) {
        cli.write(
                "hindsight.yaml",
                """
                source: { extracts: '%s', time_zone: Europe/Berlin }
                warehouse: { url: '%s' }
                """
                        .formatted(Path.of("example/extracts").toAbsolutePath(), warehouse));
    }

    private void assertRecovers(TestEngine engine, String... command) throws IOException {
        cli.run(command).expect(0);
        cli.run("verify").expect(0);
        List<String> recovered = Contents.of(url);
        List<Object> key = List.of(engine, command[0]);
        if (!UNDISTURBED.containsKey(key)) {
            freshProject(engine);
            cli.run("load").expect(0);
            cli.run(command).expect(0);
            UNDISTURBED.put(key, Contents.of(url));
        }
        assertThat(recovered).hasSizeGreaterThan(300).isEqualTo(UNDISTURBED.get(key));
    }

    /** False if the command makes fewer commits. Boundaries count from 0, before and after each commit in turn. */
    private boolean killAt(int boundary, TestEngine engine, String... command) throws Exception {
        freshProject(engine);
        if (!command[0].equals("load")) {
            cli.run("load").expect(0);
        }
        try (Victim victim =
                new Victim(folder, boundary % 2 == 0 ? Place.BEFORE_COMMIT : Place.AFTER_COMMIT, command)) {
            if (!victim.reach(boundary / 2 + 1)) {
                victim.result().expect(0);
                return false;
            }
            assertThat(victim.kill()).isTrue();
        }
        assertRecovers(engine, command);
        return true;
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aKillAtSeededCommitBoundaries(TestEngine engine) throws Exception {
        Random random = new Random(Long.getLong("hindsight.seed", 17) + engine.ordinal());
        assertThat(killAt(2 * random.nextInt(LOAD_COMMITS), engine, "load")).isTrue();
        assertThat(killAt(2 * random.nextInt(LOAD_COMMITS) + 1, engine, "load")).isTrue();
        assertThat(killAt(random.nextInt(2 * ERASE_COMMITS), engine, ERASE)).isTrue();
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    @EnabledIfSystemProperty(
            named = "hindsight.soak",
            matches = ".+",
            disabledReason = "Part of the soak; see docs/faults.md")
    void aKillAtEveryCommitBoundary(TestEngine engine) throws Exception {
        for (String[] command : List.of(new String[] {"load"}, ERASE)) {
            int boundary = 0;
            while (killAt(boundary, engine, command)) {
                boundary++;
            }
            assertThat(boundary).isGreaterThanOrEqualTo(2 * (command == ERASE ? ERASE_COMMITS : LOAD_COMMITS));
            System.out.println(engine + ": " + command[0] + " was killed at each of " + boundary + " boundaries");
        }
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aSecondLoadIsRefusedAndADeadOnesLockHoldsNobody(TestEngine engine) throws Exception {
        freshProject(engine);
        try (Victim first = new Victim(folder, Place.MID_BATCH, "load")) {
            assertThat(first.reach(4)).isTrue();
            assertThat(cli.run("load").expect(1).err()).containsIgnoringCase("another");
            assertThat(first.kill()).isTrue();
        }
        assertRecovers(engine, "load");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aKillWhileTheFixedTablesAreMade(TestEngine engine) throws Exception {
        freshProject(engine::freshUrl);
        try (Victim victim = new Victim(folder, Place.CHANGELOG, "load")) {
            assertThat(victim.reach(1)).isTrue();
            assertThat(victim.kill()).isTrue();
        }
        assertRecovers(engine, "load");
    }

    private Relay throughRelay() throws IOException {
        freshProject(TestEngine.POSTGRESQL);
        int port = URI.create(url.substring("jdbc:".length())).getPort();
        Relay relay = new Relay(port);
        configure(url.replace("localhost:" + port, "127.0.0.1:" + relay.port()));
        return relay;
    }

    @Test
    void theWarehouseConnectionIsCutInMidBatch() throws Exception {
        try (Relay relay = throughRelay();
                Victim victim = new Victim(folder, Place.MID_BATCH, "load")) {
            assertThat(victim.reach(3)).isTrue();
            relay.cut();
            victim.release();
            assertThat(victim.result().expect(1).err()).contains("the connection was cut");
            assertRecovers(TestEngine.POSTGRESQL, "load");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCommitWhoseOutcomeIsUnknown(boolean arrives) throws Exception {
        try (Relay relay = throughRelay();
                Victim victim = new Victim(folder, Place.BEFORE_COMMIT, "load")) {
            assertThat(victim.reach(5)).isTrue();
            long before = sealedRows();
            if (arrives) {
                relay.dropNextReply();
            } else {
                relay.cut();
            }
            victim.release();
            assertThat(victim.result().expect(1).err()).contains("The last commit was not confirmed");
            assertThat(relay.droppedReply().contains("COMMIT")).isEqualTo(arrives);
            assertThat(sealedRows() > before).as("the commit took effect").isEqualTo(arrives);
            assertRecovers(TestEngine.POSTGRESQL, "load");
        }
    }

    private long sealedRows() {
        return Long.parseLong(TestEngine.column(url, "select coalesce(sum(last_row), 0) from hindsight_positions")
                .get(0));
    }

    /** The kernel refuses to let any file of the process grow, which needs no privilege. */
    @Test
    void aFullDiskUnderDuckDb() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/prlimit")), "It needs prlimit, from util-linux");
        freshProject(TestEngine.DUCKDB);
        try (Victim victim = new Victim(folder, Place.MID_BATCH, "load")) {
            assertThat(victim.reach(3)).isTrue();
            long room = Files.size(Path.of(url.substring("jdbc:duckdb:".length()) + ".wal")) + 100;
            assertThat(new ProcessBuilder("/usr/bin/prlimit", "--pid", String.valueOf(victim.pid()), "--fsize=" + room)
                            .start()
                            .waitFor())
                    .isZero();
            victim.release();
            assertThat(victim.result().expect(1).err()).contains("run out of disk space");
        }
        assertRecovers(TestEngine.DUCKDB, "load");
    }

    /** The server is shared by all tests, so a trigger raises its error for a full disk, part way through a COPY. */
    @Test
    void aFullDiskUnderPostgres() throws Exception {
        freshProject(TestEngine.POSTGRESQL);
        try (Victim victim = new Victim(folder, Place.AFTER_COMMIT, "load")) {
            assertThat(victim.reach(8)).isTrue();
            TestEngine.execute(
                    url,
                    "create function no_room() returns trigger language plpgsql as $$ begin raise disk_full using message = 'No space left on device'; end $$",
                    "create trigger no_room before insert on archive_dbo_orders for each row when (new._row > 120) execute function no_room()");
            victim.release();
            assertThat(victim.result().expect(1).err()).contains("run out of disk space");
        }
        TestEngine.execute(url, "drop function no_room cascade");
        assertRecovers(TestEngine.POSTGRESQL, "load");
    }

    @Test
    void theLoadIsADeadlocksVictimInTheWarehouse() throws Exception {
        freshProject(TestEngine.POSTGRESQL);
        try (Victim victim = new Victim(folder, Place.MID_BATCH, "load")) {
            // The second export's first table, whose rows are being written and whose seals come next.
            assertThat(victim.reach(7)).isTrue();
            CompletableFuture<Void> rival = CompletableFuture.runAsync(
                    () -> TestEngine.execute(
                            url,
                            "do $$ begin set local deadlock_timeout = '1h'; lock hindsight_seals; lock archive_dbo_customer; end $$"));
            String waiting = "select 1 from pg_locks where not granted and relation = 'archive_dbo_customer'::regclass";
            while (TestEngine.column(url, waiting).isEmpty()) {
                assertThat(rival).isNotDone();
            }
            victim.release();
            assertThat(victim.result().expect(1).err()).contains("deadlock");
            rival.join();
        }
        assertRecovers(TestEngine.POSTGRESQL, "load");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aRebuildThatIsKilledLeavesTheOldDimensionWhole(TestEngine engine) throws Exception {
        freshProject(engine);
        cli.run("load").expect(0);
        List<String> before = Contents.of(url);
        cli.write("other/customer.yaml", "source: dbo.customer\ndimension: dim_customer\ncolumns: { city: 1 }\n")
                .write("other.yaml", "warehouse: { url: '%s' }\nmappings: other\n".formatted(url));
        Place refilled = new Place("dev.hindsight.dimension.DimensionViews", "define", true);
        try (Victim victim = new Victim(folder, refilled, "-c", "other.yaml", "rebuild", "dim_customer")) {
            assertThat(victim.reach(1)).isTrue();
            assertThat(victim.kill()).isTrue();
        }
        assertThat(Contents.of(url)).isEqualTo(before);
        cli.run("verify").expect(0);
    }
}
