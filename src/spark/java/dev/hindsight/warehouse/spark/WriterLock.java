package dev.hindsight.warehouse.spark;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.WarehouseBusy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The operating system's lock on a file, which ends with its process. It turns a second writer away before that has
 * done any work. One that it cannot reach, on another machine, is stopped by the {@link Journal}.
 */
final class WriterLock implements AutoCloseable {
    /** Closing any channel on a file drops the process's lock on it, so a held file is never opened again. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private WriterLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static WriterLock take(Path given) {
        try {
            Path folder = requireNonNull(given.toAbsolutePath().getParent());
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Path file = folder.toRealPath().resolve(given.getFileName());
            WriterLock lock = HELD.add(file) ? tryToTake(file) : null;
            if (lock == null) {
                throw new WarehouseBusy(
                        "Another load holds the warehouse's lock, " + file + ". Run again when it has ended.", null);
            }
            return lock;
        } catch (IOException e) {
            throw Failure.badInput("The warehouse's lock, " + given + ", cannot be made: " + e
                    + ". Check that its folder can be written to.");
        }
    }

    private static @Nullable WriterLock tryToTake(Path file) throws IOException {
        FileChannel channel = null;
        boolean taken = false;
        try {
            channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            taken = channel.tryLock() != null;
            return taken ? new WriterLock(file, channel) : null;
        } finally {
            if (!taken) {
                if (channel != null) {
                    channel.close();
                }
                HELD.remove(file);
            }
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            HELD.remove(file);
        }
    }
}
