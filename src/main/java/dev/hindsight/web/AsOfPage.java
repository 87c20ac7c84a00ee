package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Fields;
import dev.hindsight.audit.Row;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's rows just after a moment. */
final class AsOfPage implements Page {
    record Model(String count, Address csv, Grid grid, Paged<Row> paged) {}

    @Override
    public Frame frame(Visit visit) {
        ArchivedTable table = visit.table();
        return Frame.of(
                        table,
                        Address.AS_OF,
                        "As of " + Text.neutralised(visit.address().get("at")))
                .with(Form.moments(visit, table, "Show rows", "at"));
    }

    @Override
    public Body body(Visit visit) {
        if (!visit.asks("at")) {
            return Body.EMPTY;
        }
        ArchivedTable table = visit.table();
        Answer<Row> answer = answer(visit);
        Paged<Row> paged = Paged.of(answer, visit);
        visit.noteRepairs(
                repair -> repair.isSeenAt(visit.moment("at")),
                "A record's page shows whether its values are among them.");
        List<Integer> key = table.registration().key().stream()
                .flatMap(name -> answer.columns().stream().filter(name::equalsIgnoreCase))
                .map(answer.columns()::indexOf)
                .toList();
        List<List<Cell>> rows =
                paged.items().stream().map(row -> cells(table, row, key)).toList();
        return new Body(
                "as-of",
                new Model(
                        paged.count("row"),
                        visit.address().csv(),
                        new Grid(Words.name(table), answer.columns(), rows),
                        paged));
    }

    /** The key's cells lead to the record. */
    private static List<Cell> cells(ArchivedTable table, Row row, List<Integer> key) {
        List<@Nullable Object> values = new ArrayList<>();
        key.forEach(i -> values.add(row.values()[i]));
        Address record = Address.record(table.name(), values);
        return IntStream.range(0, row.columns().size())
                .mapToObj(i -> key.contains(i) ? Cell.of(row.shown(i)).linkedTo(record) : Cell.of(row.shown(i)))
                .toList();
    }

    static void download(Visit visit, Download file) {
        Answer<Row> answer = answer(visit);
        file.write(answer, Fields.rows(answer.columns(), Format.CSV));
    }

    private static Answer<Row> answer(Visit visit) {
        return visit.audit().asOf(visit.table().name(), visit.moment("at"), visit.leadingKey(), List.of());
    }
}
