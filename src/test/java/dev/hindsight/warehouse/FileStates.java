package dev.hindsight.warehouse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells whether anything in a folder was written. A folder's own time shows even a file that came and went. */
public final class FileStates {
    private FileStates() {}

    /** The size and time of each file and folder. It opens none, which would drop this process's locks on it. */
    public static Map<Path, String> under(Path folder) {
        Map<Path, String> states = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList()) {
                states.put(path, Files.size(path) + " bytes at " + Files.getLastModifiedTime(path));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return states;
    }
}
