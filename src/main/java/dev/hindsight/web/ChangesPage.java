package dev.hindsight.web;

import static java.util.Objects.requireNonNull;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.ChangeMode;
import dev.hindsight.audit.ChangeQuestion;
import dev.hindsight.audit.ChangeRow;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Narrowing;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every change in a period, of one table or of all, with totals that narrow it. */
final class ChangesPage implements Page.Question {
    private static final int MONTHS = 12;
    private static final DateTimeFormatter MONTH = DateTimeFormatter.ofPattern("MMMM uuuu", Locale.ENGLISH);

    /** @param order says how they are listed */
    record Model(
            List<Link> periods,
            List<TotalsView> totals,
            String order,
            List<EventView> events,
            Paged<ChangeRow> paged) {}

    @Override
    public Frame frame(Visit visit) {
        return (visit.asks("table")
                        ? Frame.of(visit, Address.CHANGES, "Changes")
                        : Frame.titled("Changes in every table"))
                .with(Form.changes(visit));
    }

    @Override
    public Body body(Visit visit) {
        Audit.Changes changes = changes(visit);
        Paged<ChangeRow> paged =
                Paged.of(changes.rows(), visit, kind(visit) == Event.Kind.REPAIR ? "repaired row" : "change");
        List<Event> events = paged.items().stream()
                .map(change -> requireNonNull(change.event()))
                .toList();
        return new Body(
                "changes",
                new Model(
                        periods(visit),
                        TotalsView.allOf(changes.totals().get(), visit),
                        visit.asks("table") ? "Oldest first." : "Table by table, oldest first.",
                        EventView.allOf(events, visit),
                        paged));
    }

    @Override
    public Answer<ChangeRow> answer(Visit visit) {
        return changes(visit).rows();
    }

    private static Audit.Changes changes(Visit visit) {
        Narrowing narrowing = new Narrowing(
                visit.columns(), visit.asks("by") ? visit.address().get("by") : null);
        Long repair = visit.asks("repair") && kind(visit) == Event.Kind.REPAIR ? visit.number("repair") : null;
        return visit.audit()
                .changes(
                        visit.tableIfAny(),
                        new ChangeQuestion(ChangeMode.ALL, visit.period(), narrowing, kind(visit), repair));
    }

    private static Event.@Nullable Kind kind(Visit visit) {
        return visit.asks("kind") ? visit.parsed("kind", Event.Kind::parse) : null;
    }

    /** The same question of the whole archive, and of each of its last months. */
    private static List<Link> periods(Visit visit) {
        Address asked = visit.address().without(Address.PAGE, "from", "to", "repair");
        List<Link> links = new ArrayList<>(List.of(new Link("Whole archive", asked)));
        List<YearMonth> ends = visit.tables().stream()
                .flatMap(table -> Stream.of(
                        table.registration().startTime(), table.position().commitTime()))
                .filter(Objects::nonNull)
                .map(time -> YearMonth.from(time.atZone(visit.zone())))
                .sorted()
                .toList();
        if (!ends.isEmpty()) {
            Stream.iterate(
                            ends.get(ends.size() - 1),
                            month -> !month.isBefore(ends.get(0)),
                            month -> month.minusMonths(1))
                    .limit(MONTHS)
                    .forEach(month -> links.add(new Link(
                            MONTH.format(month),
                            asked.over(month.atDay(1), month.plusMonths(1).atDay(1), visit.zone()))));
        }
        return links;
    }
}
