package dev.hindsight.source.sqlserver;

import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import java.time.Duration;
import java.util.List;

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

    @Override
    public List<Feed> feeds() {
        return List.of(new LiveFeed(queries, probe, changes, reporter, captureTimeout));
    }

    @Override
    public void close() {
        queries.close();
    }
}
