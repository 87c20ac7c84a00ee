package dev.hindsight.warehouse;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.file.PathUtils;

/** Finds the {@link Engine} that a URL names, and opens its warehouse. */
public final class Warehouses {
    /** For a message that says what a URL looks like. */
    public static final String EXAMPLE_URLS = "jdbc:postgresql://host/database or " + WarehouseSettings.DEFAULT_URL;

    private Warehouses() {}

    /**
     * Does work that builds no query, while another thread loads the engine's driver and jOOQ. That is awaited, since jOOQ's
     * classes can deadlock if two threads start them.
     */
    public static <T> T whileDriverLoads(WarehouseSettings settings, Supplier<T> work) {
        CompletableFuture<Void> loading =
                CompletableFuture.runAsync(() -> engine(settings).loadDriver(), load -> new Thread(load).start());
        try {
            T result = work.get();
            loading.join();
            return result;
        } catch (CompletionException failed) {
            throw Failure.of(requireNonNull(failed.getCause()));
        } finally {
            // A process that ends while the driver unpacks its engine leaves the file behind.
            loading.handle((done, failure) -> true).join();
        }
    }

    /** Takes the writers' lock, and makes or upgrades the fixed tables. */
    public static Warehouse openForWriting(WarehouseSettings settings, Reporter reporter) {
        return whole(openForRestore(settings, reporter));
    }

    /** The same, also if a restore into it has not finished. */
    public static Warehouse openForRestore(WarehouseSettings settings, Reporter reporter) {
        return engine(settings).open(settings, true, Formats.KNOWN, reporter);
    }

    /** Changes nothing, not even an older format, and refuses a warehouse that was never loaded. */
    public static Warehouse openForReading(WarehouseSettings settings, Reporter reporter) {
        return whole(engine(settings).open(settings, false, Formats.KNOWN, reporter));
    }

    /** Half of a restore has positions whose rows are still to come. */
    private static Warehouse whole(Warehouse warehouse) {
        int finishedAt = Sql.names(FixedTables.RESTORE.columns()).indexOf("finished_at");
        try {
            if (warehouse.read(FixedTables.RESTORE).stream().anyMatch(restore -> restore[finishedAt] == null)) {
                throw Failure.badInput("A restore into this warehouse has not finished."
                        + " If it is no longer running, run the same restore again.");
            }
            return warehouse;
        } catch (RuntimeException e) {
            warehouse.close();
            throw e;
        }
    }

    /** Runs work on an empty warehouse in a temporary folder, which is deleted afterwards. */
    public static void withScratch(Reporter reporter, Consumer<Warehouse> work) {
        try {
            Path folder = Files.createTempDirectory("hindsight-scratch");
            try (Warehouse empty =
                    openForWriting(WarehouseSettings.of(WarehouseSettings.DEFAULT_URL, folder), reporter)) {
                work.accept(empty);
            } finally {
                PathUtils.deleteDirectory(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Engine engine(WarehouseSettings settings) {
        // The URL is not repeated, as it may hold a password.
        return findEngine(settings.url())
                .orElseThrow(() -> Failure.badInput("warehouse.url names no engine that Hindsight has. Write it as "
                        + WarehouseSettings.DEFAULT_URL + ", jdbc:postgresql://host/database or"
                        + " jdbc:sqlserver://host;databaseName=NAME."));
    }

    public static Optional<Engine> findEngine(String url) {
        for (Engine engine : ServiceLoader.load(Engine.class, Engine.class.getClassLoader())) {
            if (url.startsWith(engine.urlPrefix())) {
                return Optional.of(engine);
            }
        }
        return Optional.empty();
    }
}
