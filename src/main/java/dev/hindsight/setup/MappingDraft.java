package dev.hindsight.setup;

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
        List<String> uncaptured,
        Hints hints) {
    private static final Pattern SENSITIVE =
            Pattern.compile("(?:^|_)(?:password|passwd|pwd|secret|token|salt|ssn|cvv|card_number)(?:_|$)");
    private static final SqlType ROWVERSION = SqlType.parse("rowversion");
    private static final Set<SqlType.Kind> CHARACTERS =
            Set.of(SqlType.Kind.CHAR, SqlType.Kind.VARCHAR, SqlType.Kind.NCHAR, SqlType.Kind.NVARCHAR);

    /**
     * What only a live server can add.
     *
     * @param joins the lines of a {@link JoinDraft}
     */
    record Hints(List<String> joins, List<String> caseSensitiveColumns) {
        static final Hints NONE = new Hints(List.of(), List.of());
    }

    /** A line under {@code columns}. */
    private record Entry(SourceColumn column, String name) {
        boolean renames() {
            return !name.equals(column.name());
        }

        String text(boolean othersAreShown) {
            // A bare "exclude" would be taken for the setting, wrongly indented.
            return "  " + Yaml.text(name)
                    + (renames() || name.equals("exclude")
                            ? ": { from: " + Yaml.text(column.name()) + ", scd: 2 }"
                            : ": 2")
                    + "  # " + (column.type().equals(SqlType.UNTYPED) ? "text" : column.type())
                    + (column.type().equals(ROWVERSION)
                            ? "; a rowversion changes with every update, so "
                                    + (othersAreShown ? "write skip" : "leave it out")
                            : "");
        }
    }

    static MappingDraft of(KnownColumns known, String dimension, Hints hints) {
        return new MappingDraft(
                known.newest().table(),
                dimension,
                known.recordedKey(),
                known.recorded(),
                known.captured(),
                known.uncaptured(),
                hints);
    }

    static MappingDraft beforeCapture(TableName table, String dimension, Hints hints) {
        return new MappingDraft(table, dimension, List.of(), List.of(), List.of(), List.of(), hints);
    }

    boolean hasDimension() {
        return columns.isEmpty()
                || (!key.isEmpty()
                        && key.stream().map(MappingDraft::wantedName).distinct().count() == key.size());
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
        if (hasDimension()) {
            addMatch(lines);
            lines.addAll(hints.joins());
        }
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

    /** A source column gives way to the dimension's own, so that {@code valid_from} means the same in every dimension. */
    private static String wantedName(String column) {
        String usual = WarehouseNames.column(column);
        return DimensionSettings.HOUSEKEEPING.contains(usual) ? WarehouseNames.besideOwn(column) : usual;
    }

    private boolean isOfKey(String column) {
        return key.stream().anyMatch(column::equalsIgnoreCase);
    }

    private void addMatch(List<String> lines) {
        List<String> text = columns.stream()
                .filter(column -> isOfKey(column.name())
                        && CHARACTERS.contains(column.type().kind()))
                .map(SourceColumn::name)
                .toList();
        if (text.stream().anyMatch(hints.caseSensitiveColumns()::contains)) {
            lines.add("# The key's collation tells letter case apart, so its text is compared exactly.");
        } else if (!text.isEmpty()) {
            lines.add("match: loose  # 'ab' and 'AB ' are one key. Write exact if the source can hold both");
        }
    }

    private void addColumns(List<String> lines) {
        Set<String> taken = new HashSet<>(DimensionSettings.HOUSEKEEPING);
        key.forEach(column -> taken.add(wantedName(column)));
        List<Entry> entries = entries(taken);
        // A computed or dropped column has no entry to rename it, so only a full list keeps it out.
        boolean listsAll = hasDimension()
                && captured.stream()
                        .filter(name ->
                                columns.stream().map(SourceColumn::name).noneMatch(name::equals) && !isOfKey(name))
                        .anyMatch(name -> !taken.add(WarehouseNames.column(name)));
        boolean listsSome = !listsAll && hasDimension() && entries.stream().anyMatch(Entry::renames);
        if (entries.isEmpty() && !listsAll) {
            return;
        }
        lines.add("");
        if (listsAll) {
            lines.add("# The columns are listed because some need other names in the warehouse. Add later ones here.");
        } else if (listsSome) {
            lines.addAll(List.of(
                    "other_columns: 2  # every captured column that is not listed, later ones too",
                    "# Some columns need other names in the warehouse. To choose another's type, remove its #."));
        } else {
            lines.add(
                    "# Every captured column, later ones too, is type 2. To choose, remove the # from columns and those you want.");
        }
        lines.addAll(List.of(
                "#   2: a change opens a version      1: the latest value, in all versions      0: the first value",
                "#   1-current: the last value of each version      3: the value before the latest change",
                (listsAll || listsSome ? "" : "# ") + "columns:"));
        entries.forEach(
                entry -> lines.add((listsAll || (listsSome && entry.renames()) ? "" : "# ") + entry.text(listsSome)));
        if (entries.isEmpty()) {
            // A list cannot be empty.
            lines.add("  " + Yaml.text(key.get(0)) + ": 2");
        }
    }

    /** Gives each column outside the key a name that is not taken, and takes it. */
    private List<Entry> entries(Set<String> taken) {
        List<String> others = captured.stream()
                .filter(column -> !isOfKey(column))
                .map(WarehouseNames::column)
                .toList();
        List<Entry> entries = new ArrayList<>();
        for (SourceColumn column : columns) {
            if (!isOfKey(column.name())) {
                String name = taken.add(WarehouseNames.column(column.name()))
                        ? column.name()
                        : WarehouseNames.freeColumn(
                                wantedName(column.name()), other -> taken.contains(other) || others.contains(other));
                taken.add(WarehouseNames.column(name));
                entries.add(new Entry(column, name));
            }
        }
        return entries;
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
}
