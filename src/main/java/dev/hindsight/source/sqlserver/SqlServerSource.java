package dev.hindsight.source.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A live SQL Server. It connects when it is first looked at, and keeps its connections until it is closed. */
public final class SqlServerSource implements Source {
    /** The system property that says after how many change rows a window ends, with the transaction it is in. */
    public static final String WINDOW_ROWS = "hindsight.window.rows";

    private static final int DEFAULT_WINDOW_ROWS = 1_000_000;

    private final Queries queries;
    private final DatabaseProbe probe;
    private final ChangeReader changes;
    private final Reporter reporter;
    private final Duration captureTimeout;
    private @Nullable CompletableFuture<LiveFeed> early;
    private @Nullable LiveFeed latest;

    public SqlServerSource(SourceSettings.Server settings, Reporter reporter) {
        this(settings, reporter, new Queries(settings, reporter), Integer.getInteger(WINDOW_ROWS, DEFAULT_WINDOW_ROWS));
    }

    SqlServerSource(SourceSettings.Server settings, Reporter reporter, Queries queries, int windowRows) {
        this.queries = queries;
        this.reporter = reporter;
        probe = new DatabaseProbe(queries);
        changes = new ChangeReader(queries, reporter, Math.max(1, windowRows));
        captureTimeout = settings.captureTimeout();
    }

    /** Asks on the source's own connection. */
    public ServerSurvey survey() {
        return new ServerSurvey(queries);
    }

    @Override
    public void prepare() {
        early = CompletableFuture.supplyAsync(
                () -> {
                    LiveFeed feed = look();
                    feed.readCatalog();
                    return feed;
                },
                work -> Background.start("catalog", work));
    }

    /**
     * An early look serves only if nothing has been captured since. Otherwise another load may have gone beyond it
     * meanwhile, and the source would seem to have been restored.
     */
    @Override
    public List<Feed> feeds() {
        stopReading();
        latest = takeEarly().filter(LiveFeed::isCurrent).orElseGet(this::look);
        return List.of(latest);
    }

    private Optional<LiveFeed> takeEarly() {
        try {
            return Optional.ofNullable(early).map(CompletableFuture::join);
        } catch (CompletionException failed) {
            throw Failure.of(requireNonNull(failed.getCause()));
        } finally {
            early = null;
        }
    }

    private LiveFeed look() {
        return new LiveFeed(queries, probe, changes, reporter, captureTimeout);
    }

    private void stopReading() {
        if (latest != null) {
            latest.forgetExpected();
        }
    }

    @Override
    public void close() {
        stopReading();
        queries.close();
    }
}
