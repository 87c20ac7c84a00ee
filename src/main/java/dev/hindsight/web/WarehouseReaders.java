package dev.hindsight.web;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Opens the warehouse for one request and closes it again, so that an idle site holds no lock and no connection. */
final class WarehouseReaders {
    private static final int CONNECTIONS_TO_A_SERVER = 4;

    /** Long enough for a waiting load, which tries 40 times a second, to get in between two requests. */
    private static final Duration PAUSE_FOR_A_LOAD = Duration.ofMillis(60);

    private final WarehouseSettings settings;
    private final Reporter reporter;
    private final Engine engine;
    private final Semaphore permits;

    WarehouseReaders(WarehouseSettings settings, Reporter reporter) {
        this.settings = settings;
        this.reporter = reporter;
        engine = Warehouses.engine(settings);
        // Where readers keep a load out, overlapping ones could do so for good.
        permits = new Semaphore(keepsLoadsOut() || engine.hasOneSession() ? 1 : CONNECTIONS_TO_A_SERVER, true);
    }

    /** Whether a load must wait while a request is answered. */
    boolean keepsLoadsOut() {
        return engine.writerTimeout().isPresent();
    }

    /** If loads must wait, how long a request may take: three quarters of the time after which a load gives up. */
    Optional<Duration> timeLimit() {
        return engine.writerTimeout().map(timeout -> timeout.multipliedBy(3).dividedBy(4));
    }

    <T> T read(Function<Warehouse, T> work) {
        permits.acquireUninterruptibly();
        try (Warehouse warehouse = Warehouses.openForReading(settings, reporter)) {
            return work.apply(warehouse);
        } finally {
            if (keepsLoadsOut() && permits.hasQueuedThreads()) {
                LockSupport.parkNanos(PAUSE_FOR_A_LOAD.toNanos());
            }
            permits.release();
        }
    }
}
