package dev.hindsight.archive.layout;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.catalog.RangedSnapshot;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.cdc.TableName;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * All that the fixed tables say of one archive table. Each list is in the order of its numbers, from 1.
 *
 * @param adoption null for a source table
 * @param rangedSnapshot null unless its first snapshot took more than one commit
 */
public record ArchivedTable(
        Registration registration,
        Position position,
        List<ArchiveColumn> columns,
        List<Shape> shapes,
        List<Ddl> ddl,
        List<Gap> gaps,
        List<Erasure> erasures,
        @Nullable Provenance provenance,
        @Nullable OpenGap openGap,
        @Nullable Adoption adoption,
        @Nullable RangedSnapshot rangedSnapshot) {
    /** A table of which only the sealed records and the position are known. */
    public ArchivedTable(
            Registration registration,
            Position position,
            List<ArchiveColumn> columns,
            List<Shape> shapes,
            List<Ddl> ddl,
            List<Gap> gaps,
            List<Erasure> erasures) {
        this(registration, position, columns, shapes, ddl, gaps, erasures, null, null, null, null);
    }

    public int id() {
        return registration.tableId();
    }

    public TableName name() {
        return new TableName(registration.schema(), registration.table());
    }

    /** Whether it has some ranges of its first snapshot, and lacks the rest. */
    public boolean hasUnfinishedSnapshot() {
        return rangedSnapshot != null && !position.snapshotTaken();
    }

    /** The gaps after which LSNs may repeat: restores and changes of database. */
    public List<Gap> restarts() {
        return gaps.stream().filter(gap -> gap.cause().restartsLog()).toList();
    }

    /** The shape that the next rows have. */
    public Shape shape() {
        return shape(position.shapeId());
    }

    public Shape shape(int id) {
        return shapes.get(id - 1);
    }

    public ArchiveColumn archiveColumn(int number) {
        return columns.get(number - 1);
    }

    public ArchiveLayout layout() {
        return new ArchiveLayout(this);
    }

    /** Every name that a captured column has had, oldest first, each spelled as it last was. */
    public List<String> columnNames() {
        Map<String, String> names = new LinkedHashMap<>();
        Set<String> twins = twinNames();
        shapes.forEach(shape -> shape.columns()
                .forEach(slot -> names.put(
                        twins.contains(slot.name()) ? slot.name() : slot.name().toLowerCase(Locale.ROOT),
                        slot.name())));
        return List.copyOf(names.values());
    }

    /** The names that two columns have had at once, in different letter case. Only the exact spelling finds one of them. */
    public Set<String> twinNames() {
        Set<String> twins = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Shape shape : shapes) {
            Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            shape.columns().stream()
                    .map(Shape.Slot::name)
                    .filter(name -> !seen.add(name))
                    .forEach(twins::add);
        }
        return twins;
    }

    /** The names of the columns that are erased in every row, in any letter case. */
    public Set<String> erasedForAllKeys() {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        erasures.stream().filter(Erasure::isOfAllKeys).forEach(erasure -> names.addAll(erasure.columns()));
        return names;
    }

    /** Whichever column had a name at each time. */
    public Optional<HistoryColumn> column(String name) {
        List<ArchiveColumn> named = new ArrayList<>();
        for (ArchiveColumn column : columns) {
            if (column.sourceName().equals(name)
                    || (column.sourceName().equalsIgnoreCase(name)
                            && !twinNames().contains(name))) {
                named.add(column);
            }
        }
        return named.isEmpty() ? Optional.empty() : Optional.of(HistoryColumn.of(this, named));
    }

    /** One source column, through its changes of type but without earlier columns of its name. */
    public HistoryColumn lineage(int number) {
        return HistoryColumn.of(
                this,
                columns.stream()
                        .filter(column -> root(column.number()) == root(number))
                        .toList());
    }

    /** The number of the first archive column that held this one's source column. */
    public int root(int number) {
        Integer earlier = archiveColumn(number).retypedFrom();
        return earlier == null ? number : root(earlier);
    }

    /** The table's own key; without columns if it has none. */
    public Key key() {
        return key(registration.key());
    }

    /** A key over columns that the archive has. */
    public Key key(List<String> names) {
        return new Key(
                names.stream().map(name -> column(name).orElseThrow().asKey()).toList());
    }

    /** The archive's rows that meet a condition, as a subquery. */
    public Select<?> rows(Dialect dialect, Function<Alias, Condition> filter) {
        Alias all = Alias.of(dialect.table(registration.archiveTable()), "archived");
        return DSL.select(layout().fields(all)).from(all.table()).where(filter.apply(all));
    }

    /** The archive's rows above one number and up to another. */
    public Select<?> rows(Dialect dialect, long after, long upTo) {
        return rows(dialect, row -> row.number(ArchiveLayout.ROW).between(DSL.inline(after + 1), DSL.inline(upTo)));
    }
}
