package dev.hindsight.source;

import dev.hindsight.cdc.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the mappings say about reading a table. Names match in any letter case.
 *
 * @param excluded never selected from a server, and never handed on
 * @param types for columns whose type the source cannot say; the rest of those are {@link SqlType#UNTYPED}
 */
public record ColumnChoice(List<String> excluded, Map<String, SqlType> types) {
    public static final ColumnChoice ALL = new ColumnChoice(List.of(), Map.of());

    public ColumnChoice {
        excluded = List.copyOf(excluded);
        types = Map.copyOf(types);
    }

    public boolean excludes(String column) {
        return excluded.stream().anyMatch(column::equalsIgnoreCase);
    }

    public Optional<SqlType> typeOf(String column) {
        return types.entrySet().stream()
                .filter(type -> type.getKey().equalsIgnoreCase(column))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
