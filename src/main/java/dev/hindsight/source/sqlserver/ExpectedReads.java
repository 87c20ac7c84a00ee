package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.ExpectedRead;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Spares a load of many tables most of its round trips. One trip measures every expected read, and sorts them:
 *
 * <pre>
 * backlog  its changes come               its low watermark is read          trips
 * empty    not at all                     for all empty ones together        none
 * small    whole, by {@link ReadAhead}            in the same batch, after the rows  one, mostly in the background
 * large    streamed, a window at a time   after each window                  three for each window
 * </pre>
 *
 * <p>A read that was not expected, or is made a second time, goes the way of a large one.
 */
final class ExpectedReads implements AutoCloseable {
    /**
     * All the changes of a range.
     *
     * @param afterwards the catalog's entry, read after them: its low watermark shows whether cleanup has taken any
     */
    record Fetched(List<Change> changes, CaptureInstance afterwards) {}

    private final Lsn end;
    /** Those that are not large, by instance name. */
    private final Map<String, Backlog> backlogs = new HashMap<>();

    private final Map<String, CaptureInstance> foundEmpty = new HashMap<>();
    private final ReadAhead small;

    ExpectedReads(
            List<ExpectedRead> reads,
            Lsn end,
            Queries queries,
            Catalog catalog,
            ChangeReader changes,
            Reporter reporter) {
        this.end = end;
        List<Backlog> bounded = new ArrayList<>();
        for (int from = 0; from < reads.size(); from += Prefetched.INSTANCES_PER_TRIP) {
            List<ExpectedRead> some = reads.subList(from, Math.min(reads.size(), from + Prefetched.INSTANCES_PER_TRIP));
            Backlog.of(some, end, ReadAhead.MOST_BYTES_OF_ONE, queries, changes::path).stream()
                    .filter(backlog -> backlog.bytes() <= ReadAhead.MOST_BYTES_OF_ONE)
                    .filter(backlog -> changes.fitOneWindow(backlog.rows()))
                    .forEach(bounded::add);
        }
        bounded.forEach(backlog -> backlogs.put(backlog.read().instance().name(), backlog));
        if (bounded.stream().anyMatch(backlog -> backlog.rows() == 0)) {
            catalog.instances().stream()
                    .filter(now -> backlogs.containsKey(now.name())
                            && backlogs.get(now.name()).rows() == 0)
                    .forEach(now -> foundEmpty.put(now.name(), now));
        }
        small = new ReadAhead(
                bounded.stream().filter(backlog -> backlog.rows() > 0).toList(),
                (session, read) -> changes.fetch(session, read, end),
                queries,
                reporter);
    }

    /** Whether the range is known to be one window. */
    boolean fitOneWindow(CaptureInstance instance, Lsn after, Lsn upTo) {
        Backlog backlog = backlogs.get(instance.name());
        return backlog != null
                && Objects.equals(backlog.read().instance().objectId(), instance.objectId())
                && !after.isBefore(backlog.read().after())
                && !upTo.isAfter(end);
    }

    /** Empty if the range must be streamed from the server. */
    Optional<Fetched> take(CaptureInstance instance, TableShape shape, Lsn after, Lsn upTo) {
        if (!fitOneWindow(instance, after, upTo)) {
            return Optional.empty();
        }
        CaptureInstance afterwards = foundEmpty.get(instance.name());
        if (afterwards != null) {
            return Optional.of(new Fetched(List.of(), afterwards));
        }
        return upTo.equals(end) ? small.take(new ExpectedRead(instance, shape, after)) : Optional.empty();
    }

    @Override
    public void close() {
        small.close();
    }
}
