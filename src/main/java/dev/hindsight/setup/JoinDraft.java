package dev.hindsight.setup;

import static dev.hindsight.config.QuerySettings.MOST_JOINS;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.TableName;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.source.Feed;
import dev.hindsight.source.sqlserver.ForeignKey;
import dev.hindsight.source.sqlserver.ServerSurvey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The joins that a table's foreign keys suggest, as comments. Each loads once its # is removed, or else says why not.
 *
 * @param feed null while CDC is off
 */
record JoinDraft(TableName table, ServerSurvey survey, @Nullable Feed feed) {

    /** Empty if the login sees no foreign key. */
    List<String> lines() {
        List<ForeignKey> keys = survey.foreignKeys(table).stream().distinct().toList();
        if (keys.isEmpty()) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(List.of(
                "",
                "# The foreign keys suggest these joins. Remove the # from join and those you want.",
                "# Then show a joined column under columns, as NAME: { from: JOIN.column, scd: 2 }.",
                "# join:"));
        Set<String> names = new HashSet<>();
        for (ForeignKey key : keys) {
            String wanted = wantedName(key, keys);
            String name = wanted;
            for (int number = 2; !names.add(name); number++) {
                name = wanted + "_" + number;
            }
            Optional<String> obstacle = names.size() > MOST_JOINS
                    ? Optional.of("a mapping may have at most " + MOST_JOINS + " joins")
                    : obstacle(key);
            lines.add("#   " + entry(name, key) + obstacle.map("  # "::concat).orElse(""));
        }
        return lines;
    }

    /** The table's name, or the column's where only that tells the role: {@code manager}, or {@code ship_to}. */
    private String wantedName(ForeignKey key, List<ForeignKey> all) {
        boolean hasRole = key.referenced().matches(table)
                || all.stream()
                        .anyMatch(other ->
                                !other.equals(key) && other.referenced().matches(key.referenced()));
        String column = key.pairs().get(key.pairs().size() - 1).own();
        return hasRole
                ? WarehouseNames.snakeCase(column).replaceFirst("(?<=.)_(id|code|key|no)$", "")
                : WarehouseNames.snakeCase(key.referenced().table());
    }

    private String entry(String name, ForeignKey key) {
        String on = key.pairs().stream()
                .map(pair -> new ColumnName(name, pair.referenced()) + " = " + new ColumnName(null, pair.own()))
                .collect(Collectors.joining(" AND "));
        // A loose join would find both 'a' and 'A'.
        List<String> caseSensitive = survey.caseSensitiveColumns(key.referenced());
        boolean exact = key.pairs().stream().map(ForeignKey.Pair::referenced).anyMatch(caseSensitive::contains);
        return Yaml.text(name) + ": { table: " + Yaml.text(key.referenced().toString()) + ", on: " + Yaml.text(on)
                + (exact ? ", match: exact" : "") + " }";
    }

    private Optional<String> obstacle(ForeignKey key) {
        String referenced = Yaml.text(key.referenced().toString());
        KnownColumns joined = columnsOf(key.referenced()).orElse(null);
        if (joined == null) {
            return Optional.of(referenced + " is not captured; once it is joined, hindsight doctor has the statement");
        }
        if (joined.recordedKey().isEmpty()) {
            return Optional.of("no key is known for " + referenced + "; name one in a mapping of its own");
        }
        return unrecorded(joined, key, ForeignKey.Pair::referenced)
                .or(() -> columnsOf(table).flatMap(own -> unrecorded(own, key, ForeignKey.Pair::own)));
    }

    private static Optional<String> unrecorded(
            KnownColumns known, ForeignKey key, Function<ForeignKey.Pair, String> side) {
        return key.pairs().stream()
                .map(side)
                .filter(column -> !known.records(column))
                .findFirst()
                .map(column -> "CDC does not record " + Yaml.text(column) + " of "
                        + Yaml.text(known.newest().table().toString()));
    }

    private Optional<KnownColumns> columnsOf(TableName name) {
        List<CaptureInstance> instances = feed == null ? List.of() : feed.instancesOf(name);
        return feed == null || instances.isEmpty() ? Optional.empty() : Optional.of(new KnownColumns(feed, instances));
    }
}
