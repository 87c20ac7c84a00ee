package dev.hindsight.warehouse.codec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds and reads the JSON in fixed tables as trees, never from a Java class. Unknown fields are simply not read. */
public final class StoredJson {
    private static final ObjectMapper JSON = new ObjectMapper();

    private StoredJson() {}

    public static ObjectNode object() {
        return JSON.createObjectNode();
    }

    public static <T> ArrayNode array(List<T> items, Function<T, JsonNode> encoder) {
        return JSON.createArrayNode().addAll(items.stream().map(encoder).toList());
    }

    public static ArrayNode textArray(List<? extends @Nullable String> texts) {
        ArrayNode array = JSON.createArrayNode();
        texts.forEach(array::add);
        return array;
    }

    public static <T> List<T> list(JsonNode array, Function<JsonNode, T> decoder) {
        if (!array.isArray()) {
            throw new IllegalArgumentException("not a JSON array");
        }
        return array.valueStream().map(decoder).toList();
    }

    public static List<String> texts(JsonNode array) {
        return list(array, JsonNode::asText);
    }

    public static List<@Nullable String> textsOrNulls(JsonNode array) {
        return list(array, Function.identity()).stream()
                .<@Nullable String>map(JsonNode::textValue)
                .toList();
    }

    /** The constant that is stored under a label. */
    public static <T> T oneOf(String text, T[] constants, Function<T, String> label) {
        return Arrays.stream(constants)
                .filter(constant -> label.apply(constant).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("an unknown label"));
    }

    static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("not JSON", e);
        }
    }
}
