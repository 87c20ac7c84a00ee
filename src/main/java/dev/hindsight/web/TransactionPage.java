package dev.hindsight.web;

import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Notice;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.util.List;
import java.util.Optional;

/** Everything that one source transaction changed. */
final class TransactionPage implements Page {
    record Model(String committed, String began, String id, String count, List<EventView> events, Paged<Event> paged) {}

    @Override
    public Frame frame(Visit visit) {
        String title = "Transaction " + Text.neutralised(visit.address().get("lsn"));
        return new Frame(title.strip(), "Transaction", List.of(), List.of(), Form.transaction(visit));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("lsn")) {
            return Body.EMPTY;
        }
        Paged<Event> paged = Paged.of(visit.audit().transaction(visit.parsed("lsn", Lsn::parse), List.of()), visit);
        if (visit.noticed(Notice.Kind.NOT_FOUND)) {
            return Body.EMPTY;
        }
        Optional<Stamp> stamp = paged.items().stream().findFirst().map(Event::stamp);
        return new Body(
                "transaction",
                new Model(
                        stamp.map(Stamp::commitTime).map(Words::time).orElse(""),
                        stamp.map(Stamp::beginTime).map(Words::time).orElse(""),
                        stamp.map(Stamp::transactionId).map(id -> Text.of(id)).orElse(""),
                        paged.count("change"),
                        paged.items().stream().map(EventView::of).toList(),
                        paged));
    }
}
