package dev.hindsight.source.sqlserver;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.ExpectedRead;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import dev.hindsight.standin.StandIn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A stand-in with one tracked table, for tests of what a real server cannot be made to do on demand. */
abstract class OnStandIn {
    static final String TABLE = "dbo.item";
    static final String INSTANCE = "dbo_item";
    static final String CHANGES = "cdc.dbo_item_CT";

    final StandIn server = StandIn.start();
    final Notes notes = new Notes();
    String url = server.url();

    @Nullable
    String password = StandIn.PASSWORD;

    Duration queryTimeout = Duration.ofMinutes(1);
    Duration captureTimeout = Duration.ofMinutes(1);
    int connections = 4;
    private final List<Source> sources = new ArrayList<>();

    @BeforeEach
    void trackTable() {
        server.createTable(TABLE, "id int primary key, name varchar(10), price decimal(6,2)");
        server.enable(TABLE);
    }

    @AfterEach
    void stop() {
        sources.forEach(Source::close);
        server.close();
    }

    SourceSettings.Server settings() {
        return new SourceSettings.Server(
                url, StandIn.USER, password, null, false, queryTimeout, captureTimeout, connections);
    }

    Source open() {
        SourceSettings.Server settings = settings();
        Source source =
                new SqlServerSource(settings, notes, new Queries(settings, notes, Duration.ofNanos(1000)), 1000);
        sources.add(source);
        return source;
    }

    Feed look() {
        return open().feeds().get(0);
    }

    Lsn insert(int id) {
        return Lsn.parse(server.commit(tx -> tx.insert(TABLE, id, "n" + id, "1.50")));
    }

    static CaptureInstance instance(Feed feed) {
        return feed.instances().get(0);
    }

    static void expectAll(Feed feed, Lsn after) {
        feed.expect(feed.instances().stream()
                .map(instance -> new ExpectedRead(instance, feed.shape(instance, ColumnChoice.ALL), after)));
    }

    static List<Change> readAll(Feed feed) {
        return read(
                feed, instance(feed), requireNonNull(instance(feed).startLsn()).previous());
    }

    static List<Change> read(Feed feed, CaptureInstance instance, Lsn after) {
        return feed.retrying(() -> {
            List<Change> changes = new ArrayList<>();
            Lsn upTo = feed.windowEnd(instance, after, feed.end().orElseThrow().lsn());
            feed.read(instance, feed.shape(instance, ColumnChoice.ALL), after, upTo, changes::add);
            return changes;
        });
    }

    static List<List<@Nullable Object>> scan(Feed feed) {
        return feed.retrying(() -> {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            TableShape shape = feed.shape(instance(feed), ColumnChoice.ALL);
            feed.snapshots().scan(instance(feed), shape, Set.of(), row -> rows.add(Arrays.asList(row)));
            return rows;
        });
    }

    static void assertFails(Runnable action, ExitStatus status, String... words) {
        assertThatThrownBy(action::run)
                .hasMessageContainingAll(words)
                .hasMessageNotContaining(StandIn.PASSWORD)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(status));
    }
}
