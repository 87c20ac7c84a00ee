package dev.hindsight.load;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.ManySessions;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Does small tasks before their turn, several at once, where the engine allows it. A small batch is mostly planning, which an
 * engine does on one core.
 *
 * <p>It changes nothing but the time. What a task said is passed on at its turn, so the output keeps its order. A task that
 * failed, perhaps only for want of the memory that another held, is done again at its turn, alone.
 *
 * @param <K> a task, known by its identity. No two write the same table, and each may be repeated.
 */
final class HeadStart<K, R> {
    /** A larger batch keeps the cores busy by itself, and so does searching or deriving anew a longer history. */
    private static final long MOST_BATCH_ROWS = 50_000;

    private static final long MOST_ARCHIVED_ROWS = 2_000_000;

    private final Map<K, R> results = Collections.synchronizedMap(new IdentityHashMap<>());
    private final Map<K, List<Remark>> remarks = Collections.synchronizedMap(new IdentityHashMap<>());

    /** Does tasks on one session. */
    interface Worker<K, R> {
        R run(K task, Reporter reporter);
    }

    private record Remark(boolean warns, String message) {
        void tell(Reporter reporter) {
            if (warns) {
                reporter.warn(message);
            } else {
                reporter.note(message);
            }
        }
    }

    private record Listener(Consumer<Remark> heard, Reporter progress) implements Reporter {
        @Override
        public void note(String message) {
            heard.accept(new Remark(false, message));
        }

        @Override
        public void warn(String message) {
            heard.accept(new Remark(true, message));
        }

        @Override
        public void progress(String step, long rows) {
            progress.progress(step, rows);
        }
    }

    static boolean suits(ArchivedTable table, long batchRows) {
        return batchRows <= MOST_BATCH_ROWS && table.position().lastRow() <= MOST_ARCHIVED_ROWS;
    }

    /** Returns, once no task is running, whether any was begun. */
    boolean run(Warehouse warehouse, List<K> tasks, Function<Warehouse, Worker<K, R>> workers) {
        if (tasks.size() < 2 || !(warehouse instanceof ManySessions engine)) {
            return false;
        }
        Queue<K> waiting = new ConcurrentLinkedQueue<>(tasks);
        try {
            int count = engine.sessionsFor(tasks.size());
            if (count > 1) {
                engine.atOnce(count, (session, number) -> work(workers.apply(session), waiting));
            }
        } catch (RuntimeException | OutOfMemoryError sessionLost) {
            // The tasks that are left meet the trouble at their turns, if it lasts.
        }
        return !remarks.isEmpty();
    }

    private void work(Worker<K, R> worker, Queue<K> waiting) {
        for (K task = waiting.poll(); task != null; task = waiting.poll()) {
            List<Remark> said = new ArrayList<>();
            remarks.put(task, said);
            try {
                results.put(task, worker.run(task, new Listener(said::add, Reporter.SILENT)));
            } catch (Failure failure) {
                // It is done again at its turn.
            }
        }
    }

    /** A task's turn. {@code alone} does it now, unless that is needless. */
    R finish(K task, Reporter reporter, Worker<K, R> alone) {
        List<Remark> said = remarks.getOrDefault(task, List.of());
        said.forEach(remark -> remark.tell(reporter));
        R result = results.get(task);
        Consumer<Remark> unlessSaid = remark -> {
            if (!said.contains(remark)) {
                remark.tell(reporter);
            }
        };
        return result != null ? result : alone.run(task, new Listener(unlessSaid, reporter));
    }
}
