package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.query.LogOrder;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Every surrogate key that a dimension with a key map may ever have had, each at the point where it opened.
 *
 * @param inherited the archive rows up to this one may each have been a key
 * @param map null if it has no entries yet
 * @param unstored entries that it does not have yet
 */
record Openings(
        Dialect dialect,
        DimensionLayout layout,
        long inherited,
        @Nullable KeyMap map,
        @Nullable TableLike<?> unstored) {
    static final String OLD_KEY = Rebuild.OLD_KEY;
    static final String NEW_KEY = Rebuild.NEW_KEY;

    private static final String REMOVES = "removes";
    private static final String RUN = "run";

    /** Without a key map, every archive row's number may have been a key. */
    static Openings of(DimensionLayout layout, @Nullable Numbering numbering, KeyMap map) {
        return numbering == null
                ? new Openings(layout.dialect(), layout, Long.MAX_VALUE, null, null)
                : new Openings(layout.dialect(), layout, numbering.inherited(), map, null);
    }

    /**
     * Each of them as {@link #OLD_KEY}, with its {@link KeyMap#SOURCE_ROW}, and as {@link #NEW_KEY} the last of some versions
     * to have opened at or before it. That is NULL if its business key had none by then.
     */
    Select<?> coveredBy(Alias versions, String surrogateKey) {
        List<String> keyNames = layout.key().names(dialect);
        Alias o = Alias.of(all(), "opening");
        Field<Long> version = versions.number(surrogateKey);
        // The only version that a before image opens is an initial one, which comes first whatever its LSN.
        List<Field<?>> order = new ArrayList<>(
                List.of(Sql.flag(version.isNull().or(o.has(REMOVES).not()))));
        order.addAll(o.all(LogOrder.POINT));
        order.addAll(List.of(o.number(REMOVES).neg(), Sql.flag(version.isNull()), o.get(OLD_KEY)));
        Map<String, Field<?>> fields = Sql.fields(o, keyNames);
        fields.putAll(Sql.fields(o, List.of(OLD_KEY, KeyMap.SOURCE_ROW)));
        fields.put(NEW_KEY, version);
        // Keys need not rise with time, so a running count of versions numbers the runs that share one.
        fields.put(
                RUN,
                DSL.count(version)
                        .over(DSL.partitionBy(o.all(keyNames)).orderBy(order).rowsUnboundedPreceding()));
        Alias r = Alias.of(
                Sql.select(fields).from(o.table()).leftJoin(versions.table()).on(version.eq(o.number(OLD_KEY))), "r");
        List<Field<?>> run = new ArrayList<>(r.all(keyNames));
        run.add(r.get(RUN));
        return DSL.select(
                        r.get(OLD_KEY),
                        r.get(KeyMap.SOURCE_ROW),
                        DSL.max(r.number(NEW_KEY)).over(DSL.partitionBy(run)).as(NEW_KEY))
                .from(r.table());
    }

    Select<?> all() {
        ArchivedTable table = layout.table();
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Map<String, Field<?>> point =
                new LogOrder(List.of(table)).pointOf(dialect, table, a, ArchiveLayout.isOf(a, Origin.INITIAL));
        Select<org.jooq.Record> all = Sql.select(opening(
                        a,
                        row,
                        List.copyOf(point.values()),
                        Sql.flag(ArchiveLayout.adds(a).not())))
                .from(a.table())
                .where(row.le(DSL.inline(inherited)));
        if (map != null) {
            Alias m = Alias.of(layout.entriesIn(map), "m");
            all = all.unionAll(given(m, a, KeyMap.Kind.KEY.isOf(m)));
        }
        if (layout.adopted() != null) {
            all = all.unionAll(adopted(layout.adopted()));
        }
        return unstored == null ? all : all.unionAll(given(Alias.of(unstored, "m"), a, DSL.noCondition()));
    }

    /** They come before every point of the log, in their own order. */
    private Select<org.jooq.Record> adopted(AdoptedRows adopted) {
        Alias old = Alias.of(adopted.rows(), "old");
        List<Field<?>> point = List.of(Sql.ZERO, dialect.literal(Lsn.ZERO.bytes(), SqlType.LSN), adopted.place(old));
        return Sql.select(opening(adopted.key(old, layout), Sql.ZERO, adopted.surrogateKey(old), point, Sql.ZERO))
                .from(old.table())
                .where(adopted.surrogateKey(old).gt(Sql.ZERO));
    }

    private Select<org.jooq.Record> given(Alias entry, Alias row, Condition isAKey) {
        Field<Long> key = entry.number(KeyMap.SURROGATE_KEY);
        return Sql.select(opening(row, key, entry.all(MapEntries.POINT), Sql.ZERO))
                .from(entry.table())
                .join(row.table())
                .on(row.get(ArchiveLayout.ROW).eq(entry.get(KeyMap.SOURCE_ROW)))
                .where(isAKey, key.gt(DSL.inline(inherited)));
    }

    private Map<String, Field<?>> opening(Alias row, Field<?> key, List<Field<?>> point, Field<?> removes) {
        return opening(layout.key().fields(dialect, row), row.get(ArchiveLayout.ROW), key, point, removes);
    }

    private static Map<String, Field<?>> opening(
            Map<String, Field<?>> fields, Field<?> sourceRow, Field<?> key, List<Field<?>> point, Field<?> removes) {
        fields.put(OLD_KEY, key);
        fields.put(KeyMap.SOURCE_ROW, sourceRow);
        Sql.putAll(fields, LogOrder.POINT, point);
        fields.put(REMOVES, removes);
        return fields;
    }
}
