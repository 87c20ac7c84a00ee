package dev.hindsight.warehouse.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredJsonTest {
    /** Seals cover the text, so it must stay what Jackson's mapper wrote for format 1. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "[]",
                "{}",
                "[{\"a\": [1, -9007199254740993, 1.5], \"b\": {\"c\": null}, \"d\": true}, false]",
                "[\"quote \\\" slash / \\\\ tab \\t nul \\u0000 \\u00e6 \\ud83d\\ude00 half \\ud83d\"]"
            })
    void readsAndWritesAsTheMapperDoes(String text) throws IOException {
        JsonNode expected = new ObjectMapper().readTree(text);

        assertThat(StoredJson.text(expected)).isEqualTo(expected.toString());
        assertThat(StoredJson.text(StoredJson.parse(text))).isEqualTo(expected.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1, 2", "{\"a\":", "{\"a\": 1", "[1}", "words"})
    void refusesWhatIsNotJson(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> StoredJson.parse(text));
    }
}
