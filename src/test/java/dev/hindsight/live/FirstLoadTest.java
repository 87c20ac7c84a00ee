package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.standin.Faults.Fault;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first load of a table that already has rows. */
class FirstLoadTest extends LiveLoads {
    @BeforeEach
    void enableOnThreeRows() {
        server.commit(
                tx -> tx.insert(CUSTOMER, 1, "Oslo").insert(CUSTOMER, 2, "Bern").insert(CUSTOMER, 3, "Rome"));
        server.enable(CUSTOMER);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keepsWhatTheApplicationWritesDuringTheScan(boolean snapshotIsolation) {
        if (snapshotIsolation) {
            server.allowSnapshotIsolation();
        }
        move(2, "Basel");
        Fault writes = server.faults().afterRows(1, CUSTOMER).run(() -> {
            server.pauseCapture();
            move(1, "Bergen");
            move(2, "Zug");
            delete(3);
            insert(4, "Riga");
            // The scan meets this row a second time.
            server.commit(tx -> tx.update(CUSTOMER, 1, "id", 5));
        });
        server.faults().atStatement(2, SCANS).run(() -> server.capture(2));
        Fault caughtUp = server.faults().atStatement(4, SCANS).run(server::resumeCapture);

        assertThat(loader.load().expect(0).err()).contains("Waiting for CDC capture");

        assertThat(List.of(writes.fired(), caughtUp.fired())).containsOnly(1);
        assertThat(versions())
                .containsExactly(
                        "1 Oslo initial..update",
                        "1 Bergen update..delete",
                        "2 Bern initial..update",
                        "2 Basel update..update",
                        "2 Zug update..",
                        "3 Rome initial..delete",
                        "4 Riga insert..",
                        "5 Bergen insert..");
    }

    @Test
    void usesNoScanThatCaptureHasNotPassed() {
        loader.sourceSettings("capture_timeout: 1s");
        server.pauseCapture();
        move(1, "Bergen");
        assertThat(loader.load().expect(1).err()).contains("capture job", "source.capture_timeout");

        server.resumeCapture();
        loader.sourceSettings();
        loader.load().expect(0);

        assertThat(versions())
                .containsExactly("1 Oslo initial..update", "1 Bergen update..", "2 Bern initial..", "3 Rome initial..");
    }

    @Test
    void startsTheScanOverWhenItsConnectionIsCut() {
        Fault cut = server.faults().afterRows(2, CUSTOMER).cutConnection();

        loader.load().expect(0);

        assertThat(cut.fired()).isOne();
        assertThat(archived()).containsExactlyInAnyOrder("initial 2 1", "initial 2 2", "initial 2 3");
    }

    @Test
    void cleanupOfAChangeThatTheScanMissedIsAGap() {
        Fault cleanup = server.faults().afterRows(2, CUSTOMER).run(() -> {
            move(1, "Bergen");
            server.cleanup(server.heartbeat());
        });

        assertThat(loader.load().expect(3).err()).contains("load --repair");
        assertThat(cleanup.fired()).isOne();
        assertThat(archived()).isEmpty();

        loader.load("--repair").expect(0);
        assertThat(versions()).containsExactly("1 Bergen repair..", "2 Bern repair..", "3 Rome repair..");
    }

    @Test
    void withoutASnapshotKeysAppearAsTheyChange() {
        move(1, "Bergen");
        Fault scan = server.faults().atStatement(1, CUSTOMER).run(() -> {});

        loader.load("--no-snapshot").expect(0);

        assertThat(scan.fired()).isZero();
        assertThat(versions()).containsExactly("1 Oslo initial..update", "1 Bergen update..");
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "TFEND/CS/%s/TS/2026-03-02T09:00:00.7654321/"})
    void takesOverJustAfterAGivenPosition(String position) {
        String done = move(1, "Bergen");
        move(1, "Bodø");

        loader.load("--start-at", position.formatted(done)).expect(0);

        assertThat(versions())
                .containsExactly("1 Bergen initial..update", "1 Bodø update..", "2 Bern initial..", "3 Rome initial..");
    }

    @Test
    void aGivenPositionThatCleanupHasPassedIsAGap() {
        String done = move(1, "Bergen");
        move(1, "Bodø");
        String low = server.heartbeat();
        server.cleanup(low);

        assertThat(loader.load("--start-at", done).expect(3).err()).contains(done, low);
    }

    @Test
    void aDryRunCountsAndLeavesTheWarehouseAlone() {
        loader.load().expect(0);
        List<String> before = loader.archiveAndPosition();
        move(1, "Bergen");

        JsonNode summary =
                loader.load("--dry-run", "--format", "jsonl").expect(0).rows().get(0);

        assertThat(summary.required("rows_archived").asInt()).isEqualTo(2);
        assertThat(loader.archiveAndPosition()).isEqualTo(before);
    }
}
