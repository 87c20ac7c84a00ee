package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Retypes;
import dev.hindsight.cdc.ColumnNames;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Shows archived rows under the source's names: every column that the table ever had, or the key and chosen ones. */
final class Projection {
    private final ArchivedTable table;
    private final List<String> columns;
    private final List<String> chosen;
    private final ErasedKeys erased;

    private final @Nullable Editor editor;
    private final Notices notices;
    /** By shape, from 1: where each column lies in its rows, or -1. */
    private final int[][] places;

    private final List<HistoryColumn> sources;
    private final List<Retypes> retypes;

    Projection(ArchivedTable table, List<String> typed, @Nullable Editor editor, Notices notices) {
        this.editor = editor;
        this.table = table;
        this.notices = notices;
        List<String> all = table.columnNames();
        chosen = typed.stream()
                .map(name ->
                        find(all, name).orElseThrow(() -> unknown(table.name().toString(), name, all)))
                .toList();
        columns = all.stream()
                .filter(name -> chosen.isEmpty()
                        || chosen.contains(name)
                        || find(table.registration().key(), name).isPresent())
                .toList();
        sources = columns.stream().map(name -> table.column(name).orElseThrow()).toList();
        retypes = sources.stream().map(column -> column.retypes().altering()).toList();
        places = table.shapes().stream()
                .map(shape -> columns.stream().mapToInt(shape::indexOf).toArray())
                .toArray(int[][]::new);
        erased = new ErasedKeys(table);
    }

    static Optional<String> find(List<String> names, String typed) {
        return names.stream()
                .filter(name -> ColumnNames.means(typed, name, names) || ColumnNames.means(typed.strip(), name, names))
                .findFirst();
    }

    static Failure unknown(String place, String typed, List<String> known) {
        return Failure.badInput(
                place + " has no archived column " + typed + "." + Suggestions.didYouMean(typed, known));
    }

    ArchivedTable table() {
        return table;
    }

    @Nullable
    Editor editor() {
        return editor;
    }

    /** The columns that were asked for, without a key that was not. */
    List<String> chosen() {
        return chosen.isEmpty() ? columns : chosen;
    }

    /** Where the key's columns lie among the {@link #columns}. */
    List<Integer> keyPlaces() {
        return Row.places(table.registration().key(), columns);
    }

    List<String> columns() {
        return columns;
    }

    List<SqlType> types() {
        return sources.stream().map(HistoryColumn::type).toList();
    }

    boolean isNarrowed() {
        return !chosen.isEmpty();
    }

    /** Whether it leaves any change out. */
    boolean filters() {
        return isNarrowed() || (editor != null && editor.wanted() != null);
    }

    boolean concerns(Event event) {
        return concerns(event.changed(), event.changedBy());
    }

    /** Whether a change of these columns, by this editor, is among those asked for. */
    boolean concerns(List<String> changed, @Nullable Object changedBy) {
        return (chosen.isEmpty() || !Collections.disjoint(chosen, changed))
                && (editor == null || editor.accepts(changedBy));
    }

    /** The columns that a shape has values for. */
    List<String> captured(Shape shape) {
        return where(shape, (column, slot) -> true);
    }

    /** A row as it was archived. */
    Row row(ArchiveRow row) {
        return row(row, row.image().shape());
    }

    /** A row as it stood while the table had a shape, which may be later or earlier than its own. */
    Row row(ArchiveRow row, Shape at) {
        Image image = row.image();
        @Nullable Object[] values = new Object[columns.size()];
        Row.@Nullable Blank[] blanks = new Row.Blank[values.length];
        for (int i = 0; i < values.length; i++) {
            Shape.Slot wanted = slot(at, i);
            Shape.Slot held = slot(image.shape(), i);
            if (wanted == null || wanted.dropped()) {
                blanks[i] = Row.Blank.NOT_CAPTURED;
            } else if (held == null || !sources.get(i).holdsValues(held) || !isSameColumn(held, wanted)) {
                blanks[i] = Row.Blank.NOT_RECORDED;
            } else {
                Object value = image.values()[places[image.shape().id() - 1][i]];
                values[i] = value == null
                        ? null
                        : retypes.get(i).convert(value, image.shape().id(), at.id());
                if (values[i] != value && wanted.type().kind() == SqlType.Kind.UNTYPED) {
                    values[i] = KeyText.ofValue(values[i]);
                }
                blanks[i] = value == null ? blank(row, held) : null;
            }
        }
        return new Row(columns, values, blanks);
    }

