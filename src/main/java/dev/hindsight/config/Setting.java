package dev.hindsight.config;

import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A place in a YAML file, which may be absent. Every scalar is the text that was typed, so that {@code no}, {@code on}
 * and {@code 007} are names like any other.
 */
final class Setting {
    private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{([A-Za-z_]\\w*+)}");

    /** In {password:secret}, with no space, YAML takes all of it for the name. */
    private static final Pattern VALUE_IN_NAME = Pattern.compile("(?s)([:=]).+");

    private final Path file;
    private final String path;
    private final int line;
    private final @Nullable Node node;
    private final @Nullable Map<String, String> environment;
    private @Nullable Map<String, Setting> entriesRead;

    private Setting(Path file, String path, int line, @Nullable Node node, @Nullable Map<String, String> environment) {
        this.file = file;
        this.path = path;
        this.line = line;
        this.node = node;
        this.environment = environment;
    }

    static Setting root(Path file, @Nullable Node node) {
        return new Setting(file, "", 0, node, null);
    }

    /** The same place, where text has its {@code ${NAME}}s filled in. */
    Setting expanding(Map<String, String> variables) {
        return new Setting(file, path, line, node, variables);
    }

    Setting verbatim() {
        return new Setting(file, path, line, node, null);
    }

    /** Whether a setting of this name, whose value is names, stands directly below this one. */
    boolean hasMisplaced(String name) {
        return node instanceof MappingNode section
                && section.getValue().stream()
                        .anyMatch(entry -> entry.getKeyNode() instanceof ScalarNode key
                                && key.getValue().equals(name)
                                && !(entry.getValueNode() instanceof MappingNode));
    }

    /** Whether the name stands in the file, even with nothing after it. */
    boolean isWritten() {
        return node != null;
    }

    boolean isGiven() {
        return node != null && !(node instanceof ScalarNode scalar && isBare(scalar));
    }

    /** A lone {@code &word} or {@code !word} is an unquoted value that YAML has swallowed, not an absent one. */
    private static boolean isBare(ScalarNode scalar) {
        return scalar.getValue().isEmpty() && scalar.getTag().equals(Tag.NULL) && scalar.getAnchor() == null;
    }

    /** Whether it is YAML's null: nothing, {@code ~} or an unquoted {@code null}. */
    boolean isNull() {
        return node == null || node.getTag().equals(Tag.NULL);
    }

    boolean isSection() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    Failure fault(String causeAndRemedy) {
        return Failure.badInput(place() + ": " + causeAndRemedy);
    }

    String place() {
        return file + (line > 0 ? ", line " + line : "") + (path.isEmpty() ? "" : ", " + path);
    }

    /** The section's entries by name, in file order. */
    Map<String, Setting> entries() {
        if (entriesRead == null) {
            entriesRead = Collections.unmodifiableMap(readEntries());
        }
        return entriesRead;
    }

    private Map<String, Setting> readEntries() {
        Map<String, Setting> entries = new LinkedHashMap<>();
        if (!(node instanceof MappingNode section)) {
            if (isNull()) {
                return entries;
            }
            if (node instanceof ScalarNode scalar && scalar.getValue().contains(YamlFile.NO_BREAK_SPACE)) {
                throw fault(YamlFile.RETYPE);
            }
            throw fault("expected settings" + (path.isEmpty() ? "" : " indented below it")
                    + ", one to a line, as name: value with a space after the colon.");
        }
        refuseTooMany(section.getValue());
        for (NodeTuple entry : section.getValue()) {
            int at = entry.getKeyNode().getStartMark().getLine() + 1;
            if (!(entry.getKeyNode() instanceof ScalarNode key)
                    || key.getValue().isBlank()) {
                throw new Setting(file, path, at, null, null)
                        .fault("expected a name before the colon. Write it without [brackets], or in 'quotes'.");
            }
            Setting child = child(key.getValue(), at, entry.getValueNode());
            if (key.getTag().equals(Tag.MERGE)) {
                throw child.fault("merge keys are not read. Write the settings out.");
            }
            Setting first = entries.put(key.getValue(), child);
            if (first != null) {
                throw child.fault("it is already set on line " + first.line + ". Remove one of the two.");
            }
        }
        return entries;
    }

