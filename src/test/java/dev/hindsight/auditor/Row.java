package dev.hindsight.auditor;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One stored row. Its cells are of the classes that {@link Encoding} takes, with text still escaped. */
public record Row(Map<String, Object> cells) {
    private static final Pattern ESCAPE = Pattern.compile("\\x{FFFF}(\\p{XDigit}{4})");
    private static final ObjectMapper JSON = new ObjectMapper();

    public Object value(String column) {
        Fault.unless(cells.containsKey(column), "The column %s is missing", column);
        Object cell = cells.get(column);
        return cell instanceof String text ? unescape(text) : cell;
    }

    public List<Object> values(List<String> columns) {
        return columns.stream().map(this::value).toList();
    }

    public long number(String column) {
        return ((Number) value(column)).longValue();
    }

    public String text(String column) {
        return (String) value(column);
    }

    public byte[] bytes(String column) {
        return (byte[]) value(column);
    }

    public JsonNode json(String column) {
        try {
            return JSON.readTree(text(column));
        } catch (JsonProcessingException e) {
            throw new Fault("The column " + column + " holds no JSON");
        }
    }

    public Row with(String column, Object cell) {
        Map<String, Object> changed = new LinkedHashMap<>(cells);
        changed.put(column, cell);
        return new Row(changed);
    }

    private static String unescape(String stored) {
        return ESCAPE.matcher(stored)
                .replaceAll(escape ->
                        Matcher.quoteReplacement(String.valueOf((char) Integer.parseInt(escape.group(1), 16))));
    }
}
