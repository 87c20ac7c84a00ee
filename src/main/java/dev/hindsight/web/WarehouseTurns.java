package dev.hindsight.web;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.engines.Warehouses;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Opens the warehouse for one request and closes it again, so that an idle site holds no lock and no connection. */
final class WarehouseTurns {
    private static final int CONNECTIONS_TO_A_SERVER = 4;

    /** Long enough for a waiting load, which tries the file 40 times a second, to get in between two requests. */
    private static final Duration BREATHER = Duration.ofMillis(60);

    private final WarehouseSettings settings;
    private final Reporter reporter;
    private final Semaphore turns;

    WarehouseTurns(WarehouseSettings settings, Reporter reporter) {
        this.settings = settings;
        this.reporter = reporter;
        // Overlapping readers of a file could keep a load out for good, and a process has one Spark session.
        turns = new Semaphore(
                keepsLoadsOut() || !settings.url().startsWith("jdbc:") ? 1 : CONNECTIONS_TO_A_SERVER, true);
    }

    /** Whether a load must wait while a request is answered. */
    boolean keepsLoadsOut() {
        return settings.url().startsWith("jdbc:duckdb:");
    }

    <T> T read(Function<Warehouse, T> work) {
        turns.acquireUninterruptibly();
        try (Warehouse warehouse = Warehouses.openForReading(settings, reporter)) {
            return work.apply(warehouse);
        } finally {
            if (keepsLoadsOut() && turns.hasQueuedThreads()) {
                LockSupport.parkNanos(BREATHER.toNanos());
            }
            turns.release();
        }
    }
}
