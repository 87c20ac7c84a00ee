package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The keys whose values ever held a text, by key: first those in the archive, then those that held it only in adopted versions. */
final class RecordSearch implements Items<Found> {
    private static final String HIT = "hit_row";
    private static final String LAST = "last_row";
    private static final String LIVE = "live_row";
    private static final List<String> NUMBERS = List.of(HIT, LAST, LIVE);

    private final Archive archive;
    private final Dialect dialect;
    private final ArchivedTable table;
    private final Projection projection;
    private final SearchText text;
    private final Notices notices;
    private final Key key;
    private final List<String> keyNames;

    RecordSearch(Archive archive, Projection projection, SearchText text, Notices notices) {
        this.archive = archive;
        this.projection = projection;
        this.text = text;
        this.notices = notices;
        dialect = archive.warehouse().dialect();
        table = projection.table();
        key = RecordKey.keyOf(table);
        keyNames = key.names(dialect);
        new Timeline(archive, table, notices).of(Period.ALL);
        notices.ifNoSnapshot(table, table.position().lastRow());
        List<String> whole = IntStream.range(0, projection.columns().size())
                .filter(i -> text.isSoughtOnlyWhole(projection.types().get(i)))
                .mapToObj(projection.columns()::get)
                .filter(projection.chosen()::contains)
                .toList();
        if (!whole.isEmpty()) {
            notices.give(
                    Notice.Kind.NOT_SEARCHED,
                    table,
                    "only a whole value is found in " + String.join(", ", whole) + ".");
        }
        if (!text.text().isEmpty() && !table.erasures().isEmpty()) {
            notices.give(Notice.Kind.ERASURE, table, "some values were erased, and no search finds those.");
        }
    }

    @Override
    public long read(Slice slice, Consumer<Found> action) {
        try (Stages stages = new Stages(archive.warehouse())) {
            List<HistoryColumn> searched = projection.chosen().stream()
                    .map(name -> table.column(name).orElseThrow())
                    .toList();
            List<Stage> found = new ArrayList<>(List.of(hits(stages, table, key, searched, List.of())));
            long total = found.get(0).size();
            if (slice.touches(total)) {
                read(stages, taken(stages, slice, found.get(0)), null, action);
            }
            for (AdoptedTable adopted : AdoptedHistory.tablesOf(archive, table)) {
                Key theirs = adopted.inAdopted(key.sourceNames()).orElse(null);
                if (theirs == null) {
                    notices.give(
                            Notice.Kind.NOT_SEARCHED,
                            table,
                            "the versions that " + adopted.adoption().dimension()
                                    + " adopted lack the table's key, so they are left out.");
                    continue;
                }
                List<HistoryColumn> shown = projection.chosen().stream()
                        .flatMap(name -> adopted.showing(name).stream())
                        .map(column -> adopted.table().column(column.name()).orElseThrow())
                        .toList();
                Stage hits = hits(stages, adopted.table(), new Key(theirs.columns()), shown, found);
                if (slice.after(total).touches(hits.size())) {
                    read(stages, taken(stages, slice.after(total), hits), adopted, action);
                }
                found.add(hits);
                total += hits.size();
            }
            return total;
        }
    }

    /** Each key that has held the text and is not found yet, with the last row that did. */
    private Stage hits(Stages stages, ArchivedTable in, Key its, List<HistoryColumn> columns, List<Stage> found) {
        Alias a = Alias.of(dialect.table(in.registration().archiveTable()), "a");
        Map<String, Field<?>> rows = its.fields(dialect, a);
        rows.put(HIT, a.get(ArchiveLayout.ROW));
        Alias h = Alias.of(
                Sql.select(rows)
                        .from(a.table())
                        .where(text.isIn(dialect, columns, a))
                        .and(DSL.and(found.stream()
                                .map(keys -> ImageReader.isAmong(dialect, its, a, keys)
                                        .not())
                                .toList())),
                "h");
        Map<String, Field<?>> fields = Sql.fields(h, keyNames);
        fields.put(HIT, DSL.max(h.number(HIT)));
        return stages.of(Sql.select(fields).from(h.table()).groupBy(h.all(keyNames)));
    }

