package dev.hindsight.archive;

import dev.hindsight.warehouse.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The stored {@link Tally tallies}, which are read when the first is asked for. */
public final class Tallies {
    private final Warehouse warehouse;
    private final boolean dryRun;
    private @Nullable Map<String, Tally> stored;

    public Tallies(Warehouse warehouse, boolean dryRun) {
        this.warehouse = warehouse;
        this.dryRun = dryRun;
    }

    /** Tallies that remember nothing, so that a table is counted unless the engine itself knows its rows. */
    public static Tallies counting(Warehouse warehouse) {
        Tallies none = new Tallies(warehouse, true);
        none.stored = new HashMap<>();
        return none;
    }

    public Tally of(String table) {
        if (stored == null) {
            Map<String, Tally> all = new HashMap<>();
            Tally.TABLE.read(warehouse).forEach(tally -> all.put(tally.name(), tally));
            stored = all;
        }
        return stored.getOrDefault(table, Tally.none(table));
    }

    /** Whether a table has the rows of a tally. {@code count} is asked only if the engine's mark has moved. */
    public boolean holds(Tally tally, BooleanSupplier count) {
        // The mark is read first, so that a removal during the count moves it again.
        String mark = warehouse.removalMark(tally.name(), tally.rows());
        if (mark.equals(tally.removalMark())) {
            return true;
        }
        boolean holds = count.getAsBoolean();
        if (holds) {
            save(tally.countedAt(mark));
        }
        return holds;
    }

    public void save(Tally tally) {
        if (!dryRun) {
            commit(tally, () -> {});
        }
    }

    /** Stores a tally in one commit with the writes that make it true. */
    public void commit(Tally tally, Runnable writes) {
        warehouse.transaction(() -> {
            writes.run();
            Tally.TABLE.put(warehouse, List.of(tally));
            return tally;
        });
        if (stored != null) {
            stored.put(tally.name(), tally);
        }
    }
}
