package dev.hindsight.warehouse.duckdb;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.NothingLoaded;
import dev.hindsight.warehouse.WarehouseBusy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * A claim on a warehouse file. DuckDB's own lock keeps readers and a writer apart. A writer also locks a file beside
 * the warehouse, which tells another writer from a reader, and holds while the warehouse is made or swapped. The
 * system frees both locks when a process dies.
 */
final class DuckDbFile implements AutoCloseable {
    static final String PREFIX = "jdbc:duckdb:";
    private static final Duration PAUSE = Duration.ofMillis(25);

    /** The system's locks belong to a whole process, so this one's own claims are counted here. */
    private static final List<DuckDbFile> CLAIMS = new ArrayList<>();

    private final Path path;
    private final WarehouseSettings settings;
    private final boolean writable;
    private @Nullable FileChannel lock;

    private DuckDbFile(Path path, WarehouseSettings settings, boolean writable) {
        this.path = path;
        this.settings = settings;
        this.writable = writable;
    }

    static DuckDbFile claim(WarehouseSettings settings, boolean writable) {
        Path given = locate(settings);
        if (Files.isDirectory(given)) {
            throw Failure.badInput(
                    "warehouse.url names the folder " + given + ". Name a file, as in " + PREFIX + "warehouse.duckdb.");
        }
        if (!writable && Files.notExists(given)) {
            throw new NothingLoaded(settings.place(place(given)));
        }
        Path folder = requireNonNull(given.getParent());
        if (Files.notExists(folder)) {
            throw Failure.badInput(place(given) + " cannot be made, as the folder " + folder
                    + " does not exist. Create it, or fix warehouse.url.");
        }
        try {
            Path real = Files.exists(given)
                    ? given.toRealPath()
                    : folder.toRealPath().resolve(given.getFileName());
            DuckDbFile file = new DuckDbFile(real, settings, writable);
            file.register();
            return file;
        } catch (IOException e) {
            throw unusable(given, e);
        }
    }

    private static Failure unusable(Path path, IOException e) {
        String cause =
                e instanceof AccessDeniedException ? "permission is denied for " + e.getMessage() : e.getMessage();
        return new Failure(
                ExitStatus.BAD_INPUT,
                place(path) + " cannot be opened: " + cause + ". Check the file's folder and the rights on it.",
                e);
    }

    static Path locate(WarehouseSettings settings) {
        String name = settings.url().substring(PREFIX.length()).strip();
        // A prefix such as md: makes DuckDB load an extension and reach out; one letter is a Windows drive.
        if (name.isEmpty() || name.startsWith(":memory:") || name.matches("\\w{2,}:.*")) {
            throw Failure.badInput("warehouse.url must name a local file, as in " + PREFIX + "warehouse.duckdb.");
        }
        try {
            Path path = settings.folder().resolve(name).toAbsolutePath();
            if (path.toString().contains(";") || path.toString().contains("?")) {
                throw Failure.badInput("warehouse.url: DuckDB takes no ; or ? in a file's path. Put options under"
                        + " warehouse.properties, or name a file whose whole path has neither sign.");
            }
            return path;
        } catch (InvalidPathException e) {
            throw Failure.badInput("warehouse.url is no path to a file: " + e.getReason() + ".");
        }
    }

