package dev.hindsight.config;

import java.util.List;

/**
 * What a mapping says about its fact table. Each of its columns shows the latest value.
 *
 * @param keepsDeleted whether a row that leaves the query stays, with its last values
 */
public record FactSettings(TableSettings table, boolean keepsDeleted, List<LookupSettings> lookups) {

    public static final String INSERTED_AT = "inserted_at";
    public static final String CHANGED_AT = "changed_at";
    public static final String DELETED_AT = "deleted_at";

    /** The columns that a fact table may have beside its own, by their usual names. */
    public static final List<String> HOUSEKEEPING = List.of(INSERTED_AT, CHANGED_AT, DELETED_AT);

    public FactSettings {
        lookups = List.copyOf(lookups);
    }

    public String name() {
        return table.name();
    }

    /** Those of {@link #HOUSEKEEPING} that this one has. */
    public List<String> housekeeping() {
        return keepsDeleted ? HOUSEKEEPING : List.of(INSERTED_AT, CHANGED_AT);
    }
}
