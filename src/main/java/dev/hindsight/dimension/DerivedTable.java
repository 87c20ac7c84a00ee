package dev.hindsight.dimension;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.TableSettings;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.query.Query;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/** A dimension or a fact table as it was last built, and how far it has come in the archives. */
public interface DerivedTable {

    /**
     * How much of a table's archive it shows.
     *
     * @param erasureCount how many of that table's erasures
     */
    record Mark(int tableId, long lastRow, int erasureCount) {

        /** With all the erasures that the tables have. */
        public static List<Mark> of(List<ArchivedTable> tables, List<Long> lastRows) {
            return IntStream.range(0, tables.size())
                    .mapToObj(i -> new Mark(
                            tables.get(i).id(),
                            lastRows.get(i),
                            tables.get(i).erasures().size()))
                    .toList();
        }
    }

    TableSettings table();

    /** For the source, then for each join. */
    List<Mark> marks();

    List<Column> columns();

    /** The {@link #marks}, and one for any other sealed table that it shows. */
    default List<Mark> allMarks() {
        return marks();
    }

    default String name() {
        return table().name();
    }

    /** The names of Hindsight's own views of it. */
    default List<String> views() {
        return List.of();
    }

    /** A sentence to follow any advice that needs its mapping, which may be gone. */
    default String orDrop() {
        return " If no mapping names it, or it is no longer wanted, run drop " + name() + ".";
    }

    /** Of the source. */
    default int tableId() {
        return marks().get(0).tableId();
    }

    /** Of the source. */
    default long lastRow() {
        return marks().get(0).lastRow();
    }

    default List<Long> lastRows() {
        return marks().stream().map(Mark::lastRow).toList();
    }

    /** Whether these are its source and the table of each join. */
    default boolean hasTables(List<ArchivedTable> tables) {
        return marks().stream()
                .map(Mark::tableId)
                .toList()
                .equals(tables.stream().map(ArchivedTable::id).toList());
    }

    /** Whether a table is its source, is joined, or has its adopted rows. */
    default boolean restsOn(ArchivedTable table) {
        return allMarks().stream().anyMatch(mark -> mark.tableId() == table.id());
    }

    /** The source and the joined tables, each once, as far as the archive has them. */
    default List<ArchivedTable> tables(Archive archive) {
        return marks().stream()
                .map(Mark::tableId)
                .distinct()
                .flatMap(id -> archive.find(id).stream())
                .toList();
    }

    /** The table of a mark. Fails if the archive has lost it. */
    default ArchivedTable tableOf(Mark mark, Archive archive) {
        return archive.find(mark.tableId())
                .orElseThrow(() -> new Failure(
                        ExitStatus.FAULT_FOUND,
                        name() + " rests on table " + mark.tableId() + ", which is missing"
                                + " from hindsight_tables. Restore that from a backup.",
                        null));
    }

    /** The table of each of its {@link #marks}. */
    default List<ArchivedTable> inputs(Archive archive) {
        return marks().stream().map(mark -> tableOf(mark, archive)).toList();
    }

    /** How many archived rows of its tables it has yet to take in. */
    default long rowsBehind(Archive archive) {
        Map<Integer, Long> taken = marks().stream().collect(Collectors.toMap(Mark::tableId, Mark::lastRow, Math::min));
        return tables(archive).stream()
                .mapToLong(table -> table.position().lastRow() - taken.getOrDefault(table.id(), 0L))
                .sum();
    }

    /** Whether one of its tables has an erasure that it does not show yet. */
    default boolean lacksAnErasure(Archive archive) {
        return allMarks().stream().anyMatch(mark -> archive.find(mark.tableId())
                .filter(table -> table.erasures().size() != mark.erasureCount())
                .isPresent());
    }

    /** The settings, as in {@code join.city.on}, in which a table's column decides which rows there are. */
    default List<String> conditionsReading(ArchivedTable archived, String column) {
        return table().query().conditions().entrySet().stream()
                .filter(condition ->
                        condition.getValue().columns().stream().anyMatch(name -> means(name, archived, column)))
                .map(condition -> String.join(".", condition.getKey()))
                .toList();
    }

    /** Whether a name in its mapping stands for a table's column. */
    default boolean means(ColumnName name, ArchivedTable archived, String column) {
        return name.column().equalsIgnoreCase(column)
                && table().query().input(name.join()).stream()
                        .anyMatch(input -> marks().get(input).tableId() == archived.id());
    }

    /** Its columns without the hidden ones. */
    default List<Column> shownColumns() {
        return columns().stream()
                .filter(column -> !DimensionLayout.isHidden(column))
                .toList();
    }

