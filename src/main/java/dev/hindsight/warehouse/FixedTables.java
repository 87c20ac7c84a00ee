package dev.hindsight.warehouse;

import java.util.List;

/** The bookkeeping tables by name. Their columns and keys are declared in {@code warehouse-schema}. */
public final class FixedTables {
    public static final List<TableDefinition> ALL = Formats.KNOWN.tables();

    public static final TableDefinition FORMAT = named("hindsight_format");
    public static final TableDefinition TABLES = named("hindsight_tables");
    public static final TableDefinition POSITIONS = named("hindsight_positions");
    public static final TableDefinition COLUMNS = named("hindsight_columns");
    public static final TableDefinition SHAPES = named("hindsight_shapes");
    public static final TableDefinition DDL = named("hindsight_ddl");
    public static final TableDefinition GAPS = named("hindsight_gaps");
    public static final TableDefinition ERASURES = named("hindsight_erasures");
    public static final TableDefinition ERASED_ROWS = named("hindsight_erased_rows");
    public static final TableDefinition SEALS = named("hindsight_seals");
    public static final TableDefinition HEADS = named("hindsight_heads");
    public static final TableDefinition EXPORTS = named("hindsight_exports");
    public static final TableDefinition DIMENSIONS = named("hindsight_dimensions");
    public static final TableDefinition FACTS = named("hindsight_facts");
    public static final TableDefinition DROPPED = named("hindsight_dropped_dimensions");
    public static final TableDefinition VIEWS = named("hindsight_views");
    public static final TableDefinition TALLIES = named("hindsight_tallies");
    public static final TableDefinition RUNS = named("hindsight_runs");
    public static final TableDefinition SOURCES = named("hindsight_sources");
    public static final TableDefinition COMPARISONS = named("hindsight_comparisons");
    public static final TableDefinition SNAPSHOTS = named("hindsight_snapshots");
    public static final TableDefinition OPEN_GAPS = named("hindsight_open_gaps");
    public static final TableDefinition ERASED_KEYS = named("hindsight_erased_keys");
    public static final TableDefinition ADOPTIONS = named("hindsight_adoptions");
    public static final TableDefinition RESTORE = named("hindsight_restores");

    private FixedTables() {}

    private static TableDefinition named(String name) {
        return ALL.stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No format declares " + name));
    }
}
