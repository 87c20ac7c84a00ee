package dev.hindsight.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The file of {@code --output}. It is written under another name beside its place, and moved there whole. */
final class OutputFile implements AutoCloseable {
    private final Path target;
    private final Path draft;
    private @Nullable OutputStream stream;

    private OutputFile(Path target) {
        this.target = target;
        draft = target.resolveSibling(".hindsight-" + UUID.randomUUID() + ".tmp");
    }

    /** Fails, before any row is read, if the file cannot or must not be written. */
    static OutputFile begin(Path given, Context context) {
        if (Files.isDirectory(given)) {
            throw refusal(given, "is a folder. Name a file in it");
        }
        if (Files.exists(given) && !Files.isRegularFile(given)) {
            throw refusal(given, "is a device or a pipe. Name an ordinary file");
        }
        if (Files.exists(given) && !Files.isWritable(given)) {
            throw refusal(given, "is read-only. Name another file");
        }
        Path folder = requireNonNull(given.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            throw refusal(given, "cannot be made, as there is no folder " + folder + ". Create that first");
        }
        WarehouseSettings warehouse = context.config().warehouse();
        try {
            Path target = Files.exists(given)
                    ? given.toRealPath()
                    : folder.toRealPath().resolve(given.getFileName());
            if (Warehouses.engine(warehouse).keepsDataIn(warehouse, target)) {
                throw refusal(given, "belongs to the warehouse. Name another file");
            }
            if (target.equals(context.configFile().toRealPath())) {
                throw refusal(given, "is the configuration. Name another file");
            }
            OutputFile file = new OutputFile(target);
            // Also after Ctrl-C.
            Files.createFile(file.draft).toFile().deleteOnExit();
            file.copyPermissions();
            return file;
        } catch (IOException e) {
            throw refusal(
                    given,
                    "cannot be written: " + Failure.describe(e) + ". Name a file in a folder that you may write to");
        }
    }

    private static Failure refusal(Path file, String why) {
        return Failure.badInput("--output: " + file + " " + why + ".");
    }

    /** Whoever could not read the earlier file cannot read this one. */
    private void copyPermissions() throws IOException {
        PosixFileAttributeView rights = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
        if (rights != null && Files.exists(target)) {
            rights.setPermissions(Files.getPosixFilePermissions(target));
        }
    }

    /** For a writer that opens the file itself. */
    Path draft() {
        return draft;
    }

    OutputStream stream() {
        try {
            if (stream == null) {
                stream = Files.newOutputStream(draft);
            }
            return stream;
        } catch (IOException e) {
            throw trouble(e);
        }
    }

    void moveIn() {
        try {
            closeStream();
            try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                written.force(true);
            }
            copyPermissions();
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw trouble(e);
        }
    }

    private void closeStream() throws IOException {
        if (stream != null) {
            stream.close();
        }
    }

    private UncheckedIOException trouble(IOException e) {
        return new UncheckedIOException(target + ": " + Failure.describe(e), e);
    }

    @Override
    public void close() {
        try {
            closeStream();
            Files.deleteIfExists(draft);
        } catch (IOException e) {
            throw trouble(e);
        }
    }
}
