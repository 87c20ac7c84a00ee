package dev.hindsight.setup;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.naming.WarehouseNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The text of a table's first mapping. It loads as it stands, and its comments show the choices.
 *
 * @param key empty if the source knows of none that CDC records
 * @param columns those that get values; empty before the table is captured
 * @param captured every name, also of computed and dropped columns
 */
record MappingDraft(
        TableName table,
        String dimension,
        List<String> key,
        List<SourceColumn> columns,
        List<String> captured,
        List<String> uncaptured) {
    private static final Pattern SENSITIVE =
            Pattern.compile("(?:^|_)(?:password|passwd|pwd|secret|token|salt|ssn|cvv|card_number)(?:_|$)");
    private static final SqlType ROWVERSION = SqlType.parse("rowversion");

    static MappingDraft of(KnownColumns known, String dimension) {
        CaptureInstance instance = known.newest();
        List<SourceColumn> columns = known.recorded();
        boolean recorded = instance.key().stream()
                .allMatch(name -> columns.stream().map(SourceColumn::name).anyMatch(name::equalsIgnoreCase));
        return new MappingDraft(
                instance.table(),
                dimension,
                recorded ? instance.key() : List.of(),
                columns,
                known.captured(),
                known.uncaptured());
    }

    static MappingDraft beforeCapture(TableName table, String dimension) {
        return new MappingDraft(table, dimension, List.of(), List.of(), List.of(), List.of());
    }

    boolean hasDimension() {
        return columns.isEmpty()
                || (!key.isEmpty()
                        && key.stream().map(WarehouseNames::column).distinct().count() == key.size());
    }

    String text() {
        List<String> lines = new ArrayList<>(List.of("source: " + Yaml.text(table.toString())));
        if (columns.isEmpty()) {
            lines.addAll(List.of(
                    "# key: [id]  # by default the primary key",
                    "dimension: " + Yaml.text(dimension) + "  # leave out to archive only"));
        } else if (hasDimension()) {
            lines.addAll(List.of(
                    "key: " + Yaml.list(key), "dimension: " + Yaml.text(dimension) + "  # leave out to archive only"));
        } else {
            lines.addAll(List.of(
                    "",
                    "# No usable key is known, so the table is only archived. For a dimension, name columns that are unique together.",
                    "# key: " + Yaml.list(List.of(columns.get(0).name())),
                    "# dimension: " + Yaml.text(dimension)));
        }
        addRenames(lines);
        addColumns(lines);
        addTypes(lines);
        List<String> sensitive = columns.stream()
                .map(SourceColumn::name)
                .filter(name -> !key.contains(name)
                        && SENSITIVE.matcher(WarehouseNames.snakeCase(name)).find())
                .toList();
        lines.addAll(List.of(
                "",
                "# The archive keeps every captured column for good, mapped or not. List those it must not before the first load.",
                "# exclude: " + Yaml.list(sensitive)));
        if (!uncaptured.isEmpty()) {
            lines.addAll(List.of(
                    "",
                    "# CDC does not capture " + Yaml.list(uncaptured)
                            + ". hindsight doctor has the statement that adds them."));
        }
        return String.join("\n", lines) + "\n";
    }

    private Set<String> warehouseNames() {
        return captured.stream().map(WarehouseNames::column).collect(Collectors.toCollection(HashSet::new));
    }

    private void addRenames(List<String> lines) {
        Set<String> taken = warehouseNames();
        List<String> clashing =
                DimensionSettings.HOUSEKEEPING.stream().filter(taken::contains).toList();
        if (!clashing.isEmpty()) {
            String off = hasDimension() ? "" : "# ";
            lines.addAll(List.of("", "# The table has columns with the names of a dimension's own.", off + "rename:"));
            clashing.forEach(name -> lines.add(off + "  " + name + ": " + unused("row_" + name, taken)));
        }
    }

    private void addColumns(List<String> lines) {
        Set<String> taken = key.stream().map(WarehouseNames::column).collect(Collectors.toCollection(HashSet::new));
        Set<String> all = warehouseNames();
        List<String> entries = new ArrayList<>();
        for (SourceColumn column : columns) {
            if (key.stream().noneMatch(column.name()::equalsIgnoreCase)) {
                String usual = WarehouseNames.column(column.name());
                String name = taken.add(usual)
                        ? column.name()
                        : unused(WarehouseNames.shortened(usual, WarehouseNames.MOST_BYTES - 5), all);
                // A bare "exclude" would be taken for the setting, wrongly indented.
                String entry = Yaml.text(name)
                        + (name.equals(column.name()) && !name.equals("exclude")
                                ? ": 2"
                                : ": { from: " + Yaml.text(column.name()) + ", scd: 2 }");
                entries.add("  " + entry + "  # " + (column.type().equals(SqlType.UNTYPED) ? "text" : column.type())
                        + (column.type().equals(ROWVERSION)
                                ? "; a rowversion changes with every update, so leave it out"
                                : ""));
            }
        }
        if (entries.isEmpty()) {
            return;
        }
        boolean listed = warehouseNames().size() < captured.size() && hasDimension();
        lines.addAll(List.of(
                "",
                listed
                        ? "# The columns are listed because some need other names in the warehouse. Add later ones here."
                        : "# Every captured column, later ones too, is type 2. To choose, remove the # from columns and those you want.",
                "#   2: a change opens a version      1: the latest value, in all versions      0: the first value",
                "#   1-current: the last value of each version      3: the value before the latest change",
                (listed ? "" : "# ") + "columns:"));
        entries.forEach(entry -> lines.add((listed ? "" : "# ") + entry));
    }

    private void addTypes(List<String> lines) {
        List<SourceColumn> untyped = columns.stream()
                .filter(column -> column.type().equals(SqlType.UNTYPED))
                .toList();
        if (!untyped.isEmpty()) {
            lines.addAll(List.of(
                    "",
                    "# The export has no captured_columns.csv, so each column is text unless it has a SQL Server type here.",
                    "# types:"));
            untyped.forEach(column -> lines.add("#   " + Yaml.text(column.name()) + ": nvarchar(4000)"));
        }
    }

    private static String unused(String wanted, Set<String> taken) {
        String stem = wanted.replaceFirst("_$", "");
        String name = stem;
        for (int number = 2; !taken.add(name); number++) {
            name = stem + "_" + number;
        }
        return name;
    }
}
