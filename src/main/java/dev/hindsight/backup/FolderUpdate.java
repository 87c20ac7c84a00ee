package dev.hindsight.backup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * One run's hold on a backup's folder. New files go in beside the old, the manifest is swapped in one step, and only then do the files
 * go that it no longer lists. So a kill leaves a whole backup, and some spare files that the next run removes.
 */
final class FolderUpdate implements AutoCloseable {
    private static final String LOCK = ".lock";

    /** It is there from the start of a run to its end, and so tells a killed first run from a backup that has lost its manifest. */
    private static final String WORK = ".unfinished";

    private final BackupFolder folder;
    private final Path work;
    private final FileChannel lock;

    private FolderUpdate(BackupFolder folder, FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
        work = folder.path().resolve(WORK);
    }

    /** Makes the folder if it is missing, but not its parent, which may be a disk that is not mounted. */
    static FolderUpdate begin(BackupFolder folder) throws IOException {
        Path path = folder.path();
        if (!Files.isDirectory(path)) {
            Path parent = requireNonNull(path.toAbsolutePath().getParent());
            if (Files.exists(path) || !Files.isDirectory(parent)) {
                throw Failure.badInput(
                        Files.exists(path)
                                ? path + " is a file. Name a folder."
                                : path + " cannot be made, as the folder " + parent + " does not exist.");
            }
            Files.createDirectories(path);
        }
        if (Files.notExists(folder.manifestPath()) && Files.notExists(path.resolve(WORK)) && !isEmpty(path)) {
            throw Failure.badInput(path + " holds files, and no " + ManifestFile.NAME
                    + ". Name an empty or new folder, or one that holds a backup of this warehouse.");
        }
        FileChannel lock = FileChannel.open(path.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() != null) {
                return new FolderUpdate(folder, lock);
            }
        } catch (OverlappingFileLockException heldInThisProcess) {
            // As for another process.
        }
        lock.close();
        throw Failure.tryAgain("Another backup is writing to " + path + ". Run again when that has ended.", null);
    }

    /** Apart from what a system puts in any folder or disk. */
    private static boolean isEmpty(Path path) throws IOException {
        try (Stream<Path> entries = Files.list(path)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .allMatch(name -> name.startsWith(".") || name.equals("lost+found"));
        }
    }

    /** An empty folder for files that are not whole yet. */
    Path startWork() throws IOException {
        Files.createDirectories(work);
        PathUtils.cleanDirectory(work);
        return work;
    }

    /** Moves a whole file in from the work folder. */
    BackupFile add(Path written, String table, long rows, BackupFile.@Nullable Range range) throws IOException {
        BackupFile file = BackupFile.of(table, rows, range, Files.size(written), BackupFolder.sha256(written));
        Path target = folder.pathOf(file);
        // One that is unchanged keeps its time, so that a tool which copies the folder skips it.
        if (Files.exists(target) && Files.mismatch(written, target) < 0) {
            Files.delete(written);
        } else {
            Files.createDirectories(requireNonNull(target.getParent()));
            moveIn(written, target);
        }
        return file;
    }

    /** Makes this the folder's backup, and returns the number of files that went. */
    long commit(Manifest manifest) throws IOException {
        Path written = work.resolve(ManifestFile.NAME);
        ManifestFile.write(manifest, written);
        flushFolder(folder.path());
        moveIn(written, folder.manifestPath());
        Set<String> listed = manifest.files().stream().map(BackupFile::path).collect(Collectors.toSet());
        Path root = folder.path().toRealPath();
        List<Path> spare = new ArrayList<>();
        // Not a walk of the whole folder, which would stop at a lost+found that it may not read.
        try (DirectoryStream<Path> tables = Files.newDirectoryStream(root, "[a-z]*_*")) {
            for (Path table : tables) {
                try (Stream<Path> files = Files.walk(table, 1)) {
                    files.filter(file -> isSpare(root.relativize(file), listed)).forEach(spare::add);
                }
            }
        }
        for (Path file : spare) {
            Files.delete(file);
        }
        PathUtils.deleteDirectory(work);
        return spare.size();
    }

    private static boolean isSpare(Path file, Set<String> listed) {
        String path = file.toString().replace(File.separatorChar, '/');
        return BackupFile.PATH.matcher(path).matches() && !listed.contains(path);
    }

    private static void moveIn(Path written, Path target) throws IOException {
        try (FileChannel file = FileChannel.open(written, StandardOpenOption.WRITE)) {
            file.force(true);
        }
        Files.move(written, target, StandardCopyOption.ATOMIC_MOVE);
        flushFolder(requireNonNull(target.getParent()));
    }

    private static void flushFolder(Path path) {
        try (FileChannel entries = FileChannel.open(path)) {
            entries.force(true);
        } catch (IOException notOnWindows) {
            // There a folder cannot be opened, and the file system keeps its entries in order.
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
