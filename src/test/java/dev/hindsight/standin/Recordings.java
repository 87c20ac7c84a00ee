package dev.hindsight.standin;

import dev.hindsight.standin.sql.Relation;
import dev.hindsight.standin.tds.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Results that were evaluated and encoded once, kept in files to be sent again at no cost. */
final class Recordings {
    private final Map<String, Path> files = new ConcurrentHashMap<>();

    void send(String sql, Map<String, @Nullable Object> variables, Relation result, Reply reply) throws IOException {
        reply.replay(recording(request(sql, variables), result, reply));
    }

    /** Whether there was a recording to send. */
    boolean resend(String sql, Map<String, @Nullable Object> variables, Reply reply) throws IOException {
        Path file = files.get(request(sql, variables));
        if (file != null) {
            reply.replay(file);
        }
        return file != null;
    }

    private static String request(String sql, Map<String, @Nullable Object> variables) {
        return sql + Arrays.deepToString(new TreeMap<>(variables).values().toArray());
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
