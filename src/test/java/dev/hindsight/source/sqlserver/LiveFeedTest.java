package dev.hindsight.source.sqlserver;

import static dev.hindsight.report.ExitStatus.BAD_INPUT;
import static dev.hindsight.report.ExitStatus.FAILED;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.Login;
import dev.hindsight.standin.StandIn;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Old servers, few rights, lagging capture and many tables. */
class LiveFeedTest extends OnStandIn {
    private static final String SCANS = "sys.dm_cdc_log_scan_sessions";

    @Test
    void readsAChangeTableWithoutCommandIds() {
        server.dropCommandId(INSTANCE);
        insert(1);
        server.commit(tx -> tx.update(TABLE, 1, "name", "b"));

        assertThat(readAll(look()))
                .map(change -> change.operation().code(), Change::commandId)
                .containsExactly(tuple(2, null), tuple(3, null), tuple(4, null));
    }

    @Test
    void readsNullCommandIds() {
        server.forgetCommandIds(INSTANCE);
        insert(1);

        assertThat(readAll(look()))
                .singleElement()
                .extracting(Change::commandId)
                .isNull();
    }

    @Test
    void neverSelectsAnExcludedColumnNorReadsUncommittedRows() {
        insert(1);
        Feed feed = look();
        TableShape shape = feed.shape(instance(feed), new ColumnChoice(List.of("Price"), Map.of()));

        feed.read(instance(feed), shape, Lsn.ZERO, feed.end().orElseThrow().lsn(), change -> {});
        feed.snapshots().scan(instance(feed), shape, Set.of(), row -> {});
        feed.snapshots().awaitCapture();

        assertThat(server.statements())
                .anyMatch(sql -> sql.contains("[name]"))
                .allMatch(sql -> sql.matches("(?is)\\s*(SELECT|SET|EXEC sys\\.sp_cdc_(help|get)_).*"))
                .noneMatch(sql -> sql.matches("(?is).*(price|\\*|NOLOCK|UNCOMMITTED|TABLOCK).*"));
    }

    @Test
    void saysWhatTheServerKnowsOfItself() {
        server.timeZone("W. Europe Standard Time");
        StandIn.Backup backup = server.backup();
        DatabaseFacts before = look().database();
        assertThat(before.timeZone()).isEqualTo(ZoneId.of("Europe/Berlin"));
        assertThat(before.retention()).isEqualTo(Duration.ofDays(3));

        server.serveSecondary(backup);
        assertThat(look().database().secondary()).isTrue();
        assertThat(look().database().identity()).isEqualTo(before.identity());

        server.servePrimary();
        server.restore(backup);
        assertThat(look().database().identity()).isNotNull().isNotEqualTo(before.identity());
    }

    @Test
    void whatTheLoginMayNotSeeIsUnknownAndNotAskedAgain() {
        server.timeZone(null);
        login().deny("sys.database_recovery_status").deny("sys.sp_cdc_help_jobs");
        Source source = open();
        DatabaseFacts onlyTheName = new DatabaseFacts(StandIn.DATABASE, null, false, null, null);

        assertThat(source.feeds().get(0).database()).isEqualTo(onlyTheName);
        assertThat(source.feeds().get(0).database()).isEqualTo(onlyTheName);
        assertThat(server.statements())
                .filteredOn(sql -> sql.contains("help_jobs"))
                .hasSize(1);
    }

    @Test
    void namesTheRemedyForAMissingGrant() {
        insert(1);
        login().denyChangeTables().deny("cdc.fn_cdc_get_all_changes_dbo_item");

        assertFails(() -> readAll(look()), BAD_INPUT, "dbo.item", "229", "doctor");
    }

    @Test
    void explainsTheFunctionsErrorForAPurgedRange() {
        login().denyChangeTables();
        insert(1);
        insert(2);
        Feed feed = look();
        server.cleanup(server.maxLsn());

        assertFails(() -> readAll(feed), FAILED, "313", "cleanup");
    }

    @Test
    void findsAnInstanceAgainAfterItsTableIsRenamed() {
        Feed feed = look();
        server.renameTable(TABLE, "article");

        assertThat(feed.recheck(instance(feed)).orElseThrow().table()).hasToString("dbo.article");
    }

    @Test
    void tellsApartTablesThatDifferOnlyInCase() {
        track("dbo.Item");
        Feed feed = look();

        assertThat(feed.instancesOf(TableName.parse("dbo.Item")))
                .map(CaptureInstance::name)
                .containsExactly("dbo_Item");
        assertFails(() -> feed.instancesOf(TableName.parse("dbo.ITEM")), BAD_INPUT, "dbo.item, dbo.Item");
    }

