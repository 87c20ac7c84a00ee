package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What a rebuild does to a dimension's versions. Each old one stays, splits or merges.
 *
 * @param split old versions within which a new one opens
 * @param merged old versions that become part of the one before
 * @param versions in the rebuilt dimension, which also takes in rows archived since the last load of it
 */
public record RebuildCounts(long stayed, long split, long merged, long versions) {
    static final String KEY = "version_key";

    /**
     * Compares two sets of surrogate keys, each in a column {@link #KEY}.
     *
     * @param openings null if the dimension has no key map
     * @param mark the source's last archive row that the old versions show
     */
    static RebuildCounts of(
            Stages stages,
            DimensionLayout layout,
            @Nullable Openings openings,
            @Nullable TableLike<?> oldKeys,
            long mark,
            TableLike<?> newKeys) {
        Alias after = Alias.of(newKeys, "n");
        Field<Long> newKey = after.number(KEY);
        if (oldKeys == null) {
            return new RebuildCounts(0, 0, 0, Sql.count(stages.warehouse(), after));
        }
        Alias before = Alias.of(oldKeys, "o");
        Field<Long> oldKey = before.number(KEY);
        long[] counts = Sql.numbers(
                stages.warehouse(),
                DSL.select(
                                DSL.count(oldKey).as("olds"),
                                DSL.count(newKey).as("news"),
                                DSL.sum(Sql.flag(newKey.isNull())).as("merged"),
                                DSL.sum(Sql.flag(oldKey.isNull().and(newKey.le(DSL.inline(mark)))))
                                        .as("opened"))
                        .from(before.table())
                        .fullJoin(after.table())
                        .on(oldKey.eq(newKey)));
        long split = 0;
        if (openings != null && counts[1] > counts[0] - counts[2]) {
            split = Sql.numbers(stages.warehouse(), splitVersions(openings, before, mark, after))[0];
        } else if (counts[3] > 0) {
            split = Sql.numbers(stages.warehouse(), splitVersions(stages.dialect(), layout, before, mark, after))[0];
        }
        return new RebuildCounts(counts[0] - split - counts[2], split, counts[2], counts[1]);
    }

    /** The same as for archive rows' numbers, by the points that the key map has. */
    private static Select<?> splitVersions(Openings openings, Alias before, long mark, Alias after) {
        Alias c = Alias.of(openings.coveredBy(before, KEY), "c");
        Alias kept = Alias.of(after.table(), "kept");
        Field<Long> host = c.number(Openings.NEW_KEY);
        return DSL.select(DSL.countDistinct(host).as("split"))
                .from(c.table())
                .join(after.table())
                .on(after.get(KEY).eq(c.get(Openings.OLD_KEY)))
                .join(kept.table())
                .on(kept.number(KEY).eq(host))
                .where(
                        host.ne(c.number(Openings.OLD_KEY)),
                        c.number(KeyMap.SOURCE_ROW).le(DSL.inline(mark)));
    }

    /** A new version opens within the old one of its business key that last opened. One that also merges counts as merged. */
    private static Select<?> splitVersions(
            Dialect dialect, DimensionLayout layout, Alias before, long mark, Alias after) {
        Alias a = Alias.of(layout.table().rows(dialect, 0, mark), "a");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Field<Long> oldKey = before.number(KEY);
        Field<Long> newKey = after.number(KEY);
        var history = DSL.partitionBy(layout.key().of(dialect, a)).orderBy(row).rowsUnboundedPreceding();
        Alias v = Alias.of(
                DSL.select(
                                oldKey.as("old_key"),
                                newKey.as("new_key"),
                                DSL.max(oldKey).over(history).as("host"))
                        .from(a.table())
                        .leftJoin(before.table())
                        .on(oldKey.eq(row))
                        .leftJoin(after.table())
                        .on(newKey.eq(row))
                        .where(oldKey.isNotNull().or(newKey.isNotNull())),
                "v");
        Alias split = Alias.of(
                DSL.select(v.get("host"))
                        .from(v.table())
                        .where(v.get("host").isNotNull())
                        .groupBy(v.get("host"))
                        .having(DSL.count().gt(DSL.inline(1)), DSL.count().eq(DSL.count(v.get("new_key")))),
                "w");
        return DSL.select(DSL.count().as("split")).from(split.table());
    }
}
