package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.output.Text;
import java.util.List;

/** The way in to one table: the form that finds a record, its busy days, and all its gaps and erasures. */
final class TablePage implements Page {
    record Model(
            boolean keyless,
            String began,
            String reached,
            String instance,
            Chart chart,
            List<GapView> gaps,
            List<ErasureView> erasures) {}

    @Override
    public Frame frame(Visit visit) {
        ArchivedTable table = visit.table();
        Frame frame = Frame.of(table, Address.TABLE, "Table");
        return table.registration().key().isEmpty() ? frame : frame.with(Form.record(visit, table));
    }

    @Override
    public Body body(Visit visit) {
        ArchivedTable table = visit.table();
        visit.noteRepairs(repair -> true, "Repairs are not counted as changes.");
        return new Body(
                "table",
                new Model(
                        table.registration().key().isEmpty(),
                        Words.time(table.registration().startTime()),
                        Words.time(table.position().commitTime()),
                        Text.neutralised(table.shape().instanceName()),
                        Chart.of(visit.archive().warehouse(), List.of(table)),
                        GapView.allOf(table).toList(),
                        ErasureView.allOf(table.erasures())));
    }
}
