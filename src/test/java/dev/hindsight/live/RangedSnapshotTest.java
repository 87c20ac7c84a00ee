package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A first snapshot of twelve rows, in ranges of two. */
class RangedSnapshotTest extends LiveLoads {
    private static final int ROWS = 12;
    private static final int PERMISSION_DENIED = 229;
    private static final String WARNING = "warning: " + CUSTOMER;
    private static final String UNFINISHED = "has only part of its first snapshot";

    private static final String EVERY_TYPE =
            """
            source: dbo.customer
            dimension: dim_customer
            columns:
              city: 2
              first_city: { from: city, scd: 0 }
              last_city: { from: city, scd: 1 }
              final_city: { from: city, scd: 1-current }
              previous_city: { from: city, scd: 3 }
            """;

    @TempDir
    private Path other;

    @BeforeEach
    void enableOnTwelveRows() {
        server.commit(tx -> IntStream.rangeClosed(1, ROWS).forEach(id -> tx.insert(CUSTOMER, id, "Oslo")));
        server.enable(CUSTOMER);
        rangesOf(2);
        loader.cli.write("mappings/customer.yaml", EVERY_TYPE);
    }

    static IntStream seeds() {
        return RandomLifeTest.seeds();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void equalsOneScanWhateverIsWrittenMeanwhile(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        rangesOf(1 + random.nextInt(4));
        if (random.nextBoolean()) {
            server.allowSnapshotIsolation();
        }
        Fault writes = server.faults()
                .afterRows(1 + random.nextInt(2), CUSTOMER)
                .times(ROWS)
                .run(() -> {
                    server.pauseCapture();
                    write(random);
                });
        server.faults().atStatement(1, SCANS).times(Integer.MAX_VALUE).run(() -> {
            if (random.nextInt(3) > 0) {
                server.resumeCapture();
            }
        });
        server.faults().afterRows(1 + random.nextInt(ROWS), CUSTOMER).cutConnection();
        server.faults().atStatement(2 + random.nextInt(6), CUSTOMER).fail(PERMISSION_DENIED);

        if (loader.load().status() != 0) {
            write(random);
            assertThat(loader.load().expect(0).err()).doesNotContain(WARNING);
        }

        assertThat(writes.fired()).isPositive();
        server.faults().clear();
        server.resumeCapture();
        assertEqualsOneScan();
    }

    /** Keys move ahead of the scan and behind it, and some transactions leave a row as it was. */
    private void write(Random random) {
        int id = 1 + random.nextInt(ROWS + 3);
        int to = random.nextInt(ROWS + 6) - 1;
        List<Object> present =
                server.rows(CUSTOMER).stream().map(row -> row.get(0)).toList();
        String city = "City " + random.nextInt(1000);
        if (!present.contains(id)) {
            insert(id, city);
            return;
        }
        Object now = server.rows(CUSTOMER).get(present.indexOf(id)).get(1);
        server.commit(tx -> {
            switch (random.nextInt(4)) {
                case 0 -> tx.delete(CUSTOMER, id);
                case 1 -> tx.update(CUSTOMER, id, "id", present.contains(to) ? id : to, "city", city);
                case 2 -> tx.update(CUSTOMER, id, "city", city).update(CUSTOMER, id, "city", now);
                default -> tx.update(CUSTOMER, id, "city", city);
            }
        });
    }

    @Test
    void anUnfinishedOneSaysSoAndGoesOnWhereItWasEvenFromABackup() {
        int archived = stopHalfway();
        List<JsonNode> before = loader.dimension();
        assertThat(before).hasSize(archived);
        assertThat(loader.status().required("snapshot_unfinished").asBoolean()).isTrue();
        assertThat(loader.cli.run("status").expect(0).err()).contains(UNFINISHED);
        assertThat(loader.cli.run("history", CUSTOMER, "12").err()).contains("only part of its snapshot");
        move(11, "Bern");
        assertThat(loader.load("--no-snapshot").expect(0).err())
                .contains(UNFINISHED)
                .doesNotContain("never had");
        assertThat(loader.load("--dry-run").expect(0).err()).contains("does not count");
        String backup = other.resolve("backup").toString();
        loader.cli.run("backup", backup).expect(0);
        loader = Loader.live(other.resolve("restored"), server, TestEngine.DUCKDB);
        loader.cli.write("mappings/customer.yaml", EVERY_TYPE);
        loader.cli.run("restore", backup).expect(0);
        Fault scanned = countScannedRows();

        assertThat(loader.load().expect(0).err()).doesNotContain(WARNING);

        assertThat(scanned.fired()).isEqualTo(ROWS - archived);
        assertThat(loader.status().required("snapshot_unfinished").asBoolean()).isFalse();
        assertThat(loader.dimension()).containsAll(before);
        assertEqualsOneScan();
    }

    @Test
    void equalsOneScanOnPostgreSql() {
        loader = Loader.live(other.resolve("postgresql"), server, TestEngine.POSTGRESQL);
        loader.cli.write("mappings/customer.yaml", EVERY_TYPE);
        move(2, "Bern");
        server.faults().atStatement(3, CUSTOMER).run(() -> delete(ROWS));

        assertThat(loader.load().expect(0).err()).doesNotContain(WARNING);

        assertEqualsOneScan();
    }

    @Test
    void goesOnAfterRangesWhoseKeysHadAllChanged() {
        server.commit(tx -> IntStream.rangeClosed(1, ROWS).forEach(id -> tx.update(CUSTOMER, id, "city", "Bern")));
        stopHalfway();
        Fault scanned = countScannedRows();

        loader.load().expect(0);

        assertThat(scanned.fired()).isBetween(1, ROWS - 2);
        assertEqualsOneScan();
    }

    @Test
    void changesOfKeysThatNoRangeHadYetAreNoContradiction() {
        stopHalfway();
        server.commit(tx -> IntStream.rangeClosed(1, ROWS).forEach(id -> tx.delete(CUSTOMER, id)));

        assertThat(loader.load().expect(0).err()).doesNotContain(WARNING);

        assertEqualsOneScan();
    }

    @Test
    void aBeforeImageIsComparedWithARangeOfTheSameLoad() {
        // CDC garbles text that has a collation of its own.
        server.createTable("dbo.shop", "id int primary key, city varchar(9) collate Cyrillic_General_CI_AS");
        server.commit(tx -> IntStream.rangeClosed(1, ROWS).forEach(id -> tx.insert("dbo.shop", id, "Tromsø")));
        server.enable("dbo.shop");
        loader.cli.write("mappings/customer.yaml", "source: dbo.shop\n");
        server.faults().atStatement(1, SCANS).times(Integer.MAX_VALUE).run(server::heartbeat);
        server.faults().atStatement(ROWS / 2, "dbo.shop").run(() -> server.commit(tx -> tx.delete("dbo.shop", 1)));

        assertThat(loader.load().expect(0).err()).contains("the before image of city");
    }

    @Test
    void startsAgainAndDoublesNothingIfTheOrderHasChanged() {
        stopHalfway();
        server.addColumn(CUSTOMER, "primary key (id desc)");
        Fault scanned = countScannedRows();

        loader.load().expect(0);

        assertThat(scanned.fired()).isEqualTo(ROWS);
        assertEqualsOneScan();
    }

    @Test
    void followsAKeyThatIsConvertedBetweenRanges() {
        server.faults().atStatement(4, SCANS).run(() -> server.alterColumn(CUSTOMER, "id varchar(9) not null"));

        if (loader.load().status() != 0) {
            loader.load().expect(0);
        }

        assertThat(versions()).containsExactlyInAnyOrderElementsOf(eachRow(id -> id + " Oslo initial.."));
        loader.cli.run("verify", "--source").expect(0);
    }

    @Test
    void aSecondInstanceFinishesItAndFillsItsColumn() {
        loader.cli.write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n");
        stopHalfway();
        server.addColumn(CUSTOMER, "tier int default 3");
        server.enable(CUSTOMER, "second");

        loader.load().expect(0);

        assertThat(versions("tier"))
                .filteredOn(version -> version.endsWith(".."))
                .isEqualTo(eachRow(id -> id + " Oslo 3 repair.."));
        assertThat(loader.archive("_origin")).filteredOn("initial"::equals).hasSize(ROWS);
        loader.cli.run("verify", "--source").expect(0);
    }

    @Test
    void afterAGapTheRestArrivesAsARepair() {
        int archived = stopHalfway();
        delete(1);
        server.cleanup(server.heartbeat());
        loader.load().expect(3);

        assertThat(loader.load("--repair").expect(0).err()).doesNotContain(UNFINISHED);

        assertThat(versions())
                .isEqualTo(eachRow(
                        id -> id + " Oslo " + (id > archived ? "repair.." : "initial..") + (id == 1 ? "repair" : "")));
    }

    @Test
    void aRecordThatIsErasedMeanwhileStaysErased() {
        move(ROWS, "Bern");
        stopHalfway();
        loader.cli
                .run("erase", CUSTOMER, String.valueOf(ROWS), "--columns", "city", "--reason", "asked", "--yes")
                .expect(0);

        loader.load().expect(0);

        assertThat(loader.archive("id || ' ' || coalesce(city, 'erased')"))
                .filteredOn(row -> row.startsWith(ROWS + " "))
                .containsOnly(ROWS + " erased");
        assertThat(versions()).hasSize(ROWS + 1);
        loader.cli.run("verify").expect(0);
    }

    @Test
    void changesOfEveryTableAreArchivedBeforeCleanupReachesThem() {
        rangesOf(1);
        addTable("dbo.shop", 0);
        String[] early = {""};
        server.faults().atStatement(4, CUSTOMER).run(() -> {
            move(1, "Bern");
            server.commit(tx -> tx.insert("dbo.shop", 1));
            early[0] = server.heartbeat();
        });
        // Each range is then passed by the time that the next has been scanned.
        server.faults().atStatement(1, SCANS).times(Integer.MAX_VALUE).run(server::heartbeat);
        server.commit(tx -> IntStream.rangeClosed(ROWS + 1, 2 * ROWS).forEach(id -> tx.insert(CUSTOMER, id, "Rome")));
        Fault cleanup = server.faults().atStatement(2 * ROWS, CUSTOMER).run(() -> server.cleanup(early[0]));

        loader.load().expect(0);

        assertThat(cleanup.fired()).isOne();
        assertThat(versions()).startsWith("1 Oslo initial..update", "1 Bern update..");
        assertThat(loader.query("select id from archive_dbo_shop")).containsExactly("1");
        loader.load().expect(0);
    }

    @Test
    void anIdleServerIsAwaitedOnceForAllRangesOfAllTables() {
        addTable("dbo.shop", 5);
        server.login(StandIn.USER, StandIn.PASSWORD).deny(SCANS);
        // The one heartbeat comes after the last range has begun, so a second wait would time out.
        loader.sourceSettings("capture_timeout: 5s");
        server.faults().atStatement(ROWS / 2 + 1, CUSTOMER).run(() -> server.faults()
                .atStatement(3, "cdc.lsn_time_mapping")
                .run(server::heartbeat));

        loader.load().expect(0);

        assertThat(versions()).hasSize(ROWS);
        assertThat(loader.query("select id from archive_dbo_shop")).hasSize(5);
    }

    @Test
    void noScanStartsWhileTheTemporarySpaceIsUsedUp() {
        server.login(StandIn.USER, StandIn.PASSWORD).deny(SCANS);
        loader.sourceSettings("capture_timeout: 1s");
        Fault scanned = countScannedRows();
        System.setProperty("hindsight.waiting.bytes", "1");
        try {
            loader.load().expect(1);
            assertThat(scanned.fired())
                    .as("rows scanned while capture stood still")
                    .isEqualTo(2);

            server.faults()
                    .atStatement(1, "cdc.lsn_time_mapping")
                    .times(Integer.MAX_VALUE)
                    .run(server::heartbeat);
            loader.load().expect(0);
        } finally {
            System.clearProperty("hindsight.waiting.bytes");
        }
        assertEqualsOneScan();
    }

    @Test
    void aNonclusteredKeyHasRangesOnlyWhereAScanTakesNoLocks() {
        server.addColumn(CUSTOMER, "primary key nonclustered (id)");

        assertThat(loader.load().expect(0).err()).contains("one scan and one commit");
        assertThat(loader.archive("_transaction")).hasSize(ROWS).containsOnly("1");

        server.allowSnapshotIsolation();
        loader = Loader.live(other, server, TestEngine.DUCKDB);
        loader.load().expect(0);
        assertThat(loader.archive("_transaction")).hasSize(ROWS).contains("3", "11");
    }

    @Test
    void anExcludedKeyIsNeverRead() {
        server.commit(
                tx -> IntStream.rangeClosed(1, ROWS).forEach(id -> tx.update(CUSTOMER, id, "city", "City " + id)));
        loader.cli.write("mappings/customer.yaml", "source: dbo.customer\nkey: [city]\nexclude: [id]\n");

        assertThat(loader.load("--start-at", server.maxLsn()).expect(0).err()).contains("one scan and one commit");

        assertThat(loader.archive("city")).hasSize(ROWS);
        assertThat(server.statements()).noneMatch(statement -> statement.contains("[id]"));
    }

    private void addTable(String name, int rows) {
        server.createTable(name, "id int primary key");
        server.commit(tx -> IntStream.rangeClosed(1, rows).forEach(id -> tx.insert(name, id)));
        server.enable(name);
        loader.cli.write("mappings/" + name + ".yaml", "source: " + name + "\n");
    }

    /** Fails a load at its sixth range, and returns how many initial rows it has left. */
    private int stopHalfway() {
        server.faults().atStatement(1, SCANS).times(Integer.MAX_VALUE).run(server::heartbeat);
        server.faults().atStatement(ROWS / 2, CUSTOMER).fail(PERMISSION_DENIED);
        assertThat(loader.load().expect(2).err()).contains(UNFINISHED);
        server.faults().clear();
        return (int)
                loader.archive("_origin").stream().filter("initial"::equals).count();
    }

    private Fault countScannedRows() {
        return server.faults().afterRows(1, CUSTOMER).times(Integer.MAX_VALUE).run(() -> {});
    }

    private static List<String> eachRow(IntFunction<String> text) {
        return IntStream.rangeClosed(1, ROWS).mapToObj(text).toList();
    }

    /** Two warehouses may number their versions differently. */
    private void assertEqualsOneScan() {
        rangesOf(10 * ROWS);
        Loader once = Loader.live(other.resolve("once"), server, TestEngine.DUCKDB);
        once.cli.write("mappings/customer.yaml", EVERY_TYPE);
        once.load().expect(0);
        loader.load().expect(0);
        assertThat(withoutNumbers(loader)).isNotEmpty().isEqualTo(withoutNumbers(once));
        assertThat(loader.cli.run("verify", "--source").expect(0).out()).doesNotContain("neither the snapshot");
    }

    private static List<JsonNode> withoutNumbers(Loader loaded) {
        return loaded.dimension().stream()
                .<JsonNode>map(version -> ((ObjectNode) version).without("surrogate_key"))
                .toList();
    }
}
