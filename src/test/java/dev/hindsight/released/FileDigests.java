package dev.hindsight.released;

import dev.hindsight.auditor.Encoding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Shows whether anything in a folder was written, added or removed. */
public final class FileDigests {
    private FileDigests() {}

    public static Map<String, String> under(Path folder) throws IOException {
        Map<String, String> digests = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList()) {
                digests.put(
                        folder.relativize(path).toString(),
                        Files.isDirectory(path)
                                ? "a folder"
                                : HexFormat.of().formatHex(Encoding.sha256(List.of(Files.readAllBytes(path)))));
            }
        }
        return digests;
    }
}
