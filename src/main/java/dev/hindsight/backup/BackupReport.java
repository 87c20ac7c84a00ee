package dev.hindsight.backup;

import java.time.Instant;
import java.util.List;

/**
 * What a run of {@link Backup} left in its folder.
 *
 * @param written the part of it that this run added
 */
public record BackupReport(Instant takenAt, String head, Size whole, Size written, long filesRemoved) {
    /** Of some files. */
    public record Size(long files, long rows, long bytes) {
        static Size of(List<BackupFile> files) {
            return new Size(
                    files.size(),
                    files.stream().mapToLong(BackupFile::rows).sum(),
                    files.stream().mapToLong(BackupFile::bytes).sum());
        }
    }
}
