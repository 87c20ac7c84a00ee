package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.audit.Activity;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Narrowing;
import dev.hindsight.audit.Notice;
import dev.hindsight.audit.Period;
import dev.hindsight.audit.RecordKey;
import dev.hindsight.audit.Row;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One record's life, with the gaps in it, what was erased of it, and its dimension versions. */
final class RecordPage implements Page.Question {
    record Model(
            String key,
            List<Step> steps,
            List<ErasureView> erasures,
            List<VersionsView> dimensions,
            Paged<Event> paged) {}

    /** A change or a gap. */
    record Step(@Nullable EventView event, @Nullable GapView gap) {}

    /** The address of some record, if the archive has one. */
    static Optional<Address> any(Archive archive) {
        List<Address> found = new ArrayList<>();
        archive.tables().stream()
                .filter(table -> !table.registration().key().isEmpty()
                        && table.position().lastRow() > 0)
                .limit(1)
                .forEach(table -> table.layout()
                        .forEach(
                                archive.warehouse(),
                                row -> row.number(ArchiveLayout.ROW).eq(Sql.ONE),
                                row -> found.add(Address.record(
                                        table.name(),
                                        new ArrayList<@Nullable Object>(KeyText.of(
                                                        row.image(),
                                                        table.registration().key())
                                                .values())))));
        return found.stream().findFirst();
    }

    @Override
    public Frame frame(Visit visit) {
        return Frame.of(
                        visit,
                        Address.TABLE,
                        "Record " + Text.readable(visit.address().all("key")))
                .with(Form.record(visit));
    }

    @Override
    public Body body(Visit visit) {
        ArchivedTable table = visit.table();
        List<String> typed = visit.address().all("key");
        if (typed.isEmpty()) {
            return Body.EMPTY;
        }
        RecordKey key = RecordKey.whole(table, typed);
        Paged<Event> paged = Paged.of(answer(visit), visit, "event");
        if (visit.noticed(Notice.Kind.NOT_FOUND)) {
            return Body.EMPTY;
        }
        Warehouse warehouse = visit.archive().warehouse();
        List<Row> rows = paged.items().stream()
                .flatMap(event -> Stream.of(event.before(), event.after()))
                .filter(Objects::nonNull)
                .toList();
        List<ErasureView> erasures = ErasureView.allOf(erasuresOf(table, rows), visit);
        if (!erasures.isEmpty()) {
            // Their own banners say the same, with the time and the reason.
            visit.notices().removeIf(notice -> notice.kind() == Notice.Kind.ERASURE);
        }
        List<VersionsView> dimensions = Dimensions.open(visit.archive()).all().stream()
                .filter(dimension -> dimension.tableId() == table.id())
                .map(dimension -> VersionsView.of(
                        visit,
                        dimension,
                        rows.stream()
                                .map(row -> keyText(row, dimension.definition().key()))
                                .distinct()
                                .toList(),
                        !erasures.isEmpty()))
                .toList();
        List<Step> steps = steps(paged, visit, new Activity(warehouse, table).firstChangesAfterGaps(key));
        return new Body("record", new Model(key.toString(), steps, erasures, dimensions, paged));
    }

    @Override
    public Answer<Event> answer(Visit visit) {
        return visit.audit().history(visit.table().name(), visit.address().all("key"), Period.ALL, Narrowing.NONE);
    }

    private static List<Erasure> erasuresOf(ArchivedTable table, List<Row> rows) {
        Set<KeyText> keys = table.erasures().stream()
                .map(Erasure::keyColumns)
                .distinct()
                .flatMap(columns -> rows.stream().map(row -> new KeyText(columns, keyText(row, columns))))
                .collect(Collectors.toSet());
        return table.erasures().stream()
                .filter(erasure -> KeyText.allOf(erasure).stream().anyMatch(keys::contains))
                .toList();
    }

    /** Each gap stands before the first change on its far side, or at the end if there is none, as for an open gap. */
    private static List<Step> steps(Paged<Event> paged, Visit visit, Map<Gap, Stamp> farSides) {
        ArchivedTable table = visit.table();
        List<Gap> waiting = new ArrayList<>(table.gaps());
        List<Step> steps = new ArrayList<>();
        for (Event event : paged.items()) {
            List<Gap> passed = waiting.stream()
                    .filter(gap -> isSameCommit(farSides.get(gap), event.stamp()))
                    .toList();
            passed.forEach(gap -> steps.add(new Step(null, GapView.of(table, gap, visit.zone()))));
            waiting.removeAll(passed);
            steps.add(new Step(EventView.of(event, visit), null));
        }
        if (paged.last()) {
            waiting.stream()
                    .filter(gap -> !farSides.containsKey(gap))
                    .forEach(gap -> steps.add(new Step(null, GapView.of(table, gap, visit.zone()))));
            GapView.openIn(table, visit.zone()).ifPresent(gap -> steps.add(new Step(null, gap)));
        }
        return steps;
    }

    private static boolean isSameCommit(@Nullable Stamp one, @Nullable Stamp other) {
        return one != null
                && other != null
                && one.origin() == other.origin()
                && Objects.equals(one.lsn(), other.lsn())
                && Objects.equals(one.commitTime(), other.commitTime());
    }

    private static List<@Nullable String> keyText(Row row, List<String> columns) {
        List<@Nullable String> values = new ArrayList<>();
        for (String column : columns) {
            IntStream.range(0, row.columns().size())
                    .filter(i -> row.columns().get(i).equalsIgnoreCase(column))
                    .forEach(i -> values.add(KeyText.ofValue(row.values()[i])));
        }
        return values;
    }
}
