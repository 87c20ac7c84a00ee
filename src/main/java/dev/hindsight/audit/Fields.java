package dev.hindsight.audit;

import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.Format;
import dev.hindsight.output.ResultType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How one kind of item becomes a line of output. The names are part of the product's interface. */
public final class Fields<T> {
    /** The types of the fields that {@link #changes} has before the row. */
    public static final List<ResultType> OF_A_CHANGE =
            List.of(ResultType.of(SqlType.LSN), ResultType.INSTANT, ResultType.of(SqlType.INT), ResultType.NAMES);

    private final List<String> names = new ArrayList<>();
    private final List<Function<T, @Nullable Object>> values = new ArrayList<>();

    private Fields() {}

    public static Fields<Event> history(List<String> columns, Format format) {
        return images(
                new Fields<Event>()
                        .stamp("lsn", Event::stamp, Stamp::lsn)
                        .stamp("commit_time", Event::stamp, Stamp::commitTime),
                columns,
                format);
    }

    /** Further fields, for a history that may have adopted versions. */
    public static Fields<Event> withAdopted(Fields<Event> history) {
        return history.add("dimension", ofAdopted(Event.Adopted::dimension))
                .add("surrogate_key", ofAdopted(Event.Adopted::surrogateKey))
                .add("valid_from", ofAdopted(Event.Adopted::validFrom))
                .add("valid_to", ofAdopted(Event.Adopted::validTo));
    }

    private static Function<Event, @Nullable Object> ofAdopted(Function<Event.Adopted, @Nullable Object> part) {
        return event -> event.adopted() == null ? null : part.apply(event.adopted());
    }

    /** Its rows are of several tables, so in CSV too each is an object. */
    public static Fields<Event> transaction() {
        Fields<Event> fields = new Fields<Event>()
                .add("table", event -> event.table().name().toString())
                .stamp("lsn", Event::stamp, Stamp::lsn)
                .stamp("commit_time", Event::stamp, Stamp::commitTime)
                .stamp("transaction_id", Event::stamp, Stamp::transactionId)
                .stamp("begin_lsn", Event::stamp, Stamp::beginLsn)
                .stamp("begin_time", Event::stamp, Stamp::beginTime);
        return images(fields, List.of(), Format.JSONL);
    }

    public static Fields<Event> diff(List<String> columns, Format format) {
        return images(new Fields<>(), columns, format);
    }

    public static Fields<Row> rows(List<String> columns, Format format) {
        return new Fields<Row>().spread("", row -> row, columns, format);
    }

    public static Fields<ChangeRow> changes(List<String> columns, Format format) {
        return new Fields<ChangeRow>()
                .stamp("lsn", ChangeRow::stamp, Stamp::lsn)
                .stamp("commit_time", ChangeRow::stamp, Stamp::commitTime)
                .add("operation", ChangeRow::operation)
                .add("changed", change -> format == Format.TABLE ? briefly(change) : change.changed())
                .row("row", ChangeRow::row, columns, format);
    }

    /** A list of every column would make the table twice as wide. */
    private static Object briefly(ChangeRow change) {
        boolean whole = change.operation() == Operation.INSERT.code() || change.operation() == Operation.DELETE.code();
        return change.changed() == null || whole ? "" : change.changed();
    }

    public static Fields<Audit.Statement> ddl() {
        return new Fields<Audit.Statement>()
                .add("table", statement -> statement.table().name().toString())
                .add("lsn", statement -> statement.ddl().lsn())
                .add("commit_time", statement -> statement.ddl().commitTime())
                .add("command", statement -> statement.ddl().command());
    }

    private static Fields<Event> images(Fields<Event> fields, List<String> columns, Format format) {
        return fields.add("event", event -> event.kind().toString())
                .add("changed", Event::changed)
                .row("before", Event::before, columns, format)
                .row("after", Event::after, columns, format);
    }

    public List<String> names() {
        return List.copyOf(names);
    }

    public @Nullable Object[] of(T item) {
        @Nullable Object[] line = new Object[values.size()];
        for (int i = 0; i < line.length; i++) {
            line[i] = values.get(i).apply(item);
        }
        return line;
    }

    private Fields<T> add(String name, Function<T, @Nullable Object> value) {
        names.add(name);
        values.add(value);
        return this;
    }

    private Fields<T> stamp(String name, Function<T, @Nullable Stamp> stamp, Function<Stamp, @Nullable Object> part) {
        return add(
                name, item -> Optional.ofNullable(stamp.apply(item)).map(part).orElse(null));
    }

    /** An object in JSON Lines. A spreadsheet or a terminal wants a column for each value. */
    private Fields<T> row(String name, Function<T, @Nullable Row> row, List<String> columns, Format format) {
        return format == Format.JSONL
                ? add(name, item -> Optional.ofNullable(row.apply(item))
                        .map(Row::asMap)
                        .orElse(null))
                : spread(format == Format.CSV ? name + "." : "", row, columns, format);
    }

    private Fields<T> spread(String prefix, Function<T, @Nullable Row> rows, List<String> columns, Format format) {
        IntStream.range(0, columns.size())
                .forEach(i -> add(prefix + columns.get(i), item -> {
                    Row row = rows.apply(item);
                    return row == null ? null : format == Format.TABLE ? row.shown(i) : row.values()[i];
                }));
        return this;
    }
}
