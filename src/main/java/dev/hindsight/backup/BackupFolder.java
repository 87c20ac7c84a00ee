package dev.hindsight.backup;

import dev.hindsight.archive.seal.Seal;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A backup as it lies on the disk. This only reads. */
record BackupFolder(Path path) {
    Path manifestPath() {
        return path.resolve(ManifestFile.NAME);
    }

    Path pathOf(BackupFile file) {
        return path.resolve(file.path());
    }

    Optional<Manifest> manifest() {
        try {
            // In a folder that may not be read, it neither exists nor is missing.
            return !Files.isDirectory(path) || Files.notExists(manifestPath())
                    ? Optional.empty()
                    : Optional.of(ManifestFile.read(manifestPath()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads every file, and gives a sentence on each that is not as the manifest says. */
    Map<BackupFile, String> damage(Manifest manifest, Reporter reporter) {
        Map<BackupFile, String> damage = new LinkedHashMap<>();
        long rows = 0;
        for (BackupFile file : manifest.files()) {
            faultOf(file).ifPresent(fault -> damage.put(file, pathOf(file) + " " + fault + "."));
            rows += file.rows();
            reporter.progress("Checking the backup's files", rows);
        }
        return damage;
    }

    private Optional<String> faultOf(BackupFile file) {
        Path stored = pathOf(file);
        try {
            long bytes = Files.size(stored);
            if (bytes < file.bytes()) {
                return Optional.of(String.format(Locale.ROOT, "is cut: it has %,d of %,d bytes", bytes, file.bytes()));
            }
            return sha256(stored).equals(file.sha256()) ? Optional.empty() : Optional.of("is altered");
        } catch (NoSuchFileException e) {
            return Optional.of("is missing");
        } catch (IOException e) {
            return Optional.of("cannot be read: " + Failure.describe(e));
        }
    }

    static String sha256(Path file) throws IOException {
        MessageDigest digest = Seal.sha256();
        Files.copy(file, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        return HexFormat.of().formatHex(digest.digest());
    }

    /** The first few sentences, a line each, and a count of the rest. */
    static String listed(Collection<String> sentences) {
        int shown = 20;
        return sentences.stream().limit(shown).collect(Collectors.joining("\n"))
                + (sentences.size() > shown ? "\nAnd " + (sentences.size() - shown) + " more." : "");
    }
}