    private Row.@Nullable Blank blank(ArchiveRow row, Shape.Slot slot) {
        if (!table.erasures().isEmpty() && erased.columnsOf(row).contains(slot.name())) {
            notices.erased(table, slot.name());
            return Row.Blank.ERASED;
        }
        if (!row.image().unrecorded().contains(slot.number())) {
            return null;
        }
        return NewColumns.isFilledBy(table, row, slot) ? Row.Blank.NOT_CAPTURED : Row.Blank.NOT_RECORDED;
    }

    /** The event of an insert, a delete or an update's two images. */
    Event event(@Nullable ArchiveRow removed, @Nullable ArchiveRow added) {
        ArchiveRow last = requireNonNull(added == null ? removed : added);
        Row before = removed == null ? null : row(removed);
        Row after = added == null ? null : row(added);
        Event.Kind kind =
                switch (last.stamp().origin()) {
                    case ADOPTED -> Event.Kind.ADOPTED;
                    case INITIAL -> Event.Kind.INITIAL;
                    case REPAIR -> Event.Kind.REPAIR;
                    case CHANGE -> Event.Kind.of(before != null, after != null);
                };
        Shape shape = last.image().shape();
        UpdateMask mask = last.image().mask();
        List<String> changed = before == null || after == null
                ? captured(shape)
                : where(shape, (i, slot) -> {
                    if (before.blanks()[i] == null && after.blanks()[i] == null) {
                        return !Objects.deepEquals(before.values()[i], after.values()[i]);
                    }
                    return mask == null
                            ? after.values()[i] != null || last.erasedChanges().contains(slot.number())
                            : mask.has(slot.ordinal());
                });
        return new Event(
                table, last.stamp(), kind, before, after, changed, added == null ? null : changedBy(added), null);
    }

    /** Only a row that a captured change left says who made it: a deleted one names the editor before. */
    @Nullable
    Object changedBy(ArchiveRow row) {
        Operation operation = row.image().operation();
        boolean added = operation == Operation.INSERT || operation == Operation.AFTER_UPDATE;
        return editor != null && added && row.stamp().origin() == Origin.CHANGE ? editor.of(row) : null;
    }

    /** The columns in an update's mask, or else those that the event changed. */
    List<String> masked(Event event, ArchiveRow last) {
        UpdateMask mask = last.image().mask();
        return mask == null || event.kind() != Event.Kind.UPDATE
                ? event.changed()
                : masked(last.image().shape(), mask);
    }

    List<String> masked(Shape shape, UpdateMask mask) {
        return where(shape, (i, slot) -> mask.has(slot.ordinal()));
    }

    /**
     * The columns in which two states differ. Neither a dropped column nor a conversion is a difference.
     *
     * @param erasedChanges the archive columns whose erased values changed in between
     */
    List<String> differences(Row earlier, Shape earlierShape, Row later, Shape laterShape, Set<Integer> erasedChanges) {
        return where(laterShape, (i, slot) -> {
            Object old = earlier.values()[i];
            Object value = later.values()[i];
            Shape.Slot oldSlot = slot(earlierShape, i);
            if (later.blanks()[i] != null) {
                return erasedChanges.stream().anyMatch(number -> table.root(number) == table.root(slot.number()));
            }
            if (old == null || oldSlot == null || retypes.get(i).all().isEmpty()) {
                return !Objects.deepEquals(old, value);
            }
            boolean converts = isSameColumn(oldSlot, slot)
                    || find(table.registration().key(), slot.name()).isPresent();
            return !TypeChanges.isConversion(
                    converts ? retypes.get(i).convert(old, earlierShape.id(), laterShape.id()) : old, value);
        });
    }

    private List<String> where(Shape shape, BiPredicate<Integer, Shape.Slot> test) {
        List<String> found = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            Shape.Slot slot = slot(shape, i);
            if (slot != null && sources.get(i).holdsValues(slot) && test.test(i, slot)) {
                found.add(columns.get(i));
            }
        }
        return found;
    }

    private boolean isSameColumn(Shape.Slot one, Shape.Slot other) {
        return one.number() == other.number() || table.root(one.number()) == table.root(other.number());
    }

    private Shape.@Nullable Slot slot(Shape shape, int column) {
        int place = places[shape.id() - 1][column];
        return place < 0 ? null : shape.columns().get(place);
    }
}
