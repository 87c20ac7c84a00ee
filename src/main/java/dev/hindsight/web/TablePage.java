package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Notice;
import dev.hindsight.output.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way in to one table: the forms that find a record, its busy days, all its gaps and erasures, and its records. */
final class TablePage implements Page {
    /** @param records null for a table with no key */
    record Model(
            String began,
            String reached,
            String instance,
            Chart chart,
            List<GapView> gaps,
            List<ErasureView> erasures,
            FindPage.@Nullable Model records) {}

    @Override
    public Frame frame(Visit visit) {
        Frame frame = Frame.of(visit, Address.TABLE, "Table");
        return visit.table().registration().key().isEmpty() ? frame : frame.with(Form.find(visit), Form.record(visit));
    }

    @Override
    public Body body(Visit visit) {
        ArchivedTable table = visit.table();
        FindPage.Model records = table.registration().key().isEmpty()
                ? null
                : FindPage.inTable(visit, Address.of(Address.FIND, table.name()));
        // The page has each gap and erasure in full.
        visit.notices().removeIf(notice -> notice.kind() == Notice.Kind.ERASURE || notice.kind() == Notice.Kind.GAP);
        visit.audit().noteRepairs(table, "Repairs are not counted as changes.");
        return new Body(
                "table",
                new Model(
                        visit.time(table.registration().startTime()),
                        visit.time(table.position().commitTime()),
                        Text.neutralised(table.shape().instanceName()),
                        Chart.of(visit),
                        GapView.allOf(table, visit.zone()).toList(),
                        ErasureView.allOf(table.erasures(), visit),
                        records));
    }
}
