package dev.hindsight.query;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * Says what is left of a row's value at a later point. A city's last row may be years old, and still have a column that
 * was dropped before a customer moved there.
 *
 * <p>A name's ages only rise: 0 before it is captured, twice the number of the column that bears it, and one more once that
 * is dropped. A value shows for as long as the name is no older than the row.
 *
 * <pre>
 * mayor      not captured   column 4   dropped   column 9
 * age              0            8         9         18
 * </pre>
 *
 * @param ofRow the age that the row was archived in; 0 if it has no value for the column, and NULL if there is no row
 */
record ColumnLife(Field<Long> ofRow, Field<Long> now) {
    /** A shape that begins an age. */
    record Change(int shape, long age) {
        @Override
        public String toString() {
            return age + " from shape " + shape;
        }
    }

    static List<Change> changes(HistoryColumn column) {
        ArchivedTable table = column.table();
        List<Change> changes = new ArrayList<>();
        long age = 0;
        for (Shape shape : table.shapes()) {
            long next = shape.column(column.name())
                    .filter(slot -> column.recordedShapes().contains(shape.id()))
                    .map(slot -> 2L * table.root(slot.number()))
                    .orElse(age == 0 ? 0 : age | 1);
            if (shape.fromLsn() != null && next != age) {
                changes.add(new Change(shape.id(), next));
                age = next;
            }
        }
        return changes;
    }

    static boolean wasDropped(HistoryColumn column) {
        return column.wasReplaced()
                || (!column.alwaysRecorded() && changes(column).stream().anyMatch(change -> change.age() % 2 == 1));
    }

    /** Whether the column has had one age all along. */
    static boolean isConstant(HistoryColumn column) {
        return column.alwaysRecorded() && !column.wasReplaced();
    }

    static Field<Long> ageOfRow(HistoryColumn column, Field<Long> shape) {
        return column.sourceColumnIn(shape).times(DSL.inline(2L));
    }

    /** @param point has the columns of {@link LogOrder#POINT} */
    static Field<Long> ageAt(Dialect dialect, LogOrder order, HistoryColumn column, Alias point) {
        Field<Long> age = Sql.ZERO;
        for (Change change : changes(column)) {
            Field<Long> next = DSL.inline(change.age());
            age = change.shape() == 1
                    ? next
                    : DSL.when(
                                    order.startOf(column.table(), column.table().shape(change.shape()))
                                            .isReachedBy(dialect, point),
                                    next)
                            .otherwise(age);
        }
        return age;
    }

    Condition shows() {
        return DSL.coalesce(ofRow, Sql.ZERO)
                .ge(now)
                .and(DSL.coalesce(ofRow, Sql.ZERO).gt(Sql.ZERO));
    }

    /** A row may be ahead of the point: one that stands for the time before it, or a repair after the commit. */
    Field<Long> age() {
        return DSL.when(shows(), ofRow).otherwise(now);
    }

    Condition isDropped() {
        return Sql.remainder(age(), DSL.inline(2L)).eq(Sql.ONE);
    }

    Condition exists() {
        return age().gt(Sql.ZERO).and(isDropped().not());
    }
}
