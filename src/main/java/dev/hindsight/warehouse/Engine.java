package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * A kind of database that can be the warehouse. Each is listed as a service in {@code META-INF/services}, where {@link
 * Warehouses} finds it.
 *
 * <p>An engine may be constructed only to be asked for its prefix, so it must not load its driver until it connects.
 */
public interface Engine {
    /** How a {@code warehouse.url} for this engine starts. */
    String urlPrefix();

    /** Loads what {@link #open} would otherwise have to, and touches no warehouse. */
    default void loadDriver() {}

    /**
     * A writer takes the writers' lock, and makes or upgrades the fixed tables. A reader changes nothing.
     *
     * @param formats those that the caller knows; the engine hands the stored one to {@link Formats#checkAndUpgrade}
     * @throws NothingLoaded to a reader, if no load has written to the warehouse
     * @throws WarehouseBusy if another process holds a lock that is needed
     */
    Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter);

    /**
     * Fails if this login could not make a load's tables, and writes nothing to find out.
     *
     * @return false if the engine cannot tell
     */
    default boolean checkRights(WarehouseSettings settings) {
        return false;
    }

    /** If an open reader keeps a writer from opening the warehouse, how long that writer waits before it fails. */
    default Optional<Duration> writerTimeout() {
        return Optional.empty();
    }

    /** Whether a file on this machine, given by its real path, is or would be part of the warehouse. */
    default boolean keepsDataIn(WarehouseSettings settings, Path file) throws IOException {
        return false;
    }

    /** Only an engine that runs inside this process has them. See {@link ParquetFiles#open}. */
    default Optional<ParquetFiles> parquetFiles(Path scratchParent) {
        return Optional.empty();
    }

    /** Whether a process has a single session with the engine, so that its readers must take turns. */
    default boolean hasOneSession() {
        return false;
    }

    /** Whether {@code warehouse.user} and {@code warehouse.password} mean anything to it. */
    default boolean hasLogin() {
        return true;
    }
}
