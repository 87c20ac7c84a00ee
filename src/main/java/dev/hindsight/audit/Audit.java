package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Editors;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The questions that the archive answers. A bad argument is a {@link Failure} at once; the rows are read when the {@link
 * Answer} is.
 */
public final class Audit {
    private final Archive archive;
    private final ZoneId zone;
    private final Notices notices;
    private final Layouts layouts;
    private final RepeatedLsns repeated;
    private final Subjects subjects;

    /** A DDL statement and its table. */
    public record Statement(ArchivedTable table, Ddl ddl) {}

    /** @param tables how many changes it made to each, whatever the events are narrowed to */
    public record Transaction(Answer<Event> events, Map<TableName, Long> tables, boolean repair) {}

    /** Changes, and the way to count them. */
    public record Changes(Answer<ChangeRow> rows, Supplier<Totals> totals) {}

    /**
     * Notices about a question's moments come when it is asked, and those about its rows as they are read. Each comes once.
     *
     * @param zone in which times are spelled
     */
    public Audit(Archive archive, Editors editors, ZoneId zone, Consumer<Notice> reader) {
        this.archive = archive;
        this.zone = zone;
        notices = new Notices(zone, reader);
        subjects = new Subjects(archive, editors, notices);
        layouts = new Layouts(zone);
        repeated = new RepeatedLsns(archive);
    }

    /** What a reader must know of a table's state just after a moment. */
    public static List<Notice> noticesAt(Archive archive, ArchivedTable table, Moment moment) {
        List<Notice> given = new ArrayList<>();
        Notices notices = new Notices(ZoneOffset.UTC, given::add);
        notices.ifNoSnapshot(
                table, new Timeline(archive, table, notices).at(moment).row());
        return given;
    }

    /** Orders what happened to some tables. After a restore, LSNs no longer tell which came first. */
    public static <T> Comparator<T> oldestFirst(
            List<ArchivedTable> tables, Function<T, Lsn> lsn, Function<T, @Nullable Instant> time) {
        Comparator<T> byLsn = Comparator.comparing(lsn);
        Comparator<T> byTime = Comparator.comparing(each -> Objects.requireNonNullElse(time.apply(each), Instant.MIN));
        return tables.stream().anyMatch(table -> new Eras(table).latest() > 0) ? byTime.thenComparing(byLsn) : byLsn;
    }

    public RepeatedLsns repeated() {
        return repeated;
    }

    /** Whether the answers so far say who made a table's changes. */
    public boolean namesEditors(ArchivedTable table) {
        return subjects.namesEditors(table);
    }

    /** Gives a notice of a table's repairs, if it has any. */
    public void noteRepairs(ArchivedTable table, String consequence) {
        Timeline.Span span = Timeline.Span.upTo(table.position().lastRow());
        notices.repairs(
                table, new Activity(archive.warehouse(), table).repairs(span, row -> DSL.noCondition()), consequence);
    }

    /** Every change of one key, oldest first, after its adopted versions. */
    public Answer<Event> history(TableName name, List<String> typed, Period period, Narrowing narrowing) {
        ArchivedTable table = subjects.checked(name);
        RecordKey key = RecordKey.whole(table, typed);
        Projection projection =
                subjects.projections(List.of(table), narrowing, false).get(0);
        RecordHistory history = new RecordHistory(archive, table, key, period, projection, notices);
        return new Answer<>(
                asked(
                        "The history of " + table.name() + " with " + key + narrowing.spoken() + ".",
                        period,
                        List.of(table)),
                projection,
                Items.streamed(action -> history.forEach(event -> {
                    noteIfRepeated(event.stamp());
                    action.accept(event);
                })),
                format -> layouts.history(
                        format, projection, !archive.adoptedFor(table).isEmpty()));
    }

    private void noteIfRepeated(@Nullable Stamp stamp) {
        if (stamp != null && repeated.has(stamp.lsn())) {
            notices.give(
                    Notice.Kind.AMBIGUOUS_MOMENT,
                    "The source's log has passed some of these LSNs more than once, so one may name several"
                            + " transactions. Their commit times tell them apart.");
        }
    }

