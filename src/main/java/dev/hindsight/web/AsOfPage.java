package dev.hindsight.web;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Notice;
import dev.hindsight.audit.Row;
import dev.hindsight.output.Text;
import java.util.List;

/** A table's rows just after a moment. */
final class AsOfPage implements Page.Question {
    record Model(Grid grid, Paged<Row> paged) {}

    @Override
    public Frame frame(Visit visit) {
        return Frame.of(
                        visit,
                        Address.AS_OF,
                        "As of " + Text.neutralised(visit.address().get("at")))
                .with(Form.moments(visit, "Show rows", "at"));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("at")) {
            return Body.EMPTY;
        }
        Answer<Row> answer = answer(visit);
        if (visit.noticed(Notice.Kind.NOT_FOUND)) {
            return Body.EMPTY;
        }
        Paged<Row> paged = Paged.of(answer, visit, "row");
        return new Body(
                "rows",
                new Model(
                        Grid.ofRecords(answer, paged.items(), row -> row, List.of(), row -> List.of(), visit), paged));
    }

    @Override
    public Answer<Row> answer(Visit visit) {
        return visit.audit().asOf(visit.table().name(), visit.moment("at"), visit.leadingKey(), List.of());
    }
}
