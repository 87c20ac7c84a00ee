package dev.hindsight.source.sqlserver;

import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.ExpectedRead;
import dev.hindsight.source.sqlserver.ExpectedReads.Fetched;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fetches small backlogs into memory on the spare connections, in the order in which they will be taken, while the load
 * writes earlier ones. A reader waits for room before it sends a statement, never in the middle of one.
 *
 * <p>Nothing depends on the readers. What they have not begun is fetched by whoever takes it, and what they fail to fetch
 * is read again in the ordinary way, which retries and reports.
 */
final class ReadAhead implements AutoCloseable {
    static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 8;
    static final long MOST_BYTES_OF_ONE = MOST_BYTES / 4;

    private record Begun(Backlog backlog, CompletableFuture<Optional<Fetched>> outcome) {}

    private final BiFunction<Queries, ExpectedRead, Optional<Fetched>> fetch;
    private final Queries queries;
    private final Reporter reporter;
    /** In order, these come before all that wait. */
    private final Deque<Begun> begun = new ArrayDeque<>();

    private final Deque<Backlog> waiting;
    private long heldBytes;
    private volatile boolean closed;

    ReadAhead(
            List<Backlog> backlogs,
            BiFunction<Queries, ExpectedRead, Optional<Fetched>> fetch,
            Queries queries,
            Reporter reporter) {
        this.fetch = fetch;
        this.queries = queries;
        this.reporter = reporter;
        waiting = new ArrayDeque<>(backlogs);
        // The first is wanted at once, sooner than another connection could be opened.
        queries.spares().stream()
                .limit(Math.max(0, backlogs.size() - 1))
                .forEach(spare -> Background.start("reader", () -> readOn(spare)));
    }

    /** Each is given once. Those before it are dropped, since the load has passed over their tables. */
    Optional<Fetched> take(ExpectedRead read) {
        Begun found;
        synchronized (this) {
            if (Stream.concat(begun.stream().map(Begun::backlog), waiting.stream())
                    .noneMatch(backlog -> backlog.read().equals(read))) {
                return Optional.empty();
            }
            found = takeBegunUpTo(read);
            for (boolean reached = found != null; !reached; ) {
                reached = waiting.remove().read().equals(read);
            }
            notifyAll();
        }
        return found == null ? fetch.apply(queries, read) : found.outcome().join();
    }

    private @Nullable Begun takeBegunUpTo(ExpectedRead read) {
        while (!begun.isEmpty()) {
            Begun first = begun.remove();
            first.outcome().whenComplete((fetched, never) -> release(first.backlog()));
            if (first.backlog().read().equals(read)) {
                return first;
            }
        }
        return null;
    }

    private synchronized void release(Backlog backlog) {
        heldBytes -= backlog.bytes();
        notifyAll();
    }

    private void readOn(Queries spare) {
        try {
            // Connected before it begins a backlog, so that nobody waits for a login.
            while (isWanted()) {
                spare.connect();
                beginNext().ifPresent(next -> fetchOn(spare, next));
            }
        } catch (Failure refused) {
            if (isWanted()) {
                reporter.note("A further connection to " + spare + " failed, or reached a database that lacks this"
                        + " load's last commit. The load goes on with fewer than source.connections.");
            }
        } finally {
            spare.rest();
        }
    }

    private synchronized boolean isWanted() {
        return !waiting.isEmpty();
    }

    private synchronized Optional<Begun> beginNext() {
        try {
            while (!waiting.isEmpty() && heldBytes + waiting.element().bytes() > MOST_BYTES) {
                wait();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            waiting.clear();
        }
        if (waiting.isEmpty()) {
            return Optional.empty();
        }
        Begun next = new Begun(waiting.remove(), new CompletableFuture<>());
        heldBytes += next.backlog().bytes();
        begun.add(next);
        return Optional.of(next);
    }

    private void fetchOn(Queries spare, Begun next) {
        Optional<Fetched> fetched = Optional.empty();
        try {
            fetched = fetch.apply(spare, next.backlog().read());
        } catch (RuntimeException | OutOfMemoryError trouble) {
            if (trouble instanceof ServerFailure failure && failure.isTransient() && !closed) {
                reporter.note(failure.getMessage() + " Trying again.");
            }
        } finally {
            next.outcome().complete(fetched);
        }
    }

    /** Drops all that has not been taken. */
    @Override
    public synchronized void close() {
        closed = true;
        waiting.clear();
        begun.clear();
        notifyAll();
    }
}
