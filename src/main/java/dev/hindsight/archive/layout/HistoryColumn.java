package dev.hindsight.archive.layout;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * A source column as queries read it: one value and type, whichever archive column holds it in each row.
 *
 * @param type holds the values of all its archive columns
 * @param followed the changes of type by which earlier values are respelled; none unless it is read as a key
 * @param computed its archive columns that proved to be computed only after rows had been archived as if they were not
 */
public record HistoryColumn(
        String name,
        SqlType type,
        List<ArchiveColumn> archiveColumns,
        ArchivedTable table,
        Retypes followed,
        Set<Integer> computed) {
    static HistoryColumn of(ArchivedTable table, List<ArchiveColumn> archiveColumns) {
        SqlType type = archiveColumns.get(0).type();
        for (ArchiveColumn later : archiveColumns.subList(1, archiveColumns.size())) {
            type = TypeChanges.common(type, later.type());
        }
        Set<Integer> computed = table.shapes().size() == 1
                ? Set.of()
                : archiveColumns.stream()
                        .map(ArchiveColumn::number)
                        .filter(number -> table.shapes().stream()
                                        .flatMap(shape -> shape.columns().stream())
                                        .filter(slot -> slot.number() == number && !slot.dropped())
                                        .map(Shape.Slot::computed)
                                        .distinct()
                                        .count()
                                > 1)
                        .collect(Collectors.toSet());
        String name = archiveColumns.get(archiveColumns.size() - 1).sourceName();
        return new HistoryColumn(name, type, archiveColumns, table, Retypes.NONE, computed);
    }

    /** Every change of its type. */
    public Retypes retypes() {
        return Retypes.of(this);
    }

    /** This column with each value as the server spells it today, so that a change of type splits no record. */
    public HistoryColumn asKey() {
        return new HistoryColumn(
                name, type, archiveColumns, table, retypes().where(Retypes.Retype::bearsOnKeys), computed);
    }

    /** This column as it was read before a shape's changes of type. */
    HistoryColumn before(int shape) {
        return new HistoryColumn(
                name, type, archiveColumns, table, followed.where(retype -> retype.shape() < shape), computed);
    }

    /** A label for each later fact by which earlier rows are read. What is derived from them is stale once these change. */
    public List<String> readings() {
        List<String> readings = new ArrayList<>();
        followed.all().forEach(retype -> readings.add(reading(retype)));
        new TreeSet<>(computed).forEach(number -> readings.add(computedReading(number)));
        return readings;
    }

    /** This column by only some of its {@link #readings}. */
    public HistoryColumn readBy(List<String> readings) {
        return new HistoryColumn(
                name,
                type,
                archiveColumns,
                table,
                followed.where(retype -> readings.contains(reading(retype))),
                computed.stream()
                        .filter(number -> readings.contains(computedReading(number)))
                        .collect(Collectors.toSet()));
    }

    private String reading(Retypes.Retype retype) {
        return "column " + archiveColumns.get(0).number() + " from " + retype;
    }

    private static String computedReading(int number) {
        return "column " + number + " computed";
    }

    /** This column, with this type, in an earlier state of the table, which may lack it. */
    public HistoryColumn in(ArchivedTable earlier) {
        List<ArchiveColumn> existing = archiveColumns.stream()
                .filter(column -> column.number() <= earlier.columns().size())
                .map(column -> earlier.archiveColumn(column.number()))
                .toList();
        return new HistoryColumn(name, type, existing, earlier, followed, computed);
    }

    /** This column in a type that holds all of its values. */
    public HistoryColumn as(SqlType wider) {
        return new HistoryColumn(name, wider, archiveColumns, table, followed, computed);
    }

    public ExactParts exactParts() {
        return new ExactParts(type);
    }

    /** The value in an archived row, as the columns of {@link ExactParts}. It is NULL once the column is dropped. */
    public List<Field<?>> parts(Dialect dialect, Alias row) {
        List<Field<?>> parts = new ArrayList<>();
        for (Column part : exactParts().columns("")) {
            List<Field<Object>> candidates = new ArrayList<>();
            for (ArchiveColumn column : archiveColumns) {
                if (!computed.contains(column.number())
                        && Sql.names(new ExactParts(column.type()).columns("")).contains(part.name())) {
                    Field<?> held = row.get(column.name() + part.name());
                    candidates.add(unlessDropped(
                            column, row, part.name().isEmpty() ? asType(dialect, held, column.type()) : held));
                }
            }
            parts.add(candidates.stream().reduce(DSL::coalesce).orElseGet(() -> dialect.literal(null, part.type())));
        }
        parts.set(0, followed.respell(dialect, parts.get(0), type, row.number(ArchiveLayout.SHAPE)));
        return parts;
    }

    private Field<?> asType(Dialect dialect, Field<?> value, SqlType held) {
        Field<?> cut = dialect.toMicroseconds(value, held);
        if (held.equals(type)) {
            return cut;
        }
        // Not every engine casts a boolean to each kind of number.
        return held.equals(SqlType.BIT)
                ? dialect.convert(dialect.convert(cut, held, SqlType.INT), SqlType.INT, type)
                : dialect.convert(cut, held, type);
    }

    private Field<Object> unlessDropped(ArchiveColumn column, Alias row, Field<?> value) {
        List<Integer> dropped = shapesWhere(slot -> slot.number() == column.number() && slot.dropped());
        return Sql.untyped(
                dropped.isEmpty()
                        ? value
                        : DSL.when(
                                isAmong(row.number(ArchiveLayout.SHAPE), dropped)
                                        .not(),
                                value));
    }

    /** The shapes in which this column has values. */
    public List<Integer> recordedShapes() {
        return shapesWhere(this::holdsValues);
    }

    /** Whether a NULL in one of this column's slots is a value. */
    public boolean holdsValues(Shape.Slot slot) {
        return slot.holdsValues() && !computed.contains(slot.number());
    }

    public boolean alwaysRecorded() {
        return recordedShapes().size() == table.shapes().size();
    }

    /** Whether rows of a shape have values for this column. */
    public Condition recorded(Field<Long> shape) {
        return alwaysRecorded() ? DSL.noCondition() : isAmong(shape, recordedShapes());
    }

    /** Whether CDC may leave the value out of a single image. */
    public boolean isLargeObject() {
        return !shapesWhere(Shape.Slot::mayBeLeftOut).isEmpty();
    }

    /** Whether a {@link ArchiveLayout#NUMBER_LIST} has this column. */
    public Condition listedIn(Field<String> list) {
        return archiveColumns.stream()
                .<Condition>map(column -> list.like(DSL.inline("%," + column.number() + ",%")))
                .reduce(Condition::or)
                .orElse(Sql.ONE.eq(Sql.ZERO));
    }

    public boolean wasRetyped() {
        return archiveColumns.stream().anyMatch(column -> column.retypedFrom() != null);
    }

    /** Whether different source columns have had this name. */
    public boolean wasReplaced() {
        return archiveColumns.stream()
                        .filter(column -> column.retypedFrom() == null)
                        .count()
                > 1;
    }

    /** A number for the source column that has the name in a shape; 0 for none. */
    public Field<Long> sourceColumnIn(Field<Long> shape) {
        Field<Long> result = Sql.ZERO;
        for (ArchiveColumn column : archiveColumns) {
            List<Integer> shapes = shapesWhere(slot -> slot.number() == column.number() && holdsValues(slot));
            result = DSL.when(isAmong(shape, shapes), DSL.inline((long) table.root(column.number())))
                    .otherwise(result);
        }
        return result;
    }

    private List<Integer> shapesWhere(Predicate<Shape.Slot> test) {
        Set<Integer> numbers =
                archiveColumns.stream().map(ArchiveColumn::number).collect(Collectors.toSet());
        return table.shapes().stream()
                .filter(shape ->
                        shape.columns().stream().anyMatch(slot -> numbers.contains(slot.number()) && test.test(slot)))
                .map(Shape::id)
                .toList();
    }

    private static Condition isAmong(Field<Long> shape, List<Integer> ids) {
        return ids.isEmpty()
                ? Sql.ONE.eq(Sql.ZERO)
                : shape.in(ids.stream().map(id -> DSL.inline((long) id)).toList());
    }

    @Override
    public String toString() {
        return name;
    }
}
