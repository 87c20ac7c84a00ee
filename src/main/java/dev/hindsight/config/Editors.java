package dev.hindsight.config;

import dev.hindsight.cdc.ColumnNames;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What {@code changed_by} says: the column in which the application records a row's last editor. It is no part of a
 * {@link Mapping}, so neither the archive nor a dimension depends on it. A value is checked when its table is asked for.
 */
public final class Editors {
    static final String SETTING = "changed_by";

    public static final Editors NONE = new Editors(Setting.root(Path.of(""), null));

    private record Entry(TableName table, Setting setting) {}

    private final List<Entry> entries;
    private final Setting fallback;

    Editors(Setting defaults) {
        this(List.of(), defaults.get(SETTING));
    }

    private Editors(List<Entry> entries, Setting fallback) {
        this.entries = entries;
        this.fallback = fallback;
    }

    /** These and a mapping's. One whose table cannot be read adds nothing. */
    Editors with(Setting mapping) {
        try {
            Setting setting = mapping.get(SETTING);
            if (!setting.isWritten()) {
                return this;
            }
            List<Entry> more = new ArrayList<>(entries);
            more.add(new Entry(mapping.get("source").as(TableName::parse), setting));
            return new Editors(more, fallback);
        } catch (Failure reportedByLoad) {
            return this;
        }
    }

    /**
     * The column that holds the table's last editor, spelled as in {@code columns}; empty if none is configured.
     *
     * @throws Failure if the table's own mapping names a column that is not among {@code columns}, if two of its
     *     mappings name different ones, or if the setting is malformed
     */
    public Optional<String> columnOf(TableName table, List<String> columns) {
        return columnOf(table, columns, List.of());
    }

    /**
     * What is wrong with the table's setting, if anything.
     *
     * @param columns those that are archived
     * @param excluded the names under {@code exclude}
     */
    public Optional<Failure> faultOf(TableName table, List<String> columns, List<String> excluded) {
        try {
            columnOf(table, columns, excluded);
            return Optional.empty();
        } catch (Failure fault) {
            return Optional.of(fault);
        }
    }

    /** The name under {@code defaults}; empty if there is none, or it is malformed. */
    public Optional<String> defaultName() {
        try {
            return fallback.isWritten() ? Optional.of(name(fallback)) : Optional.empty();
        } catch (Failure reportedForEachTable) {
            return Optional.empty();
        }
    }

    private Optional<String> columnOf(TableName table, List<String> columns, List<String> excluded) {
        List<Setting> own = entries.stream()
                .filter(entry -> entry.table().matches(table))
                .map(Entry::setting)
                .toList();
        if (own.isEmpty()) {
            return fallback.isWritten() ? find(fallback, table, columns) : Optional.empty();
        }
        // An empty one is a slip, unless it is there to lift the default.
        List<Setting> naming = own.stream()
                .filter(setting -> !(setting.isNull() && fallback.isWritten()))
                .toList();
        List<String> named = naming.stream()
                .map(setting -> require(setting, table, columns, excluded))
                .toList();
        for (int i = 1; i < named.size(); i++) {
            if (!named.get(i).equals(named.get(0))) {
                throw naming.get(i)
                        .fault("it names " + named.get(i) + ", but "
                                + naming.get(0).place() + " names " + named.get(0) + ". It holds for all of " + table
                                + ", so remove one of the two.");
            }
        }
        return named.stream().findFirst();
    }

    private static String require(Setting setting, TableName table, List<String> columns, List<String> excluded) {
        String name = name(setting);
        List<String> all = Stream.concat(columns.stream(), excluded.stream()).toList();
        if (excluded.stream().anyMatch(column -> ColumnNames.means(name, column, all))) {
            throw setting.fault(name
                    + " is excluded, so its values are not archived. Take it out of exclude, or remove changed_by.");
        }
        return find(setting, table, columns)
                .orElseThrow(() -> setting.fault(table + " has no column " + name
                        + ", or it is not captured or is excluded." + Suggestions.didYouMean(name, columns)));
    }

    private static Optional<String> find(Setting setting, TableName table, List<String> columns) {
        List<String> found = ColumnNames.matching(name(setting), columns, Function.identity());
        if (found.stream().distinct().count() > 1) {
            throw setting.fault(table + " has " + String.join(" and ", found) + ". Spell one of them exactly.");
        }
        return found.stream().findFirst();
    }

    private static String name(Setting setting) {
        if (setting.isNull() || setting.isList() || setting.isSection()) {
            throw setting.fault("name one column, as in changed_by: edited_by.");
        }
        return setting.text();
    }
}