    private void register() throws IOException {
        synchronized (CLAIMS) {
            if (claimedBy(true)) {
                throw writerAtWork(null);
            }
            if (writable) {
                FileChannel channel =
                        FileChannel.open(beside(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                if (channel.tryLock() == null) {
                    channel.close();
                    throw writerAtWork(null);
                }
                lock = channel;
            }
            CLAIMS.add(this);
        }
    }

    private boolean claimedBy(boolean writer) {
        synchronized (CLAIMS) {
            return CLAIMS.stream().anyMatch(other -> other.path.equals(path) && other.writable == writer);
        }
    }

    /** Connects. A writer waits for readers to leave, up to the timeout. */
    DuckDbSession connect(Duration writerTimeout, Reporter reporter) {
        NativeLibraries.loadEngine();
        if (writable && Files.notExists(path)) {
            create();
        }
        long deadline = System.nanoTime() + writerTimeout.toNanos();
        for (boolean first = true; ; first = false) {
            Optional<DuckDbSession> session = writable && claimedBy(false) ? Optional.empty() : tryToConnect();
            if (session.isPresent()) {
                return session.get();
            }
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new WarehouseBusy(
                        place() + " is locked by another program that has it open, such as a SQL client."
                                + " Close it there and run again.",
                        null);
            }
            if (first) {
                reporter.note(place() + " is open in another program. Waiting up to " + writerTimeout.toSeconds()
                        + " seconds.");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private void create() {
        try (FileCopy copy = new FileCopy(this)) {
            copy.writeEmpty(properties());
            // The log of a warehouse that was deleted.
            Files.deleteIfExists(beside(".wal"));
            copy.moveIn();
        } catch (SQLException e) {
            throw refusal(e);
        } catch (IOException e) {
            throw unusable(path, e);
        }
    }

    private Optional<DuckDbSession> tryToConnect() {
        DuckDbSession session;
        try {
            session =
                    new DuckDbSession(new DuckDBDriver().connect(PREFIX + path, properties()), settings.place(place()));
        } catch (SQLException e) {
            String cause = DuckDbSession.cause(e);
            if (!cause.contains("Conflicting lock")
                    && !cause.contains("Resource temporarily unavailable")
                    && !String.valueOf(e.getMessage()).contains("File is already open")) {
                throw refusal(e);
            }
            if (!writable) {
                throw writerAtWork(e);
            }
            return Optional.empty();
        }
        try {
            session.execute("set global TimeZone = 'UTC'");
            // Given a CSV, JSON or Parquet file, DuckDB opens a database in memory with a view of it.
            if (session.rows("from duckdb_databases() where database_name = current_database() and path is not null")
                    .isEmpty()) {
                throw Failure.badInput(place() + " is no DuckDB file. Check warehouse.url.");
            }
            if (writable) {
                removeOldSpill();
            }
        } catch (Failure e) {
            session.close();
            throw e;
        }
        return Optional.of(session);
    }

    /** A killed process leaves its spilled rows behind. No other has the warehouse open now. */
    private void removeOldSpill() {
        if (Files.isDirectory(spillFolder())) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(spillFolder(), "duckdb_temp_*")) {
                for (Path file : files) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw unusable(path, e);
            }
        }
    }

    private Failure refusal(SQLException error) {
        String cause = DuckDbSession.cause(error);
        if (cause.startsWith("Invalid Input Error")
                || cause.startsWith("Parser Error")
                || cause.startsWith("Catalog Error")) {
            return new Failure(
                    ExitStatus.BAD_INPUT,
                    place() + " refused a setting: " + cause
                            + ". Check warehouse.properties and warehouse.memory_limit.",
                    error);
        }
        return DuckDbSession.explain(place(), error);
    }

    private Properties properties() {
        Properties properties = offline();
        // One checkpoint, at the end, in place of one after every few commits.
        properties.setProperty("checkpoint_threshold", "1GB");
        // This format compresses text in two thirds of the time.
        properties.setProperty("storage_compatibility_version", "v1.4.0");
        // Short pauses to compress, which the appenders can bridge, in place of long ones.
        properties.setProperty("write_buffer_row_group_count", "1");
        properties.setProperty("temp_directory", spillFolder().toString());
        properties.putAll(settings.properties());
        if (settings.memoryLimit() != null) {
            properties.setProperty("memory_limit", settings.memoryLimit());
        }
        properties.setProperty(DuckDBDriver.DUCKDB_READONLY_PROPERTY, String.valueOf(!writable));
        // Results are read through a projection, and comparisons must be exact.
        properties.setProperty("preserve_insertion_order", "true");
        properties.remove("default_collation");
        return properties;
    }

    /** Settings under which DuckDB fetches nothing. */
    static Properties offline() {
        Properties properties = new Properties();
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        return properties;
    }

    /**
     * Where DuckDB puts work that does not fit in memory; it makes the folder when it needs it. Each reader has its own,
     * which is in the system's temporary folder if it may not write beside the file.
     */
    private Path spillFolder() {
        String own = "hindsight-" + ProcessHandle.current().pid() + "-" + Integer.toHexString(path.hashCode());
        if (writable) {
            return beside(".tmp");
        }
        return Files.isWritable(path.getParent())
                ? beside(".tmp-" + own)
                : Path.of(System.getProperty("java.io.tmpdir"), own);
    }

    private WarehouseBusy writerAtWork(@Nullable SQLException cause) {
        return new WarehouseBusy(
                place()
                        + " is locked by another load, or another program that writes to it. Run again when that has ended.",
                cause);
    }

    /** It exists from an erasure until the warehouse has been written anew, and so outlives a killed process. */
    Path purgeMark() {
        return beside(".erasing");
    }

    Path path() {
        return path;
    }

    Path beside(String suffix) {
        return path.resolveSibling(path.getFileName() + suffix);
    }

    String place() {
        return place(path);
    }

    private static String place(Path path) {
        return "The warehouse " + path;
    }

    @Override
    public void close() {
        synchronized (CLAIMS) {
            CLAIMS.remove(this);
            try {
                if (lock != null) {
                    lock.close();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
