package dev.hindsight.standin;

import dev.hindsight.standin.sql.Relation;
import dev.hindsight.standin.tds.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Results that were evaluated and encoded once, kept in files to be sent again at no cost. */
final class Recordings {
    private final Map<String, Path> files = new HashMap<>();

    void send(String sql, Map<String, @Nullable Object> variables, Relation result, Reply reply) throws IOException {
        String request =
                sql + Arrays.deepToString(new TreeMap<>(variables).values().toArray());
        reply.replay(recording(request, result, reply));
    }

    private synchronized Path recording(String request, Relation result, Reply reply) throws IOException {
        Path file = files.get(request);
        if (file == null) {
            file = Files.createTempFile("stand-in", ".tds");
            file.toFile().deleteOnExit();
            reply.record(file, result.columns(), result.rows());
            files.put(request, file);
        }
        return file;
    }

    synchronized void discard() {
        try {
            for (Path file : files.values()) {
                Files.delete(file);
            }
            files.clear();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
