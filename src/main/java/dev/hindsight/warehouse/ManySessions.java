package dev.hindsight.warehouse;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** A {@link Warehouse} in which several threads can work at once, each on other tables. */
public interface ManySessions {
    /** Each holds a chunk of rows, whose values may be long. */
    int MOST_SESSIONS = 4;

    /** How many sessions the engine keeps busy. */
    int usefulSessions();

    /**
     * Opens a session under this one's lock, for one other thread. It has stages and transactions of its own. This warehouse
     * is not used until that session is closed, and then sees what it has committed.
     */
    Warehouse anotherSession();

    /** How many sessions so many tasks should be shared among. */
    default int sessionsFor(long tasks) {
        return (int) Math.min(tasks, Math.min(usefulSessions(), MOST_SESSIONS));
    }

    /** Calls {@code work} in so many threads, each with a session and its number. It returns or fails only once every call has ended. */
    default void atOnce(int count, ObjIntConsumer<Warehouse> work) {
        List<Warehouse> sessions = new ArrayList<>();
        try {
            while (sessions.size() < count) {
                sessions.add(anotherSession());
            }
            CompletableFuture.allOf(IntStream.range(0, count)
                            .mapToObj(i -> CompletableFuture.runAsync(
                                    () -> work.accept(sessions.get(i), i), call -> new Thread(call).start()))
                            .toArray(CompletableFuture[]::new))
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            sessions.forEach(Warehouse::close);
        }
    }
}
