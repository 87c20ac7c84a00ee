package dev.hindsight.verify;

import dev.hindsight.warehouse.ManySessions;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.function.BiConsumer;

/** Shares out reading among sessions that work at once, where the engine has such. */
final class Shares {
    private Shares() {}

    /** Gives each item to one call of {@code work}, in runs of neighbours. It returns or fails only once every call has ended. */
    static <T> void run(Warehouse warehouse, List<T> items, long mostShares, BiConsumer<Warehouse, List<T>> work) {
        long wanted = Math.min(mostShares, items.size());
        if (wanted < 2 || !(warehouse instanceof ManySessions engine)) {
            work.accept(warehouse, items);
            return;
        }
        int count = engine.sessionsFor(wanted);
        engine.atOnce(
                count,
                (session, i) ->
                        work.accept(session, items.subList(items.size() * i / count, items.size() * (i + 1) / count)));
    }
}
