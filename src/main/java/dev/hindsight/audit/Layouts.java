package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.Format;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.Text;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of each answer. Their names in CSV and JSON Lines are part of the product's interface. */
record Layouts(ZoneId zone) {
    private static final int LONGEST_MATCHES = 1000;

    /** @param withAdopted whether the history may have adopted versions, which take further fields */
    Fields<Event> history(Format format, Projection projection, boolean withAdopted) {
        Fields<Event> fields = format == Format.XLSX
                ? oldBesideNew(Function.identity(), projection, true)
                : images(
                        editor(commit(new Fields<>(format, zone), Layouts::stamp), projection, Event::changedBy),
                        projection);
        return !withAdopted
                ? fields
                : fields.add("dimension", event -> adopted(event)
                                .map(Event.Adopted::dimension)
                                .orElse(null))
                        .add("surrogate_key", event -> adopted(event)
                                .map(Event.Adopted::surrogateKey)
                                .orElse(null))
                        .time("valid_from", event -> adopted(event)
                                .map(Event.Adopted::validFrom)
                                .orElse(null))
                        .time("valid_to", event -> adopted(event)
                                .map(Event.Adopted::validTo)
                                .orElse(null));
    }

    /** Its rows are of several tables, so in CSV too each is an object. */
    Fields<Event> transaction(Format format, boolean editors) {
        Fields<Event> fields = commit(
                        new Fields<Event>(format, zone)
                                .add("table", event -> event.table().name().toString()),
                        Layouts::stamp)
                .add(
                        "transaction_id",
                        event -> stamp(event).map(Stamp::transactionId).orElse(null))
                .add("begin_lsn", event -> stamp(event).map(Stamp::beginLsn).orElse(null))
                .time("begin_time", event -> stamp(event).map(Stamp::beginTime).orElse(null));
        return (editors ? fields.add("changed_by", Event::changedBy) : fields)
                .add("event", event -> event.kind().toString())
                .add("changed", Event::changed)
                .object("before", Event::before)
                .object("after", Event::after);
    }

    Fields<Event> diff(Format format, Projection projection) {
        return format == Format.XLSX
                ? oldBesideNew(Function.identity(), projection, false)
                : images(new Fields<>(format, zone), projection);
    }

    Fields<Row> rows(Format format, Projection projection) {
        return new Fields<Row>(format, zone).key(row -> row, projection).spread("", row -> row, projection);
    }

    Fields<ChangeRow> changes(Format format, Projection projection, ChangeMode mode) {
        if (format == Format.XLSX && !mode.isNet()) {
            return oldBesideNew(change -> requireNonNull(change.event()), projection, true);
        }
        Fields<ChangeRow> fields = commit(
                        new Fields<ChangeRow>(format, zone).key(ChangeRow::row, projection),
                        change -> Optional.of(change.stamp()))
                .add("operation", ResultType.of(SqlType.INT), ChangeRow::operation)
                .add(
                        "changed",
                        ResultType.NAMES,
                        change -> format == Format.TABLE ? briefly(change) : change.changed());
        Function<ChangeRow, @Nullable Object> editor = change -> format == Format.PARQUET && change.changedBy() != null
                ? Text.of(change.changedBy())
                : change.changedBy();
        return editor(fields, projection, editor).row("row", ChangeRow::row, projection);
    }

    /** A list of every column would make the table twice as wide. */
    private static Object briefly(ChangeRow change) {
        boolean whole = change.operation() == Operation.INSERT.code() || change.operation() == Operation.DELETE.code();
        return change.changed() == null || whole ? "" : change.changed();
    }

    Fields<Totals.Total> totals(Format format) {
        return new Fields<Totals.Total>(format, zone)
                .add("by", total -> total.by().name().toLowerCase(Locale.ROOT))
                .add("name", total -> total.name() == null && format == Format.TABLE ? "(unknown)" : total.name())
                .add("changes", Totals.Total::changes);
    }

    Fields<Found> found(Format format, Projection projection) {
        Fields<Found> fields = new Fields<Found>(format, zone).key(Found::row, projection);
        return (format == Format.JSONL ? fields.add("key", Found::key) : fields)
                .add("state", found -> found.state().toString())
                .add("found", found -> format == Format.XLSX ? briefly(found) : found.matches())
                .row("row", Found::row, projection);
    }

    /** Several long values together could outgrow a cell, so those are only named. */
    private static String briefly(Found found) {
        String all = Text.readable(found.matches());
        return all.length() <= LONGEST_MATCHES
                ? all
                : String.join(", ", found.matches().keySet());
    }

    Fields<Audit.Statement> ddl(Format format) {
        return new Fields<Audit.Statement>(format, zone)
                .add("table", statement -> statement.table().name().toString())
                .add("lsn", statement -> statement.ddl().lsn())
                .time("commit_time", statement -> statement.ddl().commitTime())
                .add("command", statement -> statement.ddl().command());
    }

    /** For an answer of several tables that is written only as a workbook, where each has a sheet and fields of its own. */
    <T> Fields<T> none(Format format) {
        return new Fields<>(format, zone);
    }

    /** A workbook's line for a change. A mapping's key can change in an update, so its old value is there too. */
    private <T> Fields<T> oldBesideNew(Function<T, Event> event, Projection projection, boolean committed) {
        Fields<T> fields = new Fields<T>(Format.XLSX, zone)
                .key(item -> event.apply(item).row(), projection)
                .add("event", item -> event.apply(item).kind().toString());
        if (committed) {
            editor(commit(fields, item -> stamp(event.apply(item))), projection, item -> event.apply(item)
                    .changedBy());
        }
        fields.add("changed", item -> event.apply(item).changed());
        for (int i = 0; i < projection.columns().size(); i++) {
            if (!projection.keyPlaces().contains(i)
                    || !projection.table().registration().keyIsIndex()) {
                String name = projection.columns().get(i);
                fields.value(name + " (old)", item -> event.apply(item).before(), projection, i)
                        .value(name + " (new)", item -> event.apply(item).after(), projection, i);
            }
        }
        return fields;
    }

    private static Fields<Event> images(Fields<Event> fields, Projection projection) {
        return fields.add("event", event -> event.kind().toString())
                .add("changed", Event::changed)
                .row("before", Event::before, projection)
                .row("after", Event::after, projection);
    }

    private static <T> Fields<T> commit(Fields<T> fields, Function<T, Optional<Stamp>> stamp) {
        return fields.add("lsn", ResultType.of(SqlType.LSN), item -> stamp.apply(item)
                        .map(Stamp::lsn)
                        .orElse(null))
                .time(
                        "commit_time",
                        item -> stamp.apply(item).map(Stamp::commitTime).orElse(null));
    }

    private static <T> Fields<T> editor(Fields<T> fields, Projection projection, Function<T, @Nullable Object> editor) {
        return projection.editor() == null ? fields : fields.add("changed_by", editor);
    }

    private static Optional<Stamp> stamp(Event event) {
        return Optional.ofNullable(event.stamp());
    }

    private static Optional<Event.Adopted> adopted(Event event) {
        return Optional.ofNullable(event.adopted());
    }
}
