package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Operation;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import java.util.function.Consumer;
import org.jooq.impl.DSL;

/** One table's part of a question about changes, in any of the modes. */
final class TableChanges implements Items<ChangeRow> {
    private final ChangeMode mode;
    private final LoggedChanges logged;
    private final NetChanges net;

    TableChanges(Archive archive, Projection projection, ChangeQuestion question, Notices notices) {
        ArchivedTable table = projection.table();
        mode = question.mode();
        if (mode.isNet()) {
            RecordKey.keyOf(table);
            if (question.kind() != null) {
                throw netHasNo("kinds to choose from");
            }
            if (projection.editor() != null) {
                notices.give(Notice.Kind.EDITOR, table, "in a net mode, changed_by is of a key's last change alone.");
            }
        }
        Timeline.Span span = new Timeline(archive, table, notices).of(question.period());
        if (question.kind() != Event.Kind.REPAIR) {
            notices.repairs(
                    table,
                    new Activity(archive.warehouse(), table).repairs(span, row -> DSL.noCondition()),
                    "A repair is no captured change, and is not among these.");
        }
        Long repair = question.repair();
        logged = new LoggedChanges(
                archive.warehouse(),
                projection,
                repair == null ? span : within(span, repair, archive, table),
                question.kind());
        net = new NetChanges(archive.warehouse(), table, span, mode, projection);
    }

    /** The rows of a span that are of the transaction or repair which starts at a row. */
    private static Timeline.Span within(Timeline.Span span, long first, Archive archive, ArchivedTable table) {
        Alias a = Alias.of(
                table.rows(archive.warehouse().dialect(), Math.max(span.after(), first - 1), span.upTo()), "a");
        long last = Sql.numbers(
                archive.warehouse(),
                DSL.select(DSL.max(a.number(ArchiveLayout.ROW)).as("last_row"))
                        .from(a.table())
                        .where(a.number(ArchiveLayout.TRANSACTION).eq(DSL.inline(first))))[0];
        return new Timeline.Span(Math.max(span.after(), first - 1), last, false);
    }

    private static Failure netHasNo(String what) {
        return Failure.badInput(
                "A net mode folds a key's changes into one, so it has no " + what + ". Use the mode all.");
    }

    @Override
    public long read(Slice slice, Consumer<ChangeRow> action) {
        if (mode.isNet()) {
            return Items.streamed(net::forEach).read(slice, action);
        }
        return logged.read(slice, change -> {
            Row before = requireNonNull(change.event()).before();
            if (mode == ChangeMode.ALL_WITH_OLD
                    && before != null
                    && change.event().after() != null) {
                action.accept(new ChangeRow(
                        change.stamp(),
                        Operation.BEFORE_UPDATE.code(),
                        change.changed(),
                        before,
                        change.changedBy(),
                        change.event()));
            }
            action.accept(change);
        });
    }

    void countInto(Totals totals) {
        if (mode.isNet()) {
            throw netHasNo("totals");
        }
        logged.countInto(totals);
    }
}
