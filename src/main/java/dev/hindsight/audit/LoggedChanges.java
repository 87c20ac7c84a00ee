package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The changes in a run of archive rows, in the log's order. They are counted and paged in the warehouse: changes with the
 * same operation, mask and editor are alike to every filter, so one query counts those groups, and the groups that pass
 * give the condition for a page.
 */
final class LoggedChanges implements Items<ChangeRow> {
    /** Changes are counted by blocks of so many rows, to find those that hold a page. */
    private static final long BLOCK = 8192;

    /** With more masks than this in a condition, the rows are filtered as they are read. */
    private static final int MOST_MASKS = 500;

    private final Warehouse warehouse;
    private final Dialect dialect;
    private final Projection projection;
    private final ArchivedTable table;
    private final Function<Alias, Condition> rows;
    private final Event.@Nullable Kind kind;
    private @Nullable List<Group> groups;

    /** @param mask null unless it is an update's, and that has one */
    private record Group(
            Operation operation, Shape shape, @Nullable UpdateMask mask, @Nullable Object editor, long size) {
        boolean hidesItsColumns() {
            return operation == Operation.AFTER_UPDATE && mask == null;
        }
    }

    /** @param kind null for inserts, updates and deletes alike */
    LoggedChanges(
            Warehouse warehouse, Projection projection, Function<Alias, Condition> run, Event.@Nullable Kind kind) {
        this.warehouse = warehouse;
        this.projection = projection;
        this.kind = kind;
        dialect = warehouse.dialect();
        table = projection.table();
        rows = row -> run.apply(row).and(isOfKind(row, kind));
    }

    private static Condition isOfKind(Alias row, Event.@Nullable Kind kind) {
        Condition captured = ArchiveLayout.isOf(row, Origin.CHANGE);
        if (kind == null) {
            return captured;
        }
        return switch (kind) {
            case INSERT -> captured.and(is(row, Operation.INSERT));
            case DELETE -> captured.and(is(row, Operation.DELETE));
            case UPDATE -> captured.and(is(row, Operation.BEFORE_UPDATE).or(is(row, Operation.AFTER_UPDATE)));
            case REPAIR, INITIAL, ADOPTED -> ArchiveLayout.isOf(row, Origin.REPAIR);
        };
    }

    private static Condition is(Alias row, Operation operation) {
        return row.number(ArchiveLayout.OPERATION).eq(DSL.inline((long) operation.code()));
    }

    @Override
    public long read(Slice slice, Consumer<ChangeRow> action) {
        Function<Alias, Condition> passing = slice.equals(Slice.ALL) ? null : passing();
        if (passing == null) {
            return Items.<ChangeRow>streamed(each -> forEach(rows, each)).read(slice, action);
        }
        long total =
                groups().stream().filter(this::passes).mapToLong(Group::size).sum();
        List<Long> last = slice.touches(total) ? lastRows(slice, passing) : List.of();
        if (!last.isEmpty()) {
            forEach(row -> endsAt(row, last), action);
        }
        return total;
    }

    void countInto(Totals totals) {
        if (groups().stream().anyMatch(Group::hidesItsColumns)) {
            forEach(
                    rows,
                    change -> count(
                            totals,
                            Operation.of(change.operation()),
                            requireNonNull(change.changed()),
                            change.changedBy(),
                            1));
        } else {
            groups().stream()
                    .filter(this::passes)
                    .forEach(group -> count(totals, group.operation(), columnsOf(group), group.editor(), group.size()));
        }
    }

    private void count(
            Totals totals, Operation operation, List<String> columns, @Nullable Object editor, long changes) {
        Event.Kind captured = Event.Kind.of(operation != Operation.INSERT, operation != Operation.DELETE);
        List<String> updated = captured == Event.Kind.UPDATE
                ? columns.stream().filter(projection.chosen()::contains).toList()
                : List.of();
        totals.add(table, kind == null ? captured : kind, updated, editor, changes);
    }

    private void forEach(Function<Alias, Condition> wanted, Consumer<ChangeRow> action) {
        ImageReader.forEachChange(warehouse, table, wanted, (removed, added) -> {
            ArchiveRow last = requireNonNull(added == null ? removed : added);
            Event event = projection.event(removed, added);
            List<String> changed = projection.masked(event, last);
            if (projection.concerns(changed, event.changedBy())) {
                action.accept(new ChangeRow(
                        last.stamp(), last.image().operation().code(), changed, event.row(), event.changedBy(), event));
            }
        });
    }

    private List<Group> groups() {
        if (groups != null) {
            return groups;
        }
        Alias a = archive();
        Editor editor = kind == Event.Kind.REPAIR ? null : projection.editor();
        Map<String, Field<?>> fields =
                Sql.fields(a, List.of(ArchiveLayout.OPERATION, ArchiveLayout.SHAPE, ArchiveLayout.MASK));
        List<SqlType> types =
                new ArrayList<>(List.of(SqlType.BIGINT, SqlType.BIGINT, SqlType.BIGINT, ArchiveLayout.MASK_TYPE));
        if (editor != null) {
            fields.put("editor", editorOf(a, editor));
            types.add(editor.column().type());
        }
        Alias g = Alias.of(Sql.select(fields).from(a.table()).where(rows.apply(a), Pairs.endsAChange(a)), "g");
        List<Field<?>> alike = g.all(List.copyOf(fields.keySet()));
        List<Group> found = new ArrayList<>();
        Sql.forEach(
                warehouse,
                DSL.select(DSL.count().as("changes"))
                        .select(alike)
                        .from(g.table())
                        .groupBy(alike),
                types,
                row -> {
                    Operation operation = Operation.of((Long) requireNonNull(row[1]));
                    found.add(new Group(
                            operation,
                            table.shape(Math.toIntExact((Long) requireNonNull(row[2]))),
                            operation == Operation.AFTER_UPDATE && row[3] instanceof byte[] mask
                                    ? UpdateMask.of(mask)
                                    : null,
                            editor == null || operation == Operation.DELETE ? null : row[4],
                            (Long) requireNonNull(row[0])));
                });
        groups = found;
        return found;
    }

