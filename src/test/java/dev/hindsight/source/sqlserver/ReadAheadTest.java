package dev.hindsight.source.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.ExpectedRead;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.tds.Reply;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Expected reads, and what can happen to the spare connections that make them. */
@Timeout(120)
class ReadAheadTest extends OnStandIn {
    private static final int TABLES = 6;

    private Lsn position = Lsn.ZERO;
    private StandIn.Backup evening;

    @BeforeEach
    void changeEachTable() {
        for (int i = 1; i < TABLES; i++) {
            server.createTable("dbo.t" + i, "id int primary key, price decimal(6,2), note varbinary(max)");
            server.enable("dbo.t" + i);
        }
        position = Lsn.parse(server.maxLsn());
        evening = server.backup();
        insert(1);
        IntStream.range(1, TABLES).forEach(i -> server.commit(tx -> tx.insert("dbo.t" + i, 1, "1.50", null)));
    }

    @Test
    void aSmallTableCostsOneRoundTrip() {
        connections = 1;
        Feed feed = look();
        expectAll(feed, position);
        int before = server.statements().size();

        for (CaptureInstance instance : feed.instances()) {
            assertThat(read(feed, instance, position)).hasSize(1);
            assertThat(feed.recheck(instance)).contains(instance);
        }

        assertThat(server.statements()).hasSize(before + TABLES);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4})
    void theSparesReadAtOnceAndHangUpThoughNothingIsTaken(int allowed) {
        connections = allowed;
        CountDownLatch together = new CountDownLatch(allowed - 1);
        Feed feed = look();
        Fault meeting = server.faults()
                .atStatement(1, "sys.sp_cdc_help_change_data_capture")
                .run(() -> {
                    together.countDown();
                    until(() -> together.getCount() == 0);
                })
                .times(TABLES);

        expectAll(feed, position);
        until(() -> meeting.fired() == TABLES && server.openConnections() == 1);

        assertThat(server.takeMostConnections()).isEqualTo(allowed);
        int sent = server.statements().size();
        assertEachHasItsChange(feed);
        assertThat(server.statements()).hasSize(sent);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a replica that lags", "another history", "a database that is further on"})
    void aSpareThatReachesAnotherDatabaseIsNotUsed(String reached) {
        try (StandIn other = StandIn.start()) {
            other.restoreOnSameFork(evening);
            Feed feed = look();
            if (!reached.contains("lags")) {
                IntStream.range(0, 2 * TABLES)
                        .forEach(i -> other.commit(tx -> tx.insert(TABLE, 100 + i, "other", null)));
            }
            if (reached.contains("further")) {
                other.cleanup(other.maxLsn());
            }
            server.sendNewConnectionsTo(other);

            expectAll(feed, position);
            until(() -> notes.lines.size() == connections - 1);

            assertThat(notes.lines).allMatch(line -> line.contains("goes on with fewer"));
            assertEachHasItsChange(feed);
            assertThat(other.statements()).isNotEmpty().noneMatch(sql -> sql.contains("_CT"));
        }
    }

    @Test
    void aSpareThatIsRefusedIsDoneWithout() {
        Feed feed = look();
        server.dropLogin(StandIn.USER);

        expectAll(feed, position);
        until(() -> notes.lines.size() == connections - 1);

        assertEachHasItsChange(feed);
    }

    @ParameterizedTest
    @EnumSource
    void aKilledSpareLosesNothing(Reply.Kill how) {
        Feed feed = look();
        // The first row is the count.
        Fault kill = server.faults().afterRows(2, "cdc.dbo_t2_CT").kill(how);

        expectAll(feed, position);
        until(() -> kill.fired() == 1);

        assertEachHasItsChange(feed);
    }

    @Test
    void theWatermarkIsFromAfterTheRows() {
        String beyond = server.heartbeat();
        Feed feed = look();
        Fault cleanup = server.faults().afterRows(2, CHANGES).run(() -> server.cleanup(INSTANCE, beyond));

        expectAll(feed, position);
        until(() -> cleanup.fired() == 1);
        readAll(feed, position);

        assertThat(feed.recheck(instance(feed)).orElseThrow().startLsn()).hasToString(beyond);
    }

    @Test
    void aColumnThatIsAlteredMeanwhileIsRefusedAndARenameIsHarmless() {
        Feed feed = look();
        feed.shape(instance(feed), ColumnChoice.ALL);
        server.alterColumn("dbo.t1", "price decimal(9,4)");
        server.renameTable("dbo.t2", "renamed");

        expectAll(feed, position);

        assertFails(() -> read(feed, feed.instances().get(1), position), ExitStatus.FAILED, "price is no longer");
        assertThat(read(feed, feed.instances().get(2), position)).hasSize(1);
    }

    @Test
    void aLargeBacklogIsLeftOnTheServerUntilItsTurn() {
        byte[] megabyte = new byte[1 << 20];
        long rows = ReadAhead.MOST_BYTES_OF_ONE / megabyte.length / 2 + 1;
        LongStream.range(0, rows).forEach(i -> server.commit(tx -> tx.insert("dbo.t1", 2 + i, null, megabyte)));
        Feed feed = look();
        Fault last = server.faults().afterRows(2, "cdc.dbo_t5_CT").run(() -> {});

        expectAll(feed, position);
        until(() -> last.fired() == 1 && server.openConnections() == 1);

        assertThat(server.statements()).noneMatch(sql -> sql.contains("t1_CT") && sql.contains("ORDER BY"));
        assertThat(read(feed, feed.instances().get(1), position)).hasSize((int) rows + 1);
    }

    @Test
    void readersWaitForRoomAndATableThatIsPassedOverGivesItsRoomUp() {
        connections = 2;
        Feed feed = look();
        List<Backlog> backlogs = feed.instances().stream()
                .map(instance -> new Backlog(
                        new ExpectedRead(instance, feed.shape(instance, ColumnChoice.ALL), position),
                        1,
                        ReadAhead.MOST_BYTES / 2))
                .toList();
        List<ExpectedRead> fetched = new CopyOnWriteArrayList<>();
        AtomicReference<Thread> reader = new AtomicReference<>();
        try (Queries queries = new Queries(settings(), notes);
                ReadAhead ahead = new ReadAhead(
                        backlogs,
                        (session, read) -> {
                            reader.set(Thread.currentThread());
                            fetched.add(read);
                            return Optional.of(new ExpectedReads.Fetched(List.of(), read.instance()));
                        },
                        queries,
                        notes)) {
            until(() -> fetched.size() >= 2 && reader.get().getState() == Thread.State.WAITING);
            assertThat(fetched).hasSize(2);

            assertThat(ahead.take(backlogs.get(1).read())).isPresent();
            until(() -> fetched.size() >= 4 && reader.get().getState() == Thread.State.WAITING);

            assertThat(fetched).hasSize(4);
            assertThat(ahead.take(backlogs.get(0).read())).isEmpty();
        }
    }

    @Test
    void closingHangsUpOnAReaderThatIsStuck() {
        Source source = open();
        Fault stall = server.faults().atStatement(2, CHANGES).stall();
        expectAll(source.feeds().get(0), position);
        until(() -> stall.fired() == 1);

        source.close();

        until(() -> server.openConnections() == 0);
        assertThat(notes.lines).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEarlyLookServesOnlyIfNothingIsCapturedAfterIt(boolean captured) {
        Source source = open();
        source.prepare();
        until(() -> server.statements().stream().anyMatch(sql -> sql.contains("ddl_history")));
        if (captured) {
            insert(2);
        }

        assertThat(source.feeds().get(0).endLsn()).hasToString(server.maxLsn());
        assertThat(server.statements())
                .filteredOn(sql -> sql.contains("help_jobs"))
                .hasSize(captured ? 2 : 1);
    }

    private void assertEachHasItsChange(Feed feed) {
        assertThat(readAll(feed, position))
                .hasSize(TABLES)
                .allMatch(changes ->
                        changes.size() == 1 && changes.get(0).values()[0].equals(1L));
    }

    private static List<List<Change>> readAll(Feed feed, Lsn after) {
        return feed.instances().stream()
                .map(instance -> read(feed, instance, after))
                .toList();
    }

    private static void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
            LockSupport.parkNanos(1_000_000);
        }
    }
}
