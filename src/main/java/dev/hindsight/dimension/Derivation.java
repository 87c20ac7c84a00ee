package dev.hindsight.dimension;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Applies the rules to a range of archive rows: the whole history, or what follows a dimension's mark. */
final class Derivation {
    private final Stages stages;
    private final Dialect dialect;
    private final DimensionLayout layout;
    private final List<String> columns;
    private final Versions versions;
    private final @Nullable Stage touched;

    /** Fails, before anything is written, if the business key is not unique after some commit. */
    Derivation(Stages stages, DimensionLayout layout, long afterRow, long upToRow) {
        this.stages = stages;
        this.layout = layout;
        dialect = stages.dialect();
        columns = Sql.names(layout.columns());
        Transitions transitions =
                new Transitions(stages, layout.table(), layout.table().rows(dialect, afterRow, upToRow), layout.key());
        transitions.firstRowWithDuplicateKey(layout.hasEnforcedKey()).ifPresent(this::refuse);
        Events events = new Events(layout, transitions);
        touched = afterRow == 0 ? null : stages.of(events.versionsTouched());
        Select<?> all = events.select(touched == null ? null : touched.table());
        // The rules read the events more than once. Straight from the archive, that is cheaper than storing them.
        boolean straight = touched == null
                && layout.attributes().stream()
                        .noneMatch(attribute -> attribute.source().isLargeObject()
                                || attribute.source().wasRetyped());
        versions = new Versions(layout, events, straight ? all : stages.of(all).table(), dialect);
        if (!layout.hasEnforcedKey()) {
            long doubled = Sql.numbers(stages.warehouse(), versions.firstDoubledRow())[0];
            if (doubled > 0) {
                refuse(doubled);
            }
        }
    }

    private void refuse(long archiveRow) {
        layout.table()
                .layout()
                .forEach(
                        stages.warehouse(), row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(archiveRow)), row -> {
                            Lsn lsn = row.stamp().lsn();
                            throw Failure.badInput(
                                    layout.definition().name() + ": "
                                            + layout.table().name() + " has more than one row with "
                                            + KeyText.describe(
                                                    row.image(), layout.key().sourceNames())
                                            + (lsn == null ? " in its snapshot" : " after the transaction at " + lsn)
                                            + ". A business key must be unique after each commit. The changes are archived: give a dimension of another name a key that is unique.");
                        });
    }

    /** The dimension's rows that are new or have changed; from the whole history, all of them. */
    Select<?> rows() {
        if (touched == null) {
            Select<org.jooq.Record> all = opened(versions.edges());
            return layout.definition().unknownMember() ? all.unionAll(unknownMember()) : all;
        }
        if (layout.attributes().stream().noneMatch(Attribute::isKeyWide)) {
            return opened(versions.edges());
        }
        Table<?> edges = stages.of(versions.edges()).table();
        return opened(edges).unionAll(closedAndOutdated(Alias.of(touched.table(), "old"), Alias.of(edges, "seed")));
    }

    private Select<org.jooq.Record> opened(TableLike<?> edges) {
        Alias e = Alias.of(edges, "edge");
        // From an equality, PostgreSQL would expect one row in two hundred.
        return Sql.select(Sql.fields(e, columns))
                .from(e.table())
                .where(e.number(Versions.OPENS).gt(Sql.ZERO));
    }

    /** Closed versions, with the values that all of a key's versions share, where those have changed. */
    private Select<org.jooq.Record> closedAndOutdated(Alias old, Alias seed) {
        Map<String, Field<?>> fields = Sql.fields(old, columns);
        List<Condition> same = new ArrayList<>();
        layout.attributes().stream()
                .filter(Attribute::isKeyWide)
                .flatMap(attribute -> Stream.concat(
                        Stream.of(
                                new Column(attribute.name(), attribute.source().type())),
                        attribute.hidden().stream()))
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
                .on(seed.number(Versions.STEP).eq(old.number(Events.LATEST).neg()))
                .where(
                        old.get(layout.housekeeping("closed_by")).isNotNull(),
                        DSL.and(same).not());
    }

    /** Its values come from a stage, since not every engine selects from nothing alike. */
    private Select<org.jooq.Record> unknownMember() {
        Map<String, Object> values = new HashMap<>(Map.of(
                layout.surrogateKey(),
                -1L,
                layout.housekeeping("valid_from"),
                DimensionLayout.BEGINNING,
                layout.housekeeping("is_current"),
                true,
                layout.housekeeping("version_number"),
                1L,
                layout.housekeeping("opened_by"),
                "initial"));
        if (!layout.definition().nullOpenEnd()) {
            values.put(layout.housekeeping("valid_to"), DimensionLayout.OPEN_END);
        }
        Alias u = Alias.of(
                stages.of(
                                layout.columns(),
                                rows -> rows.accept(
                                        columns.stream().map(values::get).toArray()))
                        .table(),
                "u");
        return Sql.select(Sql.fields(u, columns)).from(u.table());
    }
}