    private Field<?> editorOf(Alias row, Editor editor) {
        return editor.column().parts(dialect, row).get(0);
    }

    private List<String> columnsOf(Group group) {
        return group.mask() == null
                ? projection.captured(group.shape())
                : projection.masked(group.shape(), group.mask());
    }

    private boolean passes(Group group) {
        return projection.concerns(columnsOf(group), group.editor());
    }

    /** Whether a row is the last of a wanted change; null if only its values can tell. */
    private @Nullable Function<Alias, Condition> passing() {
        List<Group> passed = groups().stream().filter(this::passes).toList();
        List<Group> touching = passed.stream()
                .map(group -> new Group(group.operation(), group.shape(), group.mask(), null, 0))
                .distinct()
                .toList();
        if (projection.isNarrowed()
                && (touching.size() > MOST_MASKS || groups().stream().anyMatch(Group::hidesItsColumns))) {
            return null;
        }
        Editor editor = projection.editor();
        return row -> {
            Condition wanted = rows.apply(row).and(Pairs.endsAChange(row));
            if (projection.isNarrowed()) {
                wanted = wanted.and(
                        DSL.or(touching.stream().map(group -> isIn(row, group)).toList()));
            }
            if (editor != null && editor.wanted() != null) {
                wanted = wanted.and(ArchiveLayout.adds(row))
                        .and(Sql.untyped(editorOf(row, editor))
                                .in(passed.stream()
                                        .map(Group::editor)
                                        .distinct()
                                        .map(name -> dialect.literal(
                                                name, editor.column().type()))
                                        .toList()));
            }
            return wanted;
        };
    }

    private Condition isIn(Alias row, Group group) {
        Condition alike = is(row, group.operation())
                .and(row.number(ArchiveLayout.SHAPE)
                        .eq(DSL.inline((long) group.shape().id())));
        return group.mask() == null
                ? alike
                : alike.and(row.get(ArchiveLayout.MASK)
                        .eq(dialect.literal(group.mask().bytes(), ArchiveLayout.MASK_TYPE)));
    }

    /** The numbers of the rows that end a slice's changes. */
    private List<Long> lastRows(Slice slice, Function<Alias, Condition> passing) {
        Alias a = archive();
        Field<Long> number = a.number(ArchiveLayout.ROW);
        Alias b = Alias.of(
                DSL.select(number.minus(Sql.remainder(number, DSL.inline(BLOCK)))
                                .as("block"))
                        .from(a.table())
                        .where(passing.apply(a)),
                "b");
        List<Long> starts = new ArrayList<>();
        long[] counted = {0};
        long[] passedOver = {0};
        Sql.forEach(
                warehouse,
                DSL.select(b.get("block"), DSL.count().as("changes"))
                        .from(b.table())
                        .groupBy(b.get("block"))
                        .orderBy(b.get("block")),
                List.of(SqlType.BIGINT, SqlType.BIGINT),
                row -> {
                    long changes = (Long) requireNonNull(row[1]);
                    if (slice.after(counted[0]).touches(changes)) {
                        starts.add((Long) requireNonNull(row[0]));
                    } else if (starts.isEmpty()) {
                        passedOver[0] += changes;
                    }
                    counted[0] += changes;
                });
        List<Long> last = new ArrayList<>();
        if (!starts.isEmpty()) {
            Select<?> query = DSL.select(number)
                    .from(a.table())
                    .where(number.between(
                            DSL.inline(starts.get(0)), DSL.inline(starts.get(starts.size() - 1) + BLOCK - 1)))
                    .and(passing.apply(a))
                    .orderBy(number);
            Items.<Long>streamed(each -> Sql.forEach(
                            warehouse,
                            query,
                            List.of(SqlType.BIGINT),
                            row -> each.accept((Long) requireNonNull(row[0]))))
                    .read(slice.after(passedOver[0]), last::add);
        }
        return last;
    }

    /** Whether a row is one of these, or the before image of one. */
    private static Condition endsAt(Alias row, List<Long> last) {
        Field<Long> number = row.number(ArchiveLayout.ROW);
        return number.between(DSL.inline(last.get(0) - 1), DSL.inline(last.get(last.size() - 1)))
                .and(number.in(last.stream().map(DSL::inline).toList())
                        .or(is(row, Operation.BEFORE_UPDATE)
                                .and(number.in(last.stream()
                                        .map(each -> DSL.inline(each - 1))
                                        .toList()))));
    }

    private Alias archive() {
        return Alias.of(dialect.table(table.registration().archiveTable()), "a");
    }
}
