package dev.hindsight.setup;

import dev.hindsight.config.Editors;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Mapping;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.load.MappedTable;
import dev.hindsight.report.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A default holds only for the tables that have its column, so a mistyped one is no fault anywhere, and does nothing. */
final class UnusedDefaults {
    private UnusedDefaults() {}

    /** A warning for each column under {@code defaults} that none of the tables has, which starts with its setting. */
    static List<String> among(Map<MappedTable, KnownColumns> tables, Editors editors) {
        List<String> known = tables.values().stream()
                .flatMap(columns -> columns.everNamed().stream())
                .distinct()
                .toList();
        Stream<Use> inMappings = tables.keySet().stream()
                .flatMap(table -> table.mappings().stream())
                .flatMap(UnusedDefaults::uses);
        Stream<Use> editor = editors.defaultName().filter(column -> !tables.isEmpty()).stream()
                .map(column -> new Use("changed_by", column));
        return Stream.concat(inMappings, editor)
                .distinct()
                .filter(use -> known.stream().noneMatch(use::means))
                .map(use -> "defaults." + use.setting() + ": no table that is mapped and captured has a column "
                        + use.column() + ", so "
                        + (use.setting().equals("exclude") ? "that keeps nothing out." : "that has no effect.")
                        + Suggestions.didYouMean(use.column(), known))
                .toList();
    }

    private record Use(String setting, String column) {
        /** Under {@code from}, a name may be in brackets, and follow that of a join that only some mappings have. */
        boolean means(String other) {
            return Stream.of(other, "[" + other.replace("]", "]]") + "]")
                    .anyMatch(spelling -> column.equalsIgnoreCase(spelling)
                            || (setting.equals("columns") && endsWith("." + spelling)));
        }

        private boolean endsWith(String end) {
            return column.regionMatches(true, column.length() - end.length(), end, 0, end.length());
        }
    }

    private static Stream<Use> uses(Mapping mapping) {
        Stream<String> inColumns = mapping.derived().stream()
                .flatMap(settings -> settings.columns().stream())
                .filter(MappedColumn::optional)
                .flatMap(column -> column.formula() instanceof MappedColumn.Computed computed
                        ? computed.sql().columns().stream().map(ColumnName::column)
                        : Stream.of(((MappedColumn.From) column.formula()).column()));
        return Stream.of(
                        mapping.defaults().exclude().stream().map(column -> new Use("exclude", column)),
                        mapping.defaults().types().keySet().stream().map(column -> new Use("types", column)),
                        inColumns.map(column -> new Use("columns", column)))
                .flatMap(uses -> uses);
    }
}
