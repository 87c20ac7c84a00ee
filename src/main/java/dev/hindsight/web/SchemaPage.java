package dev.hindsight.web;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Period;
import dev.hindsight.cdc.Lsn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The DDL, shapes, hand-overs and gaps of one table or of all, oldest first. Open gaps last to the present, so they come last. */
final class SchemaPage implements Page.Question {
    record Model(List<Entry> entries, List<Link> downloads) {}

    /**
     * What happened is one of a statement, a shape and a gap.
     *
     * @param sides lead to the table's rows before and after it
     */
    record Entry(
            ArchivedTable of,
            Lsn lsn,
            @Nullable Instant at,
            String time,
            @Nullable String command,
            @Nullable ShapeView shape,
            @Nullable GapView gap,
            List<Link> sides) {
        String name() {
            return Words.name(of);
        }

        Address href() {
            return Address.of(Address.SCHEMA, of.name());
        }
    }

    @Override
    public Frame frame(Visit visit) {
        return visit.asks("table") ? Frame.of(visit, Address.SCHEMA, "Schema history") : Frame.titled("Schema history");
    }

    @Override
    public Body body(Visit visit) {
        List<ArchivedTable> tables = visit.tables();
        // Added in the order that they keep at one LSN.
        List<Entry> entries = new ArrayList<>();
        tables.forEach(table -> table.gaps()
                .forEach(gap -> entries.add(
                        gap(table, gap.beforeLsn(), gap.beforeTime(), GapView.of(table, gap, visit.zone()), visit))));
        Answer<Audit.Statement> statements = answer(visit);
        statements.forEach(statement -> {
            Ddl ddl = statement.ddl();
            entries.add(new Entry(
                    statement.table(),
                    ddl.lsn(),
                    ddl.commitTime(),
                    visit.time(ddl.commitTime()),
                    Words.lines(ddl.command()),
                    null,
                    null,
                    sides(statement.table(), ddl.lsn(), ddl.commitTime(), visit)));
        });
        tables.forEach(table -> addShapes(table, visit, entries));
        entries.sort(Audit.oldestFirst(tables, Entry::lsn, Entry::at));
        for (ArchivedTable table : tables) {
            OpenGap open = table.openGap();
            if (open != null) {
                entries.add(gap(
                        table,
                        open.afterLsn(),
                        open.afterTime(),
                        GapView.openIn(table, visit.zone()).orElseThrow(),
                        visit));
            }
        }
        return new Body("schema", new Model(entries, Download.links(statements, visit.address())));
    }

    @Override
    public Answer<Audit.Statement> answer(Visit visit) {
        return visit.audit().ddl(visit.tableIfAny(), Period.ALL);
    }

    private static Entry gap(ArchivedTable table, Lsn lsn, @Nullable Instant at, GapView gap, Visit visit) {
        return new Entry(table, lsn, at, visit.time(at), null, null, gap, List.of());
    }

    private static void addShapes(ArchivedTable table, Visit visit, List<Entry> entries) {
        Shape previous = null;
        for (Shape shape : table.shapes()) {
            if (shape.fromLsn() != null) {
                entries.add(new Entry(
                        table,
                        shape.fromLsn(),
                        shape.fromTime(),
                        visit.time(shape.fromTime()),
                        null,
                        ShapeView.of(table, previous, shape, visit),
                        null,
                        previous == null ? List.of() : sides(table, shape.fromLsn(), shape.fromTime(), visit)));
                previous = shape;
            }
        }
    }

    /** By time where an LSN might name a later commit. */
    private static List<Link> sides(ArchivedTable table, Lsn lsn, @Nullable Instant time, Visit visit) {
        if (table.registration().key().isEmpty()) {
            return List.of();
        }
        boolean byTime = time != null && visit.repeated().arePossible();
        Moment after = byTime ? new Moment.AtTime(requireNonNull(time)) : new Moment.AtLsn(lsn);
        Moment before = byTime ? new Moment.AtTime(requireNonNull(time).minusMillis(1)) : after.previous();
        Address rows = Address.of(Address.AS_OF, table.name());
        return List.of(
                new Link("The table before", rows.with("at", before, visit.zone())),
                new Link("The table after", rows.with("at", after, visit.zone())));
    }
}