    private void refuseTooMany(List<?> entries) {
        if (entries.size() > YamlFile.MOST_ENTRIES) {
            throw fault("it has " + entries.size() + " entries, and the limit is " + YamlFile.MOST_ENTRIES
                    + ". Remove some.");
        }
    }

    private Setting child(String name, int at, @Nullable Node value) {
        String shown = VALUE_IN_NAME.matcher(name).replaceFirst("$1...");
        return new Setting(file, path.isEmpty() ? shown : path + "." + shown, at, value, environment);
    }

    Setting get(String name) {
        Setting found = entries().get(name);
        return found == null ? child(name, line, null) : found;
    }

    /** Refuses a section that has any other name. */
    Setting allowing(List<String> known) {
        entries().forEach((name, setting) -> {
            if (name.contains(YamlFile.NO_BREAK_SPACE)) {
                throw setting.fault(YamlFile.RETYPE);
            } else if (name.contains(")") && !known.contains(name)) {
                throw fault(
                        "inside { }, a value with a comma needs quotes, as in 'decimal(10,2)' or \"LEFT(code, 2)\".");
            } else if (!known.contains(name)) {
                throw setting.fault("there is no such setting." + Suggestions.didYouMean(name, known)
                        + " The settings here are " + String.join(", ", known) + ".");
            }
        });
        return this;
    }

    /** The text, which may be empty. */
    String anyText() {
        if (!(node instanceof ScalarNode scalar)) {
            throw fault(
                    node == null
                            ? "it is missing. Add it."
                            : "expected one value, not a list or section. Put it in 'quotes' if it starts with [ or {.");
        }
        if (!scalar.getTag().startsWith(Tag.PREFIX) || (scalar.getValue().isEmpty() && scalar.getAnchor() != null)) {
            throw fault("YAML takes a leading ! or & for a marker. Put the value in 'single quotes'.");
        }
        Map<String, String> variables = environment;
        return variables == null
                ? scalar.getValue()
                : VARIABLE.matcher(scalar.getValue())
                        .replaceAll(use -> Matcher.quoteReplacement(
                                use.group(1).isEmpty()
                                        ? variable(variables, use.group(2))
                                        : use.group().substring(1)));
    }

    private String variable(Map<String, String> variables, String name) {
        String value = variables.get(name);
        if (value == null) {
            throw fault(
                    "the environment variable " + name + " is not set. Set it for the account that runs Hindsight.");
        }
        return value;
    }

    String text() {
        String text = anyText();
        if (text.isBlank()) {
            throw fault("it is empty. Give it a value.");
        }
        return text;
    }

    @Nullable
    String textOrNull() {
        return isGiven() ? anyText() : null;
    }

    /** The text as {@code parser} reads it. An {@link IllegalArgumentException}'s message is the cause. */
    <T> T as(Function<String, T> parser) {
        String text = text();
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw fault(e.getMessage() + ".");
        }
    }

    <T> Optional<T> ifGiven(Function<String, T> parser) {
        return isGiven() ? Optional.of(as(parser)) : Optional.empty();
    }

    boolean isTrue() {
        return ifGiven(SettingValues::flag).orElse(false);
    }

    /** A list's items. One value is a list of one. */
    List<Setting> items() {
        if (node instanceof SequenceNode list) {
            refuseTooMany(list.getValue());
            return list.getValue().stream()
                    .map(item -> new Setting(file, path, item.getStartMark().getLine() + 1, item, environment))
                    .toList();
        }
        return isGiven() ? List.of(this) : List.of();
    }
}
