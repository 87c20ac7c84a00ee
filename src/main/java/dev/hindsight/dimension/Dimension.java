package dev.hindsight.dimension;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.query.LogOrder;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A dimension as it was last built.
 *
 * @param marks for the source, then for each join
 * @param viewEdition the {@link DimensionViews#EDITION} that its views were defined in
 * @param numbering null if it has no key map
 */
public record Dimension(
        DimensionDefinition definition,
        List<Mark> marks,
        List<Column> columns,
        int viewEdition,
        @Nullable Numbering numbering) {
    public static final RecordTable<Dimension> TABLE =
            new RecordTable<>(FixedTables.DIMENSIONS, DimensionCodec::encode, DimensionCodec::decode);

    /**
     * How much of a table's archive it shows.
     *
     * @param erasureCount how many of that table's erasures
     */
    public record Mark(int tableId, long lastRow, int erasureCount) {}

    public String name() {
        return definition.name();
    }

    /** Of the source. */
    public int tableId() {
        return marks.get(0).tableId();
    }

    /** Of the source. */
    public long lastRow() {
        return marks.get(0).lastRow();
    }

    List<Long> lastRows() {
        return marks.stream().map(Mark::lastRow).toList();
    }

    /** Whether these are its source and the table of each join. */
    boolean hasTables(List<ArchivedTable> tables) {
        return marks.stream()
                .map(Mark::tableId)
                .toList()
                .equals(tables.stream().map(ArchivedTable::id).toList());
    }

    /** Whether a table is its source, or is joined. */
    public boolean restsOn(ArchivedTable table) {
        return marks.stream().anyMatch(mark -> mark.tableId() == table.id());
    }

    /** The source and the joined tables, each once, as far as the archive has them. */
    public List<ArchivedTable> tables(Archive archive) {
        return marks.stream()
                .map(Mark::tableId)
                .distinct()
                .flatMap(id -> archive.find(id).stream())
                .toList();
    }

    /** How many archived rows of its tables it has yet to take in. */
    public long rowsBehind(Archive archive) {
        Map<Integer, Long> taken = marks.stream().collect(Collectors.toMap(Mark::tableId, Mark::lastRow, Math::min));
        return tables(archive).stream()
                .mapToLong(table -> table.position().lastRow() - taken.getOrDefault(table.id(), 0L))
                .sum();
    }

    /** The tables that have come less far than its others, and so hold it back. */
    public List<ArchivedTable> waitsFor(Archive archive) {
        List<ArchivedTable> tables = tables(archive);
        return tables.isEmpty() ? tables : new LogOrder(tables).laggards();
    }

    /** Whether one of its tables has an erasure that it does not show yet. */
    public boolean lacksAnErasure(Archive archive) {
        return marks.stream().anyMatch(mark -> archive.find(mark.tableId())
                .filter(table -> table.erasures().size() != mark.erasureCount())
                .isPresent());
    }

    /** The settings, as in {@code join.city.on}, in which a table's column decides which rows there are. */
    public List<String> conditionsReading(ArchivedTable table, String column) {
        QuerySettings query = definition.settings().query();
        return query.conditions().entrySet().stream()
                .filter(condition -> condition.getValue().columns().stream()
                        .filter(name -> name.column().equalsIgnoreCase(column))
                        .flatMapToInt(name -> query.input(name.join()).stream())
                        .anyMatch(input -> marks.get(input).tableId() == table.id()))
                .map(condition -> String.join(".", condition.getKey()))
                .toList();
    }

    /** Whether an erasure could hide from it a change that it has yet to take in. */
    public boolean isExposedToErasure(Archive archive) {
        return !definition.isPlain() && rowsBehind(archive) > 0;
    }

    /** Its columns without the hidden ones. */
    public List<Column> shownColumns() {
        return columns.stream()
                .filter(column -> !DimensionLayout.isHidden(column))
                .toList();
    }

    /** What this dimension calls one of {@link DimensionSettings#HOUSEKEEPING}. */
    public String housekeeping(String usualName) {
        return definition.settings().housekeeping(usualName);
    }

    /** Those of its business key, which follow the surrogate key. */
    public List<Column> keyColumns() {
        return columns.subList(1, 1 + definition.key().size());
    }
}