    /**
     * Every change of a transaction or, if none has the LSN, of the repairs there.
     *
     * @param near a time close to its commit, if it is not the latest with that LSN
     * @param only one of its tables; null for all
     */
    public Transaction transaction(Lsn lsn, @Nullable Instant near, @Nullable TableName only, Narrowing narrowing) {
        subjects.requireSomewhere(narrowing.columns());
        TransactionEvents events = new TransactionEvents(archive, lsn, near, notices);
        Map<TableName, Long> counts = new LinkedHashMap<>();
        events.parts().forEach(part -> counts.merge(part.table().name(), part.changes(), Long::sum));
        boolean repair = events.parts().stream().anyMatch(TransactionEvents.Part::repair);
        Answer.Asked asked = new Answer.Asked(
                (repair ? "The repair at " : "The transaction ") + lsn + (only == null ? "" : ", in " + only)
                        + narrowing.spoken() + ".",
                events.parts().stream()
                        .findFirst()
                        .map(part -> (repair ? "In effect from " : "Committed at ")
                                + Text.spoken(part.commitTime(), zone) + ".")
                        .orElse("At " + lsn + "."));
        List<ArchivedTable> tables = events.parts().stream()
                .map(TransactionEvents.Part::table)
                .filter(table ->
                        only == null || table.id() == archive.table(only).id())
                .distinct()
                .toList();
        List<Projection> projections = subjects.projections(tables, narrowing, true);
        List<Answer<Event>> parts = projections.stream()
                .flatMap(projection -> events.parts().stream()
                        .filter(part -> part.table().id() == projection.table().id())
                        .map(part -> new Answer<>(
                                asked,
                                projection,
                                events.events(part, projection),
                                format -> layouts.history(format, projection, false))))
                .toList();
        boolean anyEditor = projections.stream().anyMatch(projection -> projection.editor() != null);
        return new Transaction(
                new Answer<>(asked, parts, format -> layouts.transaction(format, anyEditor)), counts, repair);
    }

    /** The rows just after a moment, by key: all of them, or those whose keys start with some values. */
    public Answer<Row> asOf(TableName name, Moment moment, List<String> typed, List<String> columns) {
        ArchivedTable table = subjects.checked(name);
        RecordKey key = RecordKey.leading(table, typed);
        Projection projection = new Projection(table, columns, null, notices);
        return new Answer<>(
                new Answer.Asked(
                        "The rows of " + subject(table, key, columns), "Just after " + moment.spoken(zone) + "."),
                projection,
                new TableStates(archive, table, key, projection, notices).asOf(moment),
                format -> layouts.rows(format, projection));
    }

    /** The keys whose rows differ between two moments, by key. */
    public Answer<Event> diff(TableName name, Moment from, Moment to, List<String> typed, List<String> columns) {
        ArchivedTable table = subjects.checked(name);
        RecordKey key = RecordKey.leading(table, typed);
        Projection projection = new Projection(table, columns, null, notices);
        return new Answer<>(
                new Answer.Asked(
                        "The net difference in " + subject(table, key, columns),
                        "From just after " + from.spoken(zone) + " to just after " + to.spoken(zone)
                                + ". This is a net view: what came and went, or changed and changed back, is not in it."),
                projection,
                new TableStates(archive, table, key, projection, notices).diff(from, to),
                format -> layouts.diff(format, projection));
    }

    private static String subject(ArchivedTable table, RecordKey key, List<String> columns) {
        return table.name() + (key.values().isEmpty() ? "" : " with " + key)
                + Narrowing.to(columns).spoken() + ".";
    }

