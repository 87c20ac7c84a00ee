package dev.hindsight.dimension;

import dev.hindsight.config.DimensionSettings;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A dimension as it was last built.
 *
 * @param settings with its key spelled out
 * @param lastRow it shows the archive up to this row
 * @param erasureCount how many of its table's erasures it shows
 */
public record Dimension(
        String name, int tableId, DimensionSettings settings, List<Column> columns, long lastRow, int erasureCount) {
    public static final RecordTable<Dimension> TABLE = new RecordTable<>(FixedTables.DIMENSIONS, Dimension.class);

    /** Its columns without the hidden ones. */
    public List<Column> shownColumns() {
        return columns.stream()
                .filter(column -> !DimensionLayout.isHidden(column))
                .toList();
    }

    /** What this dimension calls one of {@link DimensionSettings#HOUSEKEEPING}. */
    public String housekeeping(String usualName) {
        return DimensionLayout.housekeeping(settings, usualName);
    }

    /** The names of its business key's columns. */
    public List<String> keyColumns() {
        return settings.key().stream().map(DimensionLayout::warehouseName).toList();
    }

    boolean hasKey(List<String> key) {
        return folded(key).equals(folded(settings.key()));
    }

    /** Whether other settings give the same rows. The order of columns and the case of names do not count. */
    boolean follows(DimensionSettings other) {
        return hasKey(other.key())
                && columnsOf(other).equals(columnsOf(settings))
                && DimensionSettings.HOUSEKEEPING.stream()
                        .allMatch(usual -> housekeeping(usual).equals(DimensionLayout.housekeeping(other, usual)))
                && other.nullOpenEnd() == settings.nullOpenEnd()
                && other.unknownMember() == settings.unknownMember();
    }

    private static Set<List<String>> columnsOf(DimensionSettings settings) {
        return settings.columns().stream()
                .map(column -> List.of(
                        DimensionLayout.warehouseName(column.name()),
                        column.from().toLowerCase(Locale.ROOT),
                        column.scd().label()))
                .collect(Collectors.toSet());
    }

    private static Set<String> folded(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }
}
