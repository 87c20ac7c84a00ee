package dev.hindsight.web;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Notice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that differ between two moments. */
final class DiffPage implements Page.Question {
    /** @param everyChange null if the moments run backwards */
    record Model(@Nullable Address everyChange, List<EventView> events, Paged<Event> paged) {}

    @Override
    public Frame frame(Visit visit) {
        return Frame.of(visit, Address.DIFF, "Difference").with(Form.moments(visit, "Compare", "from", "to"));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("from") && !visit.asks("to")) {
            return Body.EMPTY;
        }
        Answer<Event> answer = answer(visit);
        if (visit.noticed(Notice.Kind.NOT_FOUND)) {
            return Body.EMPTY;
        }
        Paged<Event> paged = Paged.of(answer, visit, "net difference");
        Address changes = Address.of(Address.CHANGES, visit.table().name())
                .with("from", visit.address().get("from"))
                .with("to", visit.address().get("to"));
        return new Body(
                "diff",
                new Model(
                        visit.noticed(Notice.Kind.BACKWARDS) ? null : changes,
                        EventView.allOf(paged.items(), visit),
                        paged));
    }

    @Override
    public Answer<Event> answer(Visit visit) {
        return visit.audit()
                .diff(visit.table().name(), visit.moment("from"), visit.moment("to"), visit.leadingKey(), List.of());
    }
}
