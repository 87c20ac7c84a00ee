package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.Failure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The questions that the archive answers. Each takes source column names to narrow its answer to, or none for all. A bad
 * argument is a {@link Failure} at once; the rows are read when the {@link Answer} is.
 */
public final class Audit {
    private final Archive archive;
    private final Consumer<Notice> reader;

    /** A DDL statement and its table. */
    public record Statement(ArchivedTable table, Ddl ddl) {}

    /** Notices about a question's moments come when it is asked, and those about its rows as they are read. */
    public Audit(Archive archive, Consumer<Notice> reader) {
        this.archive = archive;
        this.reader = reader;
    }

    /** A table that someone has taken rows or columns from would give wrong answers. */
    private ArchivedTable checked(TableName name) {
        ArchivedTable table = archive.table(name);
        new ArchiveDamage(archive.warehouse(), true)
                .check(table, loss -> reader.accept(new Notice(Notice.Kind.GAP, loss.getMessage())));
        return table;
    }

    /** What a reader must know of a table's state just after a moment. */
    public static List<Notice> noticesAt(Archive archive, ArchivedTable table, Moment moment) {
        List<Notice> given = new ArrayList<>();
        Notices notices = new Notices(given::add);
        notices.ifNoSnapshot(
                table, new Timeline(archive, table, notices).at(moment).row());
        return given;
    }

    /** Whether a table's histories may have adopted versions. */
    public boolean hasAdopted(TableName name) {
        return !archive.adoptedFor(archive.table(name)).isEmpty();
    }

    /** Every change of one key, oldest first, after its adopted versions. */
    public Answer<Event> history(TableName name, List<String> key, Period period, List<String> columns) {
        ArchivedTable table = checked(name);
        Notices notices = new Notices(reader);
        Projection projection = new Projection(table, columns, notices);
        RecordHistory history =
                new RecordHistory(archive, table, RecordKey.whole(table, key), period, projection, notices);
        return new Answer<>(projection, history::forEach);
    }

    /** Every change of the latest transaction that committed at an LSN or, if there is none, of the repairs there. */
    public Answer<Event> transaction(Lsn lsn, List<String> columns) {
        List<String> known = archive.tables().stream()
                .flatMap(table -> table.columnNames().stream())
                .toList();
        for (String name : columns) {
            if (Projection.find(known, name).isEmpty()) {
                throw Projection.unknown("The warehouse", name, known);
            }
        }
        TransactionEvents events = new TransactionEvents(archive, lsn, new Notices(reader));
        return new Answer<>(null, action -> events.forEach(columns, action));
    }

    /** The rows just after a moment, by key: all of them, or those whose keys start with some values. */
    public Answer<Row> asOf(TableName name, Moment moment, List<String> key, List<String> columns) {
        return states(name, key, columns).asOf(moment);
    }

    /** The keys whose rows differ between two moments, by key. */
    public Answer<Event> diff(TableName name, Moment from, Moment to, List<String> key, List<String> columns) {
        return states(name, key, columns).diff(from, to);
    }

    private TableStates states(TableName name, List<String> key, List<String> columns) {
        ArchivedTable table = checked(name);
        Notices notices = new Notices(reader);
        return new TableStates(
                archive, table, RecordKey.leading(table, key), new Projection(table, columns, notices), notices);
    }

    /** CDC's own rows, in the log's order. */
    public Answer<ChangeRow> changes(TableName name, ChangeMode mode, Period period, List<String> columns) {
        ArchivedTable table = checked(name);
        if (mode.isNet()) {
            RecordKey.keyOf(table);
        }
        Notices notices = new Notices(reader);
        Projection projection = new Projection(table, columns, notices);
        Timeline.Span span = new Timeline(archive, table, notices).of(period);
        return new Answer<>(projection, new TableChanges(archive.warehouse(), table, span, mode, projection)::forEach);
    }

    /** The DDL of one table or of all, oldest first. A statement whose time is unknown is in any period of times. */
    public List<Statement> ddl(@Nullable TableName name, Period period) {
        Notices notices = new Notices(reader);
        List<ArchivedTable> tables = name == null ? archive.tables() : List.of(archive.table(name));
        tables.forEach(table -> new Timeline(archive, table, notices).of(period));
        List<Statement> statements = tables.stream()
                .flatMap(table -> table.ddl().stream().map(ddl -> new Statement(table, ddl)))
                .filter(statement ->
                        period.includes(statement.ddl().lsn(), statement.ddl().commitTime()))
                .toList();
        // After a restore, LSNs no longer tell which came first.
        boolean restored = tables.stream()
                .flatMap(table -> table.gaps().stream())
                .anyMatch(gap -> gap.cause().restartsLog());
        Comparator<Ddl> byLsn = Comparator.comparing(Ddl::lsn);
        Comparator<Ddl> byTime = Comparator.comparing(ddl -> Objects.requireNonNullElse(ddl.commitTime(), Instant.MIN));
        return statements.stream()
                .sorted(Comparator.comparing(Statement::ddl, restored ? byTime.thenComparing(byLsn) : byLsn))
                .toList();
    }
}
