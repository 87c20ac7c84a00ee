package dev.hindsight.web;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Found;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records whose values ever held a text: in one table, or the first few of each. */
final class FindPage implements Page.Question {
    private static final int OF_EACH_TABLE = 10;

    record Model(Grid grid, Paged<Found> paged) {}

    /** @param paged only its count, range and downloads */
    record Everywhere(List<Section> sections, Paged<Found> paged) {}

    /** @param all leads to the table's other records, if it has more */
    record Section(String count, Grid grid, @Nullable Link all) {}

    @Override
    public Frame frame(Visit visit) {
        return (visit.asks("table") ? Frame.of(visit, Address.TABLE, "Find") : Frame.titled("Find in every table"))
                .with(Form.find(visit));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("table")) {
            return visit.asks("q") ? new Body("found", everywhere(visit)) : Body.EMPTY;
        }
        return new Body("rows", inTable(visit, visit.address()));
    }

    /** @param files where the whole answer is */
    static Model inTable(Visit visit, Address files) {
        Answer<Found> answer = find(visit);
        Paged<Found> paged = Paged.of(answer, visit, "record", files);
        return new Model(grid(answer, paged.items(), visit), paged);
    }

    private static Everywhere everywhere(Visit visit) {
        Answer<Found> answer = find(visit);
        List<Section> sections = new ArrayList<>();
        long total = 0;
        for (Answer<Found> part : answer.parts()) {
            Answer.Page<Found> page = part.page(0, OF_EACH_TABLE);
            total += page.total();
            if (page.total() > 0) {
                Address all = visit.address()
                        .with("table", part.table().orElseThrow().name().toString());
                sections.add(new Section(
                        Words.count(page.total(), "record"),
                        grid(part, page.items(), visit),
                        page.total() > OF_EACH_TABLE ? new Link("Show all " + Words.number(page.total()), all) : null));
            }
        }
        return new Everywhere(
                sections,
                new Paged<>(
                        List.of(),
                        Words.count(total, "record"),
                        answer.asked().range(),
                        true,
                        List.of(),
                        Download.links(answer, visit.address())));
    }

    private static Grid grid(Answer<Found> answer, List<Found> records, Visit visit) {
        String sought = visit.address().get("q").strip();
        return Grid.ofRecords(
                answer,
                records,
                Found::row,
                sought.isEmpty() ? List.of("state") : List.of("state", "found in", "as"),
                found -> cells(found, sought, visit),
                visit);
    }

    /** The value that held the text may be one that the record has no longer. */
    private static List<Cell> cells(Found found, String sought, Visit visit) {
        Cell state = Cell.saying(found.state().toString());
        return sought.isEmpty()
                ? List.of(state)
                : List.of(
                        state,
                        Cell.saying(String.join(", ", found.matches().keySet())),
                        found.matches().values().stream()
                                .findFirst()
                                .map(value -> Cell.holding(value, sought, visit))
                                .orElse(Cell.saying("")));
    }

    @Override
    public Answer<Found> answer(Visit visit) {
        return find(visit);
    }

    private static Answer<Found> find(Visit visit) {
        return visit.audit().find(visit.tableIfAny(), visit.address().get("q"), visit.columns());
    }
}
