package dev.hindsight.config;

import dev.hindsight.naming.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a mapping says alike about a dimension and a fact table: its rows, its columns and their names.
 *
 * @param key source column names; empty for the capture instance's index
 * @param otherColumns the type of the source's captured columns that {@code columns} does not name; null for none
 * @param renames new names for housekeeping columns, by their usual names, and for columns of the key
 */
public record TableSettings(
        String name,
        List<String> key,
        QuerySettings query,
        List<MappedColumn> columns,
        @Nullable Scd otherColumns,
        Spelling spelling,
        Map<String, String> renames) {

    public TableSettings {
        key = List.copyOf(key);
        columns = List.copyOf(columns);
        renames = Map.copyOf(renames);
    }

    /** What this table calls a housekeeping column. */
    public String housekeeping(String usualName) {
        return renames.getOrDefault(usualName, usualName);
    }

    /** The name that the mapping gives a column of the key, if it gives one. */
    public Optional<String> keyName(String sourceName) {
        return Optional.ofNullable(renames.get(ofKey(sourceName)));
    }

    static String ofKey(String sourceName) {
        return "key." + sourceName.toLowerCase(Locale.ROOT);
    }

    public TableSettings withKey(List<String> names) {
        return new TableSettings(name, names, query, columns, otherColumns, spelling, renames);
    }
}