    /** CDC's own rows, or else repairs, in the log's order: of one table, or of each in turn. */
    public Changes changes(@Nullable TableName name, ChangeQuestion question) {
        String place = name == null ? "every table" : archive.table(name).name().toString();
        List<ArchivedTable> tables = subjects.tables(name, question.narrowing().columns());
        Answer.Asked asked = new Answer.Asked(
                question.spoken(place),
                question.period().spoken(tables, zone)
                        + (question.repair() == null ? "" : " These are the rows of one repair."));
        List<Answer<ChangeRow>> parts = new ArrayList<>();
        List<TableChanges> counted = new ArrayList<>();
        for (Projection projection : subjects.projections(tables, question.narrowing(), name == null)) {
            TableChanges changes = new TableChanges(archive, projection, question, notices);
            counted.add(changes);
            parts.add(new Answer<>(
                    asked,
                    projection,
                    (slice, action) -> changes.read(slice, change -> {
                        noteIfRepeated(change.stamp());
                        action.accept(change);
                    }),
                    format -> layouts.changes(format, projection, question.mode())));
        }
        return new Changes(name == null ? new Answer<>(asked, parts, layouts::none) : parts.get(0), () -> {
            Totals totals = new Totals();
            counted.forEach(changes -> changes.countInto(totals));
            return totals;
        });
    }

    /** The totals of one table's changes, as rows. */
    public Answer<Totals.Total> totals(Changes changes) {
        Totals totals = changes.totals().get();
        List<Totals.Total> rows = Stream.of(Totals.By.values())
                .flatMap(by -> totals.by(by).stream())
                .toList();
        Answer.Asked asked = changes.rows().asked();
        return new Answer<>(
                new Answer.Asked(asked.question() + " As totals.", asked.range()),
                null,
                Items.streamed(rows::forEach),
                layouts::totals);
    }

    /** The records of one table, or of each that has a key, whose values ever held a text. With no text, all of them. */
    public Answer<Found> find(@Nullable TableName name, String typed, List<String> columns) {
        SearchText text = SearchText.of(typed);
        List<ArchivedTable> tables = subjects.tables(name, columns);
        Answer.Asked asked = asked(
                "The records of "
                        + (name == null ? "every table" : tables.get(0).name())
                        + (text.text().isEmpty() ? "" : " that ever held " + Text.quoted(text.text()))
                        + Narrowing.to(columns).spoken() + ".",
                Period.ALL,
                tables);
        List<Answer<Found>> parts = new ArrayList<>();
        for (ArchivedTable table : tables) {
            List<String> own = name == null ? Subjects.own(table, columns) : columns;
            if (name == null && table.registration().key().isEmpty()) {
                notices.give(Notice.Kind.NOT_SEARCHED, table, "it has no key, so it was not searched.");
            } else if (own.isEmpty() == columns.isEmpty()) {
                Projection projection = new Projection(table, own, null, notices);
                parts.add(new Answer<>(
                        asked,
                        projection,
                        new RecordSearch(archive, projection, text, notices),
                        format -> layouts.found(format, projection)));
            }
        }
        return name == null ? new Answer<>(asked, parts, layouts::none) : parts.get(0);
    }

    private Answer.Asked asked(String question, Period period, List<ArchivedTable> tables) {
        return new Answer.Asked(question, period.spoken(tables, zone));
    }

    /** The DDL of one table or of all, oldest first. A statement whose time is unknown is in any period of times. */
    public Answer<Statement> ddl(@Nullable TableName name, Period period) {
        List<ArchivedTable> tables = name == null ? archive.tables() : List.of(archive.table(name));
        tables.forEach(table -> new Timeline(archive, table, notices).of(period));
        List<Statement> statements = tables.stream()
                .flatMap(table -> table.ddl().stream().map(ddl -> new Statement(table, ddl)))
                .filter(statement ->
                        period.includes(statement.ddl().lsn(), statement.ddl().commitTime()))
                .sorted(Comparator.comparing(Statement::ddl, oldestFirst(tables, Ddl::lsn, Ddl::commitTime)))
                .toList();
        String question =
                "The DDL of " + (name == null ? "every table" : tables.get(0).name()) + ".";
        return new Answer<>(asked(question, period, tables), null, Items.streamed(statements::forEach), layouts::ddl);
    }
}
