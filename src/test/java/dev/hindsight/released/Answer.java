package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import dev.hindsight.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The JSON Lines that a release printed for a command. */
public record Answer(String question, List<JsonNode> rows) {
    static final String PROMPT = "$ ";
    /** The fields that depend on when the question is asked. */
    private static final List<String> AGES = List.of("lag_seconds", "time_left_seconds");

    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    static List<Answer> read(Path transcript) throws IOException {
        List<Answer> answers = new ArrayList<>();
        for (String line : Files.readAllLines(transcript)) {
            if (line.startsWith(PROMPT)) {
                answers.add(new Answer(line.substring(PROMPT.length()), new ArrayList<>()));
            } else {
                answers.get(answers.size() - 1).rows().add(JSON.readTree(line));
            }
        }
        return answers;
    }

    /** Asks again. A later release may print more fields, but no other values. */
    public void assertSameFrom(Cli cli) throws IOException {
        String printed =
                cli.run((question + " --format jsonl").split(" ")).expect(0).out();
        assertSame(
                question,
                JSON.createArrayNode().addAll(rows),
                JSON.createArrayNode()
                        .addAll(JSON.readerFor(JsonNode.class)
                                .<JsonNode>readValues(printed)
                                .readAll()));
    }

    private static void assertSame(String place, JsonNode released, JsonNode now) {
        assertThat(now.getNodeType()).as(place).isEqualTo(released.getNodeType());
        if (released.isObject()) {
            released.propertyStream()
                    .filter(field -> !AGES.contains(field.getKey()))
                    .forEach(field ->
                            assertSame(place + "." + field.getKey(), field.getValue(), now.path(field.getKey())));
        } else if (released.isArray()) {
            assertThat(now).as(place).hasSameSizeAs(released);
            for (int i = 0; i < released.size(); i++) {
                assertSame(place + "[" + i + "]", released.get(i), now.get(i));
            }
        } else {
            assertThat(now.asText()).as(place).isEqualTo(released.asText());
        }
    }
}
