package dev.hindsight.web;

import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Narrowing;
import dev.hindsight.audit.Notice;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Everything that one source transaction changed. */
final class TransactionPage implements Page.Question {
    /** @param tables empty if it changed but one */
    record Model(String began, String id, List<TotalsView> tables, List<EventView> events, Paged<Event> paged) {}

    @Override
    public Frame frame(Visit visit) {
        String title = "Transaction " + Text.neutralised(visit.address().get("lsn"));
        return new Frame(title.strip(), "Transaction", List.of(), List.of(), List.of(Form.transaction(visit)));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("lsn")) {
            return Body.EMPTY;
        }
        Audit.Transaction transaction = transaction(visit);
        if (visit.noticed(Notice.Kind.NOT_FOUND)) {
            return Body.EMPTY;
        }
        String noun = transaction.repair() ? "repaired row" : "change";
        Paged<Event> paged = Paged.of(transaction.events(), visit, noun);
        Optional<Stamp> stamp = paged.items().stream().findFirst().map(Event::stamp);
        return new Body(
                "transaction",
                new Model(
                        stamp.map(Stamp::beginTime).map(visit::time).orElse(""),
                        stamp.map(Stamp::transactionId).map(id -> Text.of(id)).orElse(""),
                        transaction.tables().size() > 1 ? List.of(tables(transaction.tables(), visit)) : List.of(),
                        EventView.allOf(paged.items(), visit).stream()
                                .map(EventView::undated)
                                .toList(),
                        paged),
                transaction.repair() ? "Repair" : null);
    }

    private static TotalsView tables(Map<TableName, Long> counts, Visit visit) {
        Address all = visit.address().without(Address.PAGE, "table");
        List<TotalsView.Line> lines = new ArrayList<>();
        counts.forEach((table, changes) -> lines.add(new TotalsView.Line(
                Text.neutralised(table.toString()),
                table.equals(visit.tableIfAny()) ? null : all.with("table", table.toString()),
                Words.number(changes))));
        long total = counts.values().stream().mapToLong(Long::longValue).sum();
        lines.add(new TotalsView.Line("All tables", visit.asks("table") ? all : null, Words.number(total)));
        return new TotalsView("By table", lines, null);
    }

    @Override
    public Answer<Event> answer(Visit visit) {
        return transaction(visit).events();
    }

    private static Audit.Transaction transaction(Visit visit) {
        Instant near = visit.asks("at") && visit.moment("at") instanceof Moment.AtTime at ? at.time() : null;
        return visit.audit().transaction(visit.parsed("lsn", Lsn::parse), near, visit.tableIfAny(), Narrowing.NONE);
    }
}
