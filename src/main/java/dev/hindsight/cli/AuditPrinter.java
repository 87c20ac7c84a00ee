package dev.hindsight.cli;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.ChangeRow;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Fields;
import dev.hindsight.audit.Row;
import dev.hindsight.output.Format;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.RowPrinter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Prints audit answers in the chosen format. */
record AuditPrinter(Context context, Format format) {
    void history(Answer<Event> events, boolean adopted) {
        Fields<Event> fields = Fields.history(events.columns(), format);
        print(events, adopted ? Fields.withAdopted(fields) : fields, EventText.Heading.COMMIT);
    }

    void transaction(Answer<Event> events) {
        print(events, Fields.transaction(), EventText.Heading.TRANSACTION);
    }

    void diff(Answer<Event> events) {
        print(events, Fields.diff(events.columns(), format), EventText.Heading.KEY);
    }

    private void print(Answer<Event> events, Fields<Event> fields, EventText.Heading heading) {
        if (format == Format.TABLE) {
            try (EventText text = new EventText(context.out(), context.width(), heading)) {
                events.forEach(text::print);
            }
        } else {
            print(events::forEach, fields);
        }
    }

    void rows(Answer<Row> rows) {
        print(rows, Fields.rows(rows.columns(), format), List.of());
    }

    void changes(Answer<ChangeRow> changes) {
        print(changes, Fields.changes(changes.columns(), format), Fields.OF_A_CHANGE);
    }

    void ddl(List<Audit.Statement> statements) {
        print(statements::forEach, Fields.ddl());
    }

    /** @param leading the types of the fields before the source's columns */
    private <T> void print(Answer<T> answer, Fields<T> fields, List<ResultType> leading) {
        List<ResultType> types = Stream.concat(
                        leading.stream(), answer.types().stream().map(ResultType::exact))
                .toList();
        try (RowPrinter printer = context.printer(format, fields.names(), types)) {
            answer.forEach(item -> printer.print(fields.of(item)));
        }
    }

    private <T> void print(Consumer<Consumer<T>> items, Fields<T> fields) {
        try (RowPrinter printer = context.printer(format, fields.names())) {
            items.accept(item -> printer.print(fields.of(item)));
        }
    }
}
