package dev.hindsight.dimension;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.RowScreen;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.states.KeyGuard;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * Applies the rules to one table's archive rows. Each query fails, before anything is written, if a business key does not tell
 * records apart.
 */
record TableDerivation(Stages stages, DimensionLayout layout, Archive archive) {
    /** All of the dimension's versions, as the archive gives them up to a row. */
    Select<org.jooq.Record> versions(long upToRow) {
        // A change of the key's type always leads here, so a batch need not look again.
        guard().refuseObstacle();
        return layout.table().rangedSnapshot() == null
                ? versionsOf(events(0, upToRow))
                : versionsOfLargeSnapshot(upToRow);
    }

    /** Keys that have nothing but their initial row are spared the sorts that the others need, if they make up most of the archive. */
    private Select<org.jooq.Record> versionsOfLargeSnapshot(long upToRow) {
        Dialect dialect = stages.dialect();
        Key key = layout.key();
        Alias a = Alias.of(layout.table().rows(dialect, 0, upToRow), "a");
        Map<String, Field<?>> fields = key.fields(dialect, a);
        Condition changed = ArchiveLayout.isOf(a, Origin.INITIAL).not();
        fields.put("changed", Sql.flag(changed));
        // A scan has made sure that no two initial rows share the key that it went by.
        boolean scannedByThisKey = hasTheTablesKey()
                && guard().isEnforced()
                && layout.table().shapes().size() == 1;
        Alias k =
                Alias.of(Sql.select(fields).from(a.table()).where(scannedByThisKey ? changed : DSL.noCondition()), "k");
        Map<String, Field<?>> counted = Sql.fields(k, key.names(dialect));
        counted.put("row_count", DSL.count());
        Stage others = stages.of(Sql.select(counted)
                .from(k.table())
                .groupBy(k.all(key.names(dialect)))
                .having(DSL.count().plus(DSL.max(k.number("changed"))).gt(DSL.inline(1))));
        Alias o = Alias.of(others.table(), "o");
        if (Sql.numbers(
                        stages.warehouse(),
                        DSL.select(DSL.sum(o.number("row_count")).as("total")).from(o.table()))[0]
                > upToRow / 2) {
            return versionsOf(events(0, upToRow));
        }
        Function<Condition, Select<?>> rowsWhere = condition ->
                DSL.select(layout.table().layout().fields(a)).from(a.table()).where(condition);
        Condition hasOthers = key.among(dialect, others).apply(a);
        TableEvents lone = new TableEvents(
                layout,
                Transitions.simple(
                        stages, rowsWhere.apply(others.size() == 0 ? DSL.noCondition() : hasOthers.not()), key, false),
                dialect);
        Select<org.jooq.Record> versions =
                opened(new Versions(layout, lone, lone.withoutSeeds(), dialect, Neighbours.NONE).edges());
        if (others.size() == 0) {
            return versions;
        }
        Stage rest = stages.of(rowsWhere.apply(hasOthers));
        return versions.unionAll(
                versionsOf(new TableEvents(layout, guard().transitions(rest.table(), upToRow), dialect)));
    }

    private Select<org.jooq.Record> versionsOf(TableEvents events) {
        Select<?> all = events.withoutSeeds();
        // The rules read the events more than once. That is cheaper than storing them, unless they need joins and
        // windows.
        boolean costly = layout.attributes().stream()
                .map(Attribute::column)
                .anyMatch(column -> column.isLargeObject() || column.wasRetyped());
        return opened(versions(events, costly ? stages.of(all).table() : all).edges());
    }

    /** The rows that a batch adds to the stored dimension or changes in it. */
    Select<?> changedRows(long afterRow, long upToRow) {
        TableEvents events = events(afterRow, upToRow);
        Table<?> touched = stages.of(events.versionsTouched()).table();
        Versions versions =
                versions(events, stages.of(events.withSeedsFrom(touched)).table());
        if (layout.attributes().stream().noneMatch(Attribute::isKeyWide)) {
            return opened(versions.edges());
        }
        Table<?> edges = stages.of(versions.edges()).table();
        return opened(edges).unionAll(closedAndOutdated(Alias.of(touched, "old"), Alias.of(edges, "seed")));
    }

    private boolean hasTheTablesKey() {
        return !layout.key().foldsAny()
                && layout.key().sourceNames().equals(layout.table().key().sourceNames());
    }

    private KeyGuard guard() {
        return new KeyGuard(stages, layout.table(), layout.key(), layout.name(), false);
    }

    private TableEvents events(long afterRow, long upToRow) {
        Select<?> rows = layout.table().rows(stages.dialect(), afterRow, upToRow);
        Transitions transitions =
                archive.screened(layout.table(), afterRow) == RowScreen.Verdict.SIMPLE && hasTheTablesKey()
                        ? Transitions.simple(stages, rows, layout.key(), afterRow > 0)
                        : guard().transitions(rows, upToRow);
        return new TableEvents(layout, transitions, stages.dialect());
    }

    /** Refuses a row that is inserted under a key which an earlier transaction left in use. */
    private Versions versions(Events events, TableLike<?> rows) {
        Versions versions = new Versions(layout, events, rows, stages.dialect());
        if (!guard().isEnforced()) {
            guard().refuseFirstOf(versions.firstRowWithDuplicateKey());
        }
        return versions;
    }

    private Select<org.jooq.Record> opened(TableLike<?> edges) {
        Alias e = Alias.of(edges, "edge");
        return Sql.select(Sql.fields(e, Sql.names(layout.columns())))
                .from(e.table())
                .where(stages.dialect().likely(e.has(Versions.OPENS)));
    }

    /** Types 0, 1 and 3 show one value in all of a key's versions. These are the closed ones that now show another. */
    private Select<org.jooq.Record> closedAndOutdated(Alias old, Alias seed) {
        Dialect dialect = stages.dialect();
        Map<String, Field<?>> fields = Sql.fields(old, Sql.names(layout.columns()));
        List<Condition> same = new ArrayList<>();
        layout.attributes().stream()
                .filter(Attribute::isKeyWide)
                .flatMap(attribute -> Stream.concat(
                        Stream.of(new Column(attribute.name(), attribute.type())), attribute.hidden().stream()))
                .forEach(column -> {
                    fields.put(column.name(), seed.get(column.name()));
                    same.add(Sql.pairwise(
                            dialect.exact(old.get(column.name()), column.type()),
                            dialect.exact(seed.get(column.name()), column.type()),
                            dialect::same));
                });
        return Sql.select(fields)
                .from(old.table())
                .join(seed.table())
                .on(seed.number(Versions.STEP).eq(old.number(TableEvents.LATEST).neg()))
                .where(
                        old.get(layout.housekeeping("closed_by")).isNotNull(),
                        DSL.and(same).not());
    }
}
