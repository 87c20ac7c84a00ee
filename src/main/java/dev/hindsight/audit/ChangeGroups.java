package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Counts the changes in a run of archive rows, in one scan. Changes with the same operation, mask and editor are alike to
 * every filter, so the warehouse counts those groups, block by block, and the filters are put to the groups. Those that
 * pass give the totals, the blocks that hold a page, and the condition that finds its changes there.
 */
final class ChangeGroups {
    private static final long BLOCKS = 128;

    /** With more masks or editors than this in a condition, the rows are better filtered as they are read. */
    private static final int MOST_LISTED = 500;

    private final Dialect dialect;
    private final Projection projection;
    private final @Nullable Editor editor;
    private final long blockSize;
    private final Map<Group, Long> passed = new HashMap<>();

    /** By their first rows, how many changes have passed. */
    private final NavigableMap<Long, Long> blocks = new TreeMap<>();

    private boolean unmasked;

    /** @param mask null unless it is an update's, and that has one */
    record Touch(Operation operation, int shape, @Nullable UpdateMask mask) {}

    record Group(Touch touch, @Nullable Object editor) {}

    /** The rows that hold a slice, and where it lies among the changes there that pass. */
    record Window(Timeline.Span rows, Slice slice) {}

    ChangeGroups(
            Warehouse warehouse,
            Projection projection,
            @Nullable Editor editor,
            Timeline.Span span,
            Function<Alias, Condition> rows) {
        this.projection = projection;
        this.editor = editor;
        dialect = warehouse.dialect();
        blockSize = Math.max(1, (span.upTo() - span.after()) / BLOCKS);
        Alias a = Alias.of(dialect.table(projection.table().registration().archiveTable()), "a");
        Field<Long> number = a.number(ArchiveLayout.ROW);
        Map<String, Field<?>> fields =
                Sql.fields(a, List.of(ArchiveLayout.OPERATION, ArchiveLayout.SHAPE, ArchiveLayout.MASK));
        fields.put("block", number.minus(Sql.remainder(number, DSL.inline(blockSize))));
        List<SqlType> types = new ArrayList<>(
                List.of(SqlType.BIGINT, SqlType.BIGINT, SqlType.BIGINT, ArchiveLayout.MASK_TYPE, SqlType.BIGINT));
        if (editor != null) {
            fields.put("editor", editor.in(dialect, a));
            types.add(editor.column().type());
        }
        Alias g = Alias.of(Sql.select(fields).from(a.table()).where(rows.apply(a), Pairs.endsAChange(a)), "g");
        List<Field<?>> alike = g.all(List.copyOf(fields.keySet()));
        Sql.summarise(
                warehouse,
                DSL.select(DSL.count().as("changes"))
                        .select(alike)
                        .from(g.table())
                        .groupBy(alike),
                types,
                this::add);
    }

    private void add(@Nullable Object[] counted) {
        long changes = (Long) requireNonNull(counted[0]);
        Operation operation = Operation.of((Long) requireNonNull(counted[1]));
        boolean update = operation == Operation.AFTER_UPDATE;
        Touch touch = new Touch(
                operation,
                Math.toIntExact((Long) requireNonNull(counted[2])),
                update && counted[3] instanceof byte[] mask ? UpdateMask.of(mask) : null);
        Group group = new Group(touch, editor == null || operation == Operation.DELETE ? null : counted[5]);
        unmasked |= update && touch.mask() == null;
        if (!projection.filters() || projection.concerns(columnsOf(touch), group.editor())) {
            passed.merge(group, changes, Long::sum);
            blocks.merge((Long) requireNonNull(counted[4]), changes, Long::sum);
        }
    }

    /** Whether some update has no mask, so that only its values tell which columns it changed. */
    boolean hideColumns() {
        return unmasked;
    }

    /** How many changes of each group pass the filters. */
    Map<Group, Long> passed() {
        return passed;
    }

    long total() {
        return blocks.values().stream().mapToLong(Long::longValue).sum();
    }

    List<String> columnsOf(Touch touch) {
        Shape shape = projection.table().shape(touch.shape());
        return touch.mask() == null ? projection.captured(shape) : projection.masked(shape, touch.mask());
    }

    /** Whether a row of the run is the last of a change that passes; empty if no short condition can tell. */
    Optional<Function<Alias, Condition>> passing() {
        List<Touch> touches = projection.isNarrowed()
                ? passed.keySet().stream().map(Group::touch).distinct().toList()
                : List.of();
        Editor by = editor == null || editor.wanted() == null ? null : editor;
        List<Field<Object>> editors = by == null
                ? List.of()
                : passed.keySet().stream()
                        .map(Group::editor)
                        .distinct()
                        .map(name -> dialect.literal(name, by.column().type()))
                        .toList();
        if (touches.size() + editors.size() > MOST_LISTED || (unmasked && projection.isNarrowed())) {
            return Optional.empty();
        }
        return Optional.of(row -> Pairs.endsAChange(row)
                .and(
                        touches.isEmpty()
                                ? DSL.noCondition()
                                : DSL.or(touches.stream()
                                        .map(touch -> isOf(row, touch))
                                        .toList()))
                .and(
                        by == null
                                ? DSL.noCondition()
                                : ArchiveLayout.adds(row)
                                        .and(Sql.untyped(by.in(dialect, row)).in(editors))));
    }

    private Condition isOf(Alias row, Touch touch) {
        Condition alike = Pairs.is(row, touch.operation())
                .and(row.number(ArchiveLayout.SHAPE).eq(DSL.inline((long) touch.shape())));
        return touch.mask() == null
                ? alike
                : alike.and(row.get(ArchiveLayout.MASK)
                        .eq(dialect.literal(touch.mask().bytes(), ArchiveLayout.MASK_TYPE)));
    }

    /** Empty for a slice that has no change. */
    Optional<Window> windowOf(Slice slice) {
        Window window = null;
        long earlier = 0;
        for (Map.Entry<Long, Long> block : blocks.entrySet()) {
            if (slice.after(earlier).touches(block.getValue())) {
                long after = window == null ? block.getKey() - 1 : window.rows().after();
                window = new Window(
                        new Timeline.Span(after, block.getKey() + blockSize - 1, false),
                        window == null ? slice.after(earlier) : window.slice());
            }
            earlier += block.getValue();
        }
        return Optional.ofNullable(window);
    }
}
