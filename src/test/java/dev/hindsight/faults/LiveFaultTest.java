package dev.hindsight.faults;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.faults.Victim.Place;
import dev.hindsight.source.KeyRange;
import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** As {@link FaultTest}, for what can befall a real process's first load from a live source. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It sends SIGKILL")
class LiveFaultTest {
    private static final String TABLE = "dbo.customer";
    private static final String CHANGES = "cdc.dbo_customer_CT";
    private static final int DEADLOCK_VICTIM = 1205;
    private static final Place AWAITING_CAPTURE =
            new Place("dev.hindsight.source.sqlserver.CaptureWait", "await", false);

    private final StandIn server = StandIn.start();

    @TempDir
    Path root;

    private Path folder;
    private String url;
    private Cli cli;

    @BeforeEach
    void writeOldRowsAndChanges() {
        server.createTable(TABLE, "id int primary key, city nvarchar(20)");
        server.commit(tx -> IntStream.range(0, 20).forEach(id -> tx.insert(TABLE, id, "Oslo")));
        server.enable(TABLE);
        IntStream.range(0, 10).forEach(id -> server.commit(tx -> tx.update(TABLE, id, "city", "Bern")));
        folder = root.resolve("disturbed");
        url = TestEngine.DUCKDB.urlFromTemplate(folder);
        cli = project(folder, url);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void theSourceConnectionIsCutAndTheLoadIsADeadlocksVictimInMidBatch() throws Exception {
        Fault cut = server.faults().afterRows(5, CHANGES).cutConnection();
        Fault deadlock = server.faults().afterRows(12, CHANGES).fail(DEADLOCK_VICTIM);
        try (Victim victim = new Victim(folder, Place.OPENING, "load")) {
            assertThat(victim.reach(1)).isTrue();
            victim.release();
            assertThat(victim.result().expect(0).err()).contains("error 1205", "Trying again");
        }
        assertThat(cut.fired()).isOne();
        assertThat(deadlock.fired()).isOne();
        assertRecovers();
    }

    @Test
    void aFirstLoadIsKilledBetweenItsScanAndItsInitialRows() throws Exception {
        try (Victim victim = new Victim(folder, AWAITING_CAPTURE, "load")) {
            assertThat(victim.reach(1)).isTrue();
            assertThat(victim.kill()).isTrue();
        }
        assertThat(TestEngine.column(url, "select distinct _origin from archive_dbo_customer"))
                .containsExactly("change");
        assertRecovers();
    }

    /** Each range has three rows. The application writes on, ahead of the scan and behind it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSnapshotIsKilledAtTheCommitOfARangeAndGoesOnFromThere(boolean committed) throws Exception {
        Place commit = (committed ? Place.AFTER_COMMIT : Place.BEFORE_COMMIT)
                .within("dev.hindsight.repair.InitialRows.append");
        AtomicInteger written = new AtomicInteger();
        Fault writes = server.faults().afterRows(4, TABLE).times(3).run(() -> {
            int nth = written.incrementAndGet();
            server.commit(tx -> tx.update(TABLE, nth, "id", 20 + nth).update(TABLE, 20 - nth, "id", -nth));
        });
        try (Victim victim = new Victim(List.of("-D" + KeyRange.ROWS + "=3"), folder, commit, "load")) {
            assertThat(victim.reach(5)).isTrue();
            assertThat(victim.kill()).isTrue();
        }
        assertThat(writes.fired()).isEqualTo(3);
        int reached = Integer.parseInt(TestEngine.column(
                        url, "select id from archive_dbo_customer join hindsight_snapshots on _row = resume_row")
                .get(0));
        assertThat(reached).isEqualTo(committed ? 14 : 11);
        Fault scanned = server.faults().afterRows(1, TABLE).times(100).run(() -> {});

        cli.run("load").expect(0);

        assertThat(scanned.fired())
                .isEqualTo(server.rows(TABLE).stream()
                        .filter(row -> (Integer) requireNonNull(row.get(0)) > reached)
                        .count());
        cli.run("verify", "--source").expect(0);
        String versions =
                "select concat_ws(' ', id, city, valid_from, valid_to, opened_by, closed_by) from dim_customer order by 1";
        assertThat(TestEngine.column(url, versions)).hasSize(36).isEqualTo(TestEngine.column(undisturbed(), versions));
    }

    private String undisturbed() {
        String twin = TestEngine.DUCKDB.urlFromTemplate(root.resolve("twin"));
        project(root.resolve("twin"), twin).run("load").expect(0);
        return twin;
    }

    private void assertRecovers() {
        cli.run("load").expect(0);
        cli.run("verify").expect(0);
        assertThat(Contents.of(url)).hasSize(1 + 30 + 30).isEqualTo(Contents.of(undisturbed()));
    }

    private Cli project(Path project, String warehouse) {
        return new Cli(project)
                .write(
                        "hindsight.yaml",
                        "source: { url: '%s', user: %s, password: %s }\nwarehouse: { url: '%s' }\n"
                                .formatted(server.url(), StandIn.USER, StandIn.PASSWORD, warehouse))
                .write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n");
    }
}
