package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs commands in this process, as from a shell in one folder. */
public final class Cli {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final Path folder;
    private final Map<String, String> environment = new HashMap<>();

    /** What a command left behind. */
    public record Result(int status, String out, String err) {
        public Result expect(int wanted) {
            assertThat(status).as("exit status of%n%s%s", out, err).isEqualTo(wanted);
            assertThat(err).doesNotContainPattern("(?m)^\\s+at [\\w.$/]+\\(");
            return this;
        }

        /** Standard output as JSON Lines. */
        public List<JsonNode> rows() {
            try {
                return JSON.readerFor(JsonNode.class).<JsonNode>readValues(out).readAll();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public Cli(Path folder) {
        this.folder = folder;
    }

    public Cli setting(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Writes a file, and the folders that it needs. */
    public Cli write(String path, String text) {
        try {
            Files.createDirectories(folder.resolve(path).getParent());
            Files.writeString(folder.resolve(path), text);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Result run(String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(new Invocation(out, err, environment, folder, false), args);
        return new Result(status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }
}
