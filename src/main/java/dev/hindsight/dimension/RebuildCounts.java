package dev.hindsight.dimension;

import dev.hindsight.archive.ArchiveLayout;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import org.jooq.Field;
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
    /** Compares the surrogate keys of a dimension with those of its new rows. */
    static RebuildCounts of(Stages stages, DimensionLayout layout, @Nullable Dimension old, Stage rows) {
        long versions = rows.size() - (layout.settings().unknownMember() ? 1 : 0);
        if (old == null) {
            return new RebuildCounts(0, 0, 0, versions);
        }
        Dialect dialect = stages.dialect();
        Alias a = Alias.of(layout.table().rows(dialect, 0, old.lastRow()), "a");
        Alias before = Alias.of(dialect.table(old.name()), "o");
        Alias after = Alias.of(rows.table(), "n");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Field<Long> oldKey = before.number(old.housekeeping("surrogate_key"));
        Field<Long> newKey = after.number(layout.surrogateKey());
        var history = DSL.partitionBy(layout.key().of(dialect, a)).orderBy(row).rowsUnboundedPreceding();
        Alias v = Alias.of(
                DSL.select(
                                oldKey.as("old_key"),
                                newKey.as("new_key"),
                                DSL.max(oldKey).over(history).as("within"))
                        .from(a.table())
                        .leftJoin(before.table())
                        .on(oldKey.eq(row))
                        .leftJoin(after.table())
                        .on(newKey.eq(row))
                        .where(oldKey.isNotNull().or(newKey.isNotNull())),
                "v");
        Alias each = Alias.of(
                DSL.select(
                                DSL.max(Sql.flag(v.get("new_key").isNull())).as("merges"),
                                DSL.max(Sql.flag(v.get("old_key").isNull())).as("splits"))
                        .from(v.table())
                        .where(v.get("within").isNotNull())
                        .groupBy(v.get("within")),
                "w");
        long[] counts = Sql.numbers(
                stages.warehouse(),
                DSL.select(
                                DSL.sum(Sql.flag(each.has("merges").not().andNot(each.has("splits"))))
                                        .as("stayed"),
                                DSL.sum(Sql.flag(each.has("splits").andNot(each.has("merges"))))
                                        .as("split"),
                                DSL.sum(each.number("merges")).as("merged"))
                        .from(each.table()));
        return new RebuildCounts(counts[0], counts[1], counts[2], versions);
    }
}
