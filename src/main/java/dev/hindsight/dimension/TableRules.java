package dev.hindsight.dimension;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.config.TableSettings;
import dev.hindsight.expression.Expression;
import dev.hindsight.query.Scope;
import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sets a mapping beside what a dimension or fact table was built from. */
public record TableRules(TableSettings settings) {

    /** A mapping's business key: its own, or else the source's. Fails if there is neither. */
    public static List<String> keyOf(Mapping mapping, ArchivedTable source) {
        TableSettings given = mapping.derived().orElseThrow();
        List<String> key = given.key().isEmpty() ? source.registration().key() : given.key();
        if (key.isEmpty()) {
            throw Failure.badInput(mapping.file() + ": " + given.name()
                    + " needs a business key, and the source names none for " + source.name()
                    + ". Add one, as in key: [id], or leave " + (mapping.fact() == null ? "dimension" : "fact")
                    + " out to archive only.");
        }
        key.stream().filter(source.erasedForAllKeys()::contains).findFirst().ifPresent(erased -> {
            throw Failure.badInput(mapping.file() + ": " + erased + " is erased in all records of " + source.name()
                    + ", so it cannot be in the key of " + given.name() + ". Choose another key.");
        });
        return key;
    }

    /** The mapping's source, then the table of each join. Fails if one is not archived yet. */
    public static List<ArchivedTable> tablesOf(Mapping mapping, Archive archive) {
        return mapping.tables().stream()
                .map(name -> name.equals(mapping.source())
                        ? archive.table(name)
                        : archive.find(name)
                                .orElseThrow(() -> Failure.badInput(mapping.file() + " joins " + name
                                        + ", which is not archived yet. Run load first: it archives the table, and leaves "
                                        + mapping.derived().orElseThrow().name() + " for the rebuild.")))
                .toList();
    }

    /** What a load says of a mapping that no longer gives the rows that are stored. */
    public static Failure changed(Mapping mapping) {
        TableSettings table = mapping.derived().orElseThrow();
        return Failure.badInput(mapping.file()
                + (table.columns().stream().anyMatch(MappedColumn::optional) ? ", or a default for its columns," : "")
                + " has changed since " + table.name() + " was built, so that "
                + (mapping.fact() == null ? "dimension" : "fact table")
                + " is left as it is. Its changes are archived. Run rebuild " + table.name()
                + ", with --dry-run to see first what it would do.");
    }

    boolean hasKeyInOrder(List<String> key) {
        return folded(settings.key().toString()).equals(folded(key.toString()));
    }

    boolean hasKey(List<String> key) {
        return foldedKey(settings.key()).equals(foldedKey(key));
    }

    /**
     * Whether both give the same rows from the same tables. The order of columns, the way that names and SQL are typed, and
     * defaults for columns that the tables lack do not count.
     */
    public boolean areThoseOf(TableSettings other, List<String> housekeeping, Scope scope) {
        return hasKey(other.key())
                && settings.key().stream().allMatch(key -> settings.keyName(key).equals(other.keyName(key)))
                && rowRules(settings.query()).equals(rowRules(other.query()))
                && columnRules(settings, scope).equals(columnRules(other, scope))
                && settings.otherColumns() == other.otherColumns()
                && settings.spelling() == other.spelling()
                && housekeeping.stream()
                        .allMatch(usual -> settings.housekeeping(usual).equals(other.housekeeping(usual)));
    }

    private static Set<String> foldedKey(List<String> key) {
        return key.stream().map(TableRules::folded).collect(Collectors.toSet());
    }

    private static List<String> rowRules(QuerySettings query) {
        List<String> rules = new ArrayList<>(List.of(query.match().label(), canonical(query.where())));
        query.joins()
                .forEach(join -> rules.addAll(List.of(
                        folded(join.name()), canonical(join.on()), join.match().label(), canonical(join.prefer()))));
        return rules;
    }

    private static Set<List<String>> columnRules(TableSettings table, Scope scope) {
        return table.columns().stream()
                .filter(column -> column.scd() != null || table.otherColumns() != null)
                .filter(column -> !column.optional() || scope.has(column.formula()))
                .map(column -> List.of(
                        table.spelling().column(column.name()),
                        column.formula().canonical(),
                        String.valueOf(column.scd())))
                .collect(Collectors.toSet());
    }

    private static String canonical(@Nullable Expression sql) {
        return sql == null ? "" : sql.canonical();
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