    /** A sentence, if someone has dropped its table or one of some columns. */
    default Optional<String> damage(Warehouse warehouse, List<Column> needed) {
        return warehouse
                .alterations(new TableDefinition(name(), TableDefinition.Role.DIMENSION, needed, List.of(), List.of()))
                .fault();
    }

    /** Fails if someone has dropped its table, or a column that people see. */
    default void requireReadable(Warehouse warehouse) {
        damage(warehouse, shownColumns()).ifPresent(damage -> {
            throw Failure.badInput(damage + " Run rebuild " + name() + "." + orDrop());
        });
    }

    /** Fails if users' views need a column that is not among its next ones. */
    default void refuseToBreakViews(Warehouse warehouse, List<Column> next) {
        Set<String> going = new TreeSet<>(Sql.names(shownColumns()));
        Sql.names(next).forEach(going::remove);
        List<String> views = going.isEmpty() || !warehouse.exists(name())
                ? List.of()
                : warehouse.viewsNeeding(name(), views(), going);
        if (!views.isEmpty()) {
            throw Failure.badInput("Rebuilding " + name() + " would remove " + String.join(", ", going)
                    + ", and these views need that: " + String.join(", ", views)
                    + ". Change or drop them first, or keep the column in the mapping.");
        }
    }

    /**
     * Fails, in the commit of a first build, if the name has been taken since the mapping was checked. The writers' lock
     * does not keep out a warehouse in another schema that names the same table.
     */
    static void requireStillFree(Warehouse warehouse, String name) {
        if (warehouse.exists(name)) {
            throw Failure.badInput("A table or view named " + name + " was made while this one was being built, perhaps"
                    + " by another source's load. It is left as it is. Give one of the two another name.");
        }
    }

    /** Fails if it was built from more rows than an archive now has, as after a restore of that table alone. */
    default void refuseShorterArchive(Archive archive) {
        for (Mark mark : marks()) {
            ArchivedTable table = archive.find(mark.tableId()).orElse(null);
            if (table != null
                    && mark.lastRow() > table.position().lastRow()
                    && archive.warehouse().exists(name())) {
                throw new Failure(
                        ExitStatus.FAULT_FOUND,
                        name() + " was built from more rows than the archive of " + table.name()
                                + " now has, so it is left as it is. Restore the archive from a later backup, or load"
                                + " those changes again. To give up the later rows, run drop " + name()
                                + ", and then load.",
                        null);
            }
        }
    }

    /** Fails if a rebuild would end before its marks, as it does when a newly joined table lags. */
    default void refuseToGoBack(Query query, List<Long> next) {
        for (int i = 0; i < next.size(); i++) {
            int tableId = query.tables().get(i).id();
            long row = next.get(i);
            if (marks().stream().anyMatch(mark -> mark.tableId() == tableId && mark.lastRow() > row)) {
                String laggards = query.order().laggards().stream()
                        .map(table -> table.name().toString())
                        .distinct()
                        .collect(Collectors.joining(" and "));
                throw Failure.badInput(name() + " has come further than "
                        + (laggards.isEmpty() ? "its dimensions" : laggards)
                        + ", so a rebuild would take its latest rows away. Run load first.");
            }
        }
    }

    /** Fails if a damaged table has a user's own columns, which building it anew would remove. */
    static void refuseToLoseColumns(String name, Alterations columns, String damage) {
        if (!columns.added().isEmpty()) {
            throw Failure.badInput(damage + " It is left as it is, since building it anew would remove "
                    + String.join(", ", columns.added())
                    + ". Its changes are archived. Undo what was done to it, or run rebuild " + name + ".");
        }
    }

    /** The names of its own columns whose times are UTC. */
    List<String> instants();

    /**
     * Streams a query of some of its columns, among them all its {@link #instants}, which are read as such. A
     * {@code datetimeoffset} comes in UTC, since only some engines keep its offset.
     */
    default void forEachRow(
            Warehouse warehouse, Select<?> query, List<Column> selected, Consumer<@Nullable Object[]> action) {
        int[] places =
                instants().stream().mapToInt(Sql.names(selected)::indexOf).toArray();
        Sql.forEach(warehouse, query, selected.stream().map(Column::type).toList(), row -> {
            for (int place : places) {
                if (row[place] instanceof LocalDateTime time) {
                    row[place] = time.toInstant(ZoneOffset.UTC);
                }
            }
            for (int i = 0; i < row.length; i++) {
                if (row[i] instanceof OffsetDateTime time) {
                    row[i] = time.withOffsetSameInstant(ZoneOffset.UTC);
                }
            }
            action.accept(row);
        });
    }

    /** What it calls a housekeeping column. */
    default String housekeeping(String usualName) {
        return table().housekeeping(usualName);
    }

    /** Those of its business key, which follow the column that numbers its rows. */
    default List<Column> keyColumns() {
        return columns().subList(1, 1 + table().key().size());
    }
}
