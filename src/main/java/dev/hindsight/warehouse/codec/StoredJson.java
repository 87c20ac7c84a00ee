package dev.hindsight.warehouse.codec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds and reads the JSON in fixed tables as trees, never from a Java class. Unknown fields are simply not read. */
public final class StoredJson {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** An ObjectMapper would take a tenth of a second to start, in every command. */
    private static final JsonFactory TEXT = new JsonFactory();

    private StoredJson() {}

    public static ObjectNode object() {
        return NODES.objectNode();
    }

    public static <T> ArrayNode array(List<T> items, Function<T, JsonNode> encoder) {
        return NODES.arrayNode().addAll(items.stream().map(encoder).toList());
    }

    public static ArrayNode textArray(List<? extends @Nullable String> texts) {
        ArrayNode array = NODES.arrayNode();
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

    static String text(JsonNode json) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = TEXT.createGenerator(text);
                JsonParser tokens = json.traverse()) {
            tokens.nextToken();
            out.copyCurrentStructure(tokens);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static JsonNode parse(String text) {
        try (JsonParser tokens = TEXT.createParser(text)) {
            return tokens.nextToken() == null ? NODES.missingNode() : value(tokens);
        } catch (IOException e) {
            throw new IllegalArgumentException("not JSON", e);
        }
    }

    private static JsonNode value(JsonParser tokens) throws IOException {
        return switch (tokens.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = object();
                for (String name = tokens.nextFieldName(); name != null; name = tokens.nextFieldName()) {
                    tokens.nextToken();
                    object.set(name, value(tokens));
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                while (tokens.nextToken() != JsonToken.END_ARRAY) {
                    array.add(value(tokens));
                }
                yield array;
            }
            case VALUE_STRING -> NODES.textNode(tokens.getText());
            case VALUE_NUMBER_INT -> NODES.numberNode(tokens.getLongValue());
            case VALUE_NUMBER_FLOAT -> NODES.numberNode(tokens.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(tokens.getBooleanValue());
            default -> NODES.nullNode();
        };
    }
}
