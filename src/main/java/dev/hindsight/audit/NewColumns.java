package dev.hindsight.audit;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A repair that fills a newly captured column is archived as an update from NULL, though the column never was NULL.
 * The key's row before it tells the two apart: its shape lacks the column.
 */
final class NewColumns {
    static final String EARLIER_SHAPE = "earlier_shape";

    private NewColumns() {}

    /** Each wanted image that a repair removed, and the other shape that its key's row before had; null if there is none. */
    static @Nullable Stage find(Stages stages, ArchivedTable table, Key key, Function<Alias, Condition> wanted) {
        boolean gainedAny = table.shapes().stream()
                .flatMap(shape -> shape.columns().stream())
                .anyMatch(slot -> isLate(table, slot));
        if (!gainedAny || table.registration().key().isEmpty()) {
            return null;
        }
        Function<Alias, Condition> removed =
                row -> ArchiveLayout.isOf(row, Origin.REPAIR).andNot(ArchiveLayout.adds(row));
        Stage keys =
                ImageReader.keysOf(stages, table, key, row -> wanted.apply(row).and(removed.apply(row)));
        if (keys.size() == 0) {
            return null;
        }
        Dialect dialect = stages.dialect();
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Map<String, Field<?>> fields = Sql.fields(
                a, List.of(ArchiveLayout.ROW, ArchiveLayout.ORIGIN, ArchiveLayout.OPERATION, ArchiveLayout.SHAPE));
        // Initial rows are older than all, whatever their numbers.
        Field<Long> age =
                DSL.when(ArchiveLayout.isOf(a, Origin.INITIAL), Sql.ZERO).otherwise(a.number(ArchiveLayout.ROW));
        fields.put(
                EARLIER_SHAPE,
                DSL.lag(a.get(ArchiveLayout.SHAPE))
                        .over(DSL.partitionBy(key.of(dialect, a)).orderBy(age)));
        Alias r = Alias.of(Sql.select(fields).from(a.table()).where(ImageReader.isAmong(dialect, key, a, keys)), "r");
        return stages.of(DSL.select(r.get(ArchiveLayout.ROW), r.get(EARLIER_SHAPE))
                .from(r.table())
                .where(removed.apply(r), r.get(EARLIER_SHAPE).ne(r.get(ArchiveLayout.SHAPE))));
    }

    /** The numbers of an image's columns that are NULL only because an earlier shape lacked them. */
    static List<Integer> lackedBy(ArchivedTable table, Shape earlier, Image image) {
        List<Shape.Slot> slots = image.shape().columns();
        return IntStream.range(0, slots.size())
                .filter(i -> image.values()[i] == null && !has(table, earlier, slots.get(i)))
                .mapToObj(i -> slots.get(i).number())
                .toList();
    }

    /** Whether that is why a row lists a column as unrecorded. */
    static boolean isFilledBy(ArchivedTable table, ArchiveRow row, Shape.Slot slot) {
        return row.stamp().origin() == Origin.REPAIR && isLate(table, slot);
    }

    private static boolean isLate(ArchivedTable table, Shape.Slot slot) {
        return table.shapes().stream().anyMatch(shape -> !has(table, shape, slot));
    }

    private static boolean has(ArchivedTable table, Shape shape, Shape.Slot slot) {
        return shape.columns().stream().anyMatch(own -> table.root(own.number()) == table.root(slot.number()));
    }
}
