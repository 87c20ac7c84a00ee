package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Fields;
import dev.hindsight.output.Format;
import java.util.List;

/** The rows that differ between two moments. */
final class DiffPage implements Page {
    record Model(String count, Address csv, List<EventView> events, Paged<Event> paged) {}

    @Override
    public Frame frame(Visit visit) {
        ArchivedTable table = visit.table();
        return Frame.of(table, Address.DIFF, "Difference").with(Form.moments(visit, table, "Compare", "from", "to"));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("from") && !visit.asks("to")) {
            return Body.EMPTY;
        }
        Paged<Event> paged = Paged.of(answer(visit), visit);
        visit.noteRepairs(
                repair -> repair.isSeenAt(visit.moment("from")) != repair.isSeenAt(visit.moment("to")),
                "Some of these differences may have arisen earlier.");
        return new Body(
                "diff",
                new Model(
                        paged.count("difference"),
                        visit.address().csv(),
                        paged.items().stream().map(EventView::of).toList(),
                        paged));
    }

    static void download(Visit visit, Download file) {
        Answer<Event> answer = answer(visit);
        file.write(answer, Fields.diff(answer.columns(), Format.CSV));
    }

    private static Answer<Event> answer(Visit visit) {
        return visit.audit()
                .diff(visit.table().name(), visit.moment("from"), visit.moment("to"), visit.leadingKey(), List.of());
    }
}
