package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The changes in a run of archive rows, in the log's order. They are counted and paged by their {@link ChangeGroups}. */
final class LoggedChanges implements Items<ChangeRow> {
    private final Warehouse warehouse;
    private final Projection projection;
    private final ArchivedTable table;
    private final Timeline.Span span;
    private final Function<Alias, Condition> rows;
    private final Event.@Nullable Kind kind;
    private @Nullable ChangeGroups groups;

    /** @param kind null for inserts, updates and deletes alike */
    LoggedChanges(Warehouse warehouse, Projection projection, Timeline.Span span, Event.@Nullable Kind kind) {
        this.warehouse = warehouse;
        this.projection = projection;
        this.span = span;
        this.kind = kind;
        table = projection.table();
        rows = row -> span.includes(row).and(isOfKind(row, kind));
    }

    private static Condition isOfKind(Alias row, Event.@Nullable Kind kind) {
        Condition captured = ArchiveLayout.isOf(row, Origin.CHANGE);
        if (kind == null) {
            return captured;
        }
        return switch (kind) {
            case INSERT -> captured.and(Pairs.is(row, Operation.INSERT));
            case DELETE -> captured.and(Pairs.is(row, Operation.DELETE));
            case UPDATE ->
                captured.and(Pairs.is(row, Operation.BEFORE_UPDATE).or(Pairs.is(row, Operation.AFTER_UPDATE)));
            case REPAIR -> ArchiveLayout.isOf(row, Origin.REPAIR);
            case INITIAL, ADOPTED -> throw new IllegalArgumentException(kind + " rows are in no log");
        };
    }

    @Override
    public long read(Slice slice, Consumer<ChangeRow> action) {
        Function<Alias, Condition> passing =
                slice.equals(Slice.ALL) ? null : groups().passing().orElse(null);
        if (passing == null) {
            return Items.<ChangeRow>streamed(each -> forEach(rows, each)).read(slice, action);
        }
        groups().windowOf(slice).ifPresent(window -> {
            List<Long> last = lastRows(window, passing);
            forEach(row -> endsAt(row, last), action);
        });
        return groups().total();
    }

    void countInto(Totals totals) {
        if (groups().hideColumns()) {
            forEach(
                    rows,
                    change -> count(
                            totals,
                            Operation.of(change.operation()),
                            requireNonNull(change.changed()),
                            change.changedBy(),
                            1));
        } else {
            groups().passed()
                    .forEach((group, changes) -> count(
                            totals,
                            group.touch().operation(),
                            groups().columnsOf(group.touch()),
                            group.editor(),
                            changes));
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

    private ChangeGroups groups() {
        if (groups == null) {
            // Nobody made a repair.
            groups = new ChangeGroups(
                    warehouse, projection, kind == Event.Kind.REPAIR ? null : projection.editor(), span, rows);
        }
        return groups;
    }

    /** The numbers of the rows that end a slice's changes. */
    private List<Long> lastRows(ChangeGroups.Window window, Function<Alias, Condition> passing) {
        Alias a = Alias.of(warehouse.dialect().table(table.registration().archiveTable()), "a");
        Select<?> query = DSL.select(a.get(ArchiveLayout.ROW))
                .from(a.table())
                .where(window.rows().includes(a), rows.apply(a), passing.apply(a))
                .orderBy(a.get(ArchiveLayout.ROW));
        List<Long> last = new ArrayList<>();
        Items.<Long>streamed(each -> Sql.forEach(
                        warehouse, query, List.of(SqlType.BIGINT), row -> each.accept((Long) requireNonNull(row[0]))))
                .read(window.slice(), last::add);
        return last;
    }

    /** Whether a row is one of these, or the before image of one. */
    private static Condition endsAt(Alias row, List<Long> last) {
        Field<Long> number = row.number(ArchiveLayout.ROW);
        return number.between(DSL.inline(last.get(0) - 1), DSL.inline(last.get(last.size() - 1)))
                .and(number.in(last.stream().map(DSL::inline).toList())
                        .or(Pairs.is(row, Operation.BEFORE_UPDATE)
                                .and(number.in(last.stream()
                                        .map(each -> DSL.inline(each - 1))
                                        .toList()))));
    }
}
