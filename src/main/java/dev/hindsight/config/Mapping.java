package dev.hindsight.config;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One mapping file.
 *
 * @param key empty for the capture instance's index
 * @param types types by column name, for extracts that have no catalog
 * @param dimension null to archive only
 */
public record Mapping(
        Path file,
        TableName source,
        List<String> key,
        List<String> exclude,
        Map<String, SqlType> types,
        @Nullable DimensionSettings dimension) {
    public Mapping {
        key = List.copyOf(key);
        exclude = List.copyOf(exclude);
        types = Map.copyOf(types);
    }
}