    @Test
    void anInstanceThatVanishesDoesNotStopTheOthers() {
        track("dbo.other");
        insert(1);
        Feed feed = look();
        server.disable("dbo_other");

        assertThat(read(
                        feed,
                        instance(feed),
                        requireNonNull(feed.instances().get(1).startLsn())))
                .hasSize(1);
        assertFails(() -> feed.shape(feed.instances().get(1), ColumnChoice.ALL), FAILED, "dbo_other");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHundredQuietTablesTakeFewRoundTrips(boolean byFunction) {
        if (byFunction) {
            login().denyChangeTables();
        }
        IntStream.range(0, 100).forEach(i -> track("dbo.quiet" + i));
        Lsn position = Lsn.parse(server.maxLsn());
        insert(1);

        Feed feed = look();
        expectAll(feed, position);
        List<Change> changes = new ArrayList<>();
        for (CaptureInstance instance : feed.instances()) {
            assertThat(feed.commitFrom(position)).isPresent();
            assertThat(feed.ddl(instance)).isEmpty();
            assertThat(feed.uncapturedColumns(instance)).contains(List.of());
            changes.addAll(read(feed, instance, position));
            assertThat(feed.recheck(instance)).contains(instance);
        }

        assertThat(changes).hasSize(1);
        assertThat(server.statements()).hasSizeLessThan(25);
        assertThat(server.openConnections()).isOne();
    }

    @Test
    void silenceThatCleanupMadeShowsInTheRecheck() {
        track("dbo.other");
        Lsn position = Lsn.parse(server.maxLsn());
        insert(1);
        String heartbeat = server.heartbeat();
        Feed feed = look();
        server.cleanup(heartbeat);
        expectAll(feed, position);

        assertThat(read(feed, instance(feed), position)).isEmpty();
        assertThat(feed.recheck(instance(feed)).orElseThrow().startLsn()).hasToString(heartbeat);
    }

    @Test
    void scansOneMomentWhereSnapshotIsolationIsAllowed() {
        List.of(1, 2, 3).forEach(this::insert);
        server.allowSnapshotIsolation();
        Fault write = server.faults().afterRows(1, TABLE).run(() -> insert(4));

        assertThat(scan(look())).hasSize(3);
        assertThat(write.fired()).isOne();
        assertThat(server.statements()).last().asString().containsIgnoringCase("read committed");
    }

    @Test
    void aScanLosesNothingToAnAlterThatCaptureHasNotReached() {
        insert(1);
        server.pauseCapture();
        server.alterColumn(TABLE, "name varchar(max)");
        server.commit(tx -> tx.update(TABLE, 1, "name", "x".repeat(5000)));
        assertThat(scan(look()).get(0)).contains("x".repeat(5000));

        server.alterColumn(TABLE, "price decimal(9,4)");
        assertFails(() -> scan(look()), FAILED, "price is no longer decimal(6,2)");
    }

    @Test
    void waitsForCaptureThatLags() {
        Feed feed = look();
        server.pauseCapture();
        insert(1);
        Lsn last = insert(2);
        server.faults().atStatement(2, SCANS).run(() -> server.capture(1));
        server.faults().atStatement(5, SCANS).run(server::resumeCapture);

        feed.snapshots().awaitCapture();

        assertThat(feed.end().orElseThrow().lsn()).isEqualTo(last);
    }

    @Test
    void withoutTheScanViewWaitsForALaterMappingRow() {
        login().deny(SCANS);
        Feed feed = look();
        Fault heartbeat = server.faults().atStatement(4, "cdc.lsn_time_mapping").run(server::heartbeat);

        feed.snapshots().awaitCapture();

        assertThat(heartbeat.fired()).isOne();
        assertThat(feed.end().orElseThrow().lsn()).hasToString(server.maxLsn());
    }

    @Test
    void aCommitFromBeforeTheClockWentBackIsNotLater() {
        captureTimeout = Duration.ofMillis(300);
        Feed feed = look();
        server.pauseCapture();
        server.commit(tx -> tx.at("2026-10-25T02:50").insert(TABLE, 1, "summer", null));
        server.commit(tx -> tx.at("2026-10-25T02:10").insert(TABLE, 2, "winter", null));
        Fault summer = server.faults().atStatement(2, "cdc.lsn_time_mapping").run(() -> server.capture(1));

        assertFails(feed.snapshots()::awaitCapture, FAILED, "capture job", "source.capture_timeout");
        assertThat(summer.fired()).isOne();
    }

    private Login login() {
        return server.login(StandIn.USER, StandIn.PASSWORD);
    }

    private void track(String table) {
        server.createTable(table, "id int primary key");
        server.enable(table);
    }
}
