package dev.hindsight.verify;

import dev.hindsight.warehouse.ManySessions;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Shares out reading among sessions that work at once, where the engine has such. */
final class Shares {
    /** Each holds a chunk of rows, whose values may be long. */
    private static final int MOST_SESSIONS = 4;

    private Shares() {}

    /** Gives each item to one call of {@code work}, in runs of neighbours. It returns or fails only once every call has ended. */
    static <T> void run(Warehouse warehouse, List<T> items, long mostShares, BiConsumer<Warehouse, List<T>> work) {
        int wanted = (int) Math.min(mostShares, Math.min(items.size(), MOST_SESSIONS));
        if (wanted < 2 || !(warehouse instanceof ManySessions engine)) {
            work.accept(warehouse, items);
            return;
        }
        int count = Math.min(wanted, engine.usefulSessions());
        List<Warehouse> sessions = new ArrayList<>();
        try {
            while (sessions.size() < count) {
                sessions.add(engine.anotherSession());
            }
            CompletableFuture.allOf(IntStream.range(0, count)
                            .mapToObj(i -> CompletableFuture.runAsync(
                                    () -> work.accept(
                                            sessions.get(i),
                                            items.subList(items.size() * i / count, items.size() * (i + 1) / count)),
                                    share -> new Thread(share).start()))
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
