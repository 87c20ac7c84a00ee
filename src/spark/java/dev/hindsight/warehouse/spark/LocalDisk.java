package dev.hindsight.warehouse.spark;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system, made safe to commit on. The stock one never syncs, lets a rename overwrite the file
 * that another writer has just committed, and starts a {@code chmod} process for every file.
 */
public final class LocalDisk extends RawLocalFileSystem {
    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    protected OutputStream createOutputStreamWithMode(Path path, boolean append, @Nullable FsPermission permission)
            throws IOException {
        return new FileOutputStream(pathToFile(path), append) {
            @Override
            public void close() throws IOException {
                try {
                    if (getFD().valid()) {
                        getFD().sync();
                    }
                } finally {
                    super.close();
                }
            }
        };
    }

    /** The user's umask decides. */
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        File source = pathToFile(from);
        if (!source.isFile()) {
            return super.rename(from, to);
        }
        File target = pathToFile(to);
        try {
            // Unlike a rename, a link fails if its name is taken.
            Files.createLink(target.toPath(), source.toPath());
        } catch (FileAlreadyExistsException taken) {
            return false;
        }
        try {
            Files.delete(source.toPath());
            if (!Path.WINDOWS) {
                try (FileChannel folder = FileChannel.open(target.toPath().getParent())) {
                    folder.force(true);
                }
            }
        } catch (IOException e) {
            // Iceberg takes an IOException to mean that nothing was committed, and here something was.
            throw new UncheckedIOException(e);
        }
        return true;
    }
}