    private Stage taken(Stages stages, Slice slice, Stage hits) {
        if (slice.includes(0) && slice.includes(hits.size() - 1)) {
            return hits;
        }
        List<String> names = Stream.concat(keyNames.stream(), Stream.of(HIT)).toList();
        Alias h = Alias.of(hits.table(), "h");
        Alias some = slice.of(stages, DSL.select(h.all(names)).from(h.table()), keyNames)
                .rows();
        return stages.of(DSL.select(some.all(names)).from(some.table()));
    }

    /** @param adopted where the hits are, if not in the archive */
    private void read(Stages stages, Stage hits, @Nullable AdoptedTable adopted, Consumer<Found> action) {
        Function<Alias, Condition> wanted = row -> ImageReader.isAmong(dialect, key, row, hits);
        KeyObstacle.find(stages, table, key, wanted)
                .ifPresent(obstacle -> notices.give(
                        Notice.Kind.AMBIGUOUS_KEY,
                        table,
                        "one row here may stand for several records. "
                                + obstacle.refusal().getMessage()));
        Alias h = Alias.of(hits.table(), "h");
        Alias all = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        // A join, for which PostgreSQL uses the key's index, as it does not for EXISTS.
        Stage rows = stages.of(DSL.select(table.layout().fields(all))
                .from(all.table())
                .join(h.table())
                .on(key.isOf(dialect, all, h)));
        Alias a = Alias.of(rows.table(), "a");
        Alias s = Alias.of(
                TableStates.states(stages, table, rows.table(), key, notices)
                        .asOf(table.position().lastRow()),
                "s");
        Alias u = Alias.of(
                NumbersByKey.one(keyNames, h.all(keyNames), NUMBERS, HIT, h.get(HIT))
                        .from(h.table())
                        .unionAll(
                                NumbersByKey.one(keyNames, key.of(dialect, a), NUMBERS, LAST, a.get(ArchiveLayout.ROW))
                                        .from(a.table())
                                        .where(ArchiveLayout.adds(a).not()))
                        .unionAll(NumbersByKey.one(keyNames, s.all(keyNames), NUMBERS, LIVE, s.get(States.ROW))
                                .from(s.table())),
                "u");
        Field<Long> live = DSL.max(u.number(LIVE));
        Map<String, Field<?>> fields = Sql.fields(u, keyNames);
        fields.put(HIT, DSL.max(u.number(HIT)));
        fields.put(LIVE, live);
        fields.put(LAST, DSL.when(live.gt(Sql.ZERO), live).otherwise(DSL.max(u.number(LAST))));
        Stage picks = stages.of(Sql.select(fields).from(u.table()).groupBy(u.all(keyNames)));
        ImageReader reader = ImageReader.prepare(stages, table, wanted);
        ImageReader.Pick hit = adopted == null
                ? new ImageReader.Pick(HIT, reader, rows.table())
                : ImageReader.prepare(stages, adopted.table(), row -> Sql.ONE.eq(Sql.ZERO))
                        .pick(HIT);
        Function<ArchiveRow, Row> asHeld = adopted == null ? projection::row : versionsOf(adopted);
        reader.forEachPick(
                Alias.of(picks.table(), "p"),
                List.of(LIVE),
                List.of(hit, new ImageReader.Pick(LAST, reader, rows.table())),
                keyNames,
                (numbers, read) ->
                        action.accept(found(asHeld.apply(requireNonNull(read[0])), read[1], numbers[0] > 0)));
    }

    private Function<ArchiveRow, Row> versionsOf(AdoptedTable adopted) {
        ErasedKeys erased = new ErasedKeys(adopted.table());
        return version -> AdoptedHistory.event(adopted, version, erased.columnsOf(version), projection, notices)
                .row();
    }

    /** @param last the key's present or last image; null if the archive has none */
    private Found found(Row held, @Nullable ArchiveRow last, boolean live) {
        Map<String, Object> matches = text.matches(held, projection);
        if (last == null) {
            return new Found(table, Found.State.ADOPTED, held, matches);
        }
        return live
                ? new Found(table, Found.State.CURRENT, projection.row(last, table.shape()), matches)
                : new Found(table, Found.State.DELETED, projection.row(last), matches);
    }
}
