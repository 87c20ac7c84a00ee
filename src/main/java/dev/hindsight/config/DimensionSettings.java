package dev.hindsight.config;

import java.util.List;
import java.util.Map;

/**
 * What a mapping says about its dimension.
 *
 * @param key source column names; empty for the capture instance's index
 * @param columns empty for every captured column, later ones too, as type 2
 * @param renames new names for housekeeping columns, by their usual names
 */
public record DimensionSettings(
        String name,
        List<String> key,
        List<MappedColumn> columns,
        Map<String, String> renames,
        boolean nullOpenEnd,
        boolean unknownMember) {

    /** The columns that every dimension has, by their usual names. */
    public static final List<String> HOUSEKEEPING = List.of(
            "surrogate_key",
            "valid_from",
            "valid_to",
            "is_current",
            "version_number",
            "opened_by",
            "closed_by",
            "opened_lsn",
            "closed_lsn");

    public DimensionSettings {
        key = List.copyOf(key);
        columns = List.copyOf(columns);
        renames = Map.copyOf(renames);
    }

    /** An entry under {@code columns}: its name as typed, and the source column that it reads. */
    public record MappedColumn(String name, String from, Scd scd) {}
}
