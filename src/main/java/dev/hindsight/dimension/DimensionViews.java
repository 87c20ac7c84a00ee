package dev.hindsight.dimension;

import static dev.hindsight.dimension.Openings.NEW_KEY;
import static dev.hindsight.dimension.Openings.OLD_KEY;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The two views that every dimension has.
 *
 * @param openings null if it has no key map
 */
record DimensionViews(DimensionLayout layout, Warehouse warehouse, @Nullable Openings openings) {
    /** Raised when a view gets a better query, so that the next load gives it to existing dimensions. */
    static final int EDITION = 2;

    static List<String> names(String dimension) {
        return List.of(dimension + "_current", dimension + "_keys");
    }

    /** Inside a transaction. */
    void define() {
        List<String> names = names(layout.name());
        warehouse.view(names.get(0), current());
        warehouse.view(names.get(1), keys());
    }

    private Select<?> current() {
        Dialect dialect = warehouse.dialect();
        Alias d = Alias.of(dialect.table(layout.name()), "d");
        List<Column> shown = layout.columns().stream()
                .filter(column -> !DimensionLayout.isHidden(column))
                .toList();
        return DSL.select(d.all(Sql.names(shown)))
                .from(d.table())
                .where(d.get(layout.housekeeping("is_current")).eq(dialect.literal(true, SqlType.BIT)));
    }

    private Select<?> keys() {
        Alias d = Alias.of(warehouse.dialect().table(layout.name()), "d");
        Field<Long> surrogate = d.number(layout.surrogateKey());
        Alias k = Alias.of(covering(d), "k");
        UnknownMemberSettings unknown = layout.settings().unknownMember();
        Condition standsAlone = openings == null
                ? surrogate.lt(unknown != null && unknown.key() == 0 ? Sql.ONE : Sql.ZERO)
                : surrogate
                        .le(Sql.ZERO)
                        .or(d.text(layout.housekeeping("opened_by")).eq(DSL.inline(Members.INFERRED)));
        return DSL.select(k.number(OLD_KEY), k.number(NEW_KEY))
                .from(k.table())
                .where(k.get(NEW_KEY).isNotNull())
                .unionAll(DSL.select(surrogate.as(OLD_KEY), surrogate.as(NEW_KEY))
                        .from(d.table())
                        .where(standsAlone));
    }

    /** Each key that a version may ever have had, with the one among some versions that covers it, or NULL. */
    Select<?> covering(Alias versions) {
        return openings == null ? coveredRows(versions) : openings.coveredBy(versions, layout.surrogateKey());
    }

    /**
     * Without a key map, any surrogate key that any mapping ever gave is an archive row's number, which leads to the version
     * covering that row: the last to have opened at or before it, among its business key's rows. Joining rows to versions by
     * business key would pair each with all.
     */
    private Select<?> coveredRows(Alias d) {
        Dialect dialect = warehouse.dialect();
        Alias a = Alias.of(dialect.table(layout.table().registration().archiveTable()), "a");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Field<Long> surrogate = d.number(layout.surrogateKey());
        // An initial version comes first whatever its key.
        Condition initial = d.text(layout.housekeeping("opened_by")).eq(DSL.inline("initial"));
        List<Field<?>> key = layout.key().of(dialect, a);
        Field<Long> covering = DSL.coalesce(
                surrogate,
                DSL.max(DSL.when(initial.not(), surrogate))
                        .over(DSL.partitionBy(key).orderBy(row).rowsUnboundedPreceding()),
                DSL.max(DSL.when(initial, surrogate)).over(DSL.partitionBy(key)));
        return DSL.select(row.as(OLD_KEY), covering.as(NEW_KEY))
                .from(a.table())
                .leftJoin(d.table())
                .on(surrogate.eq(row));
    }
}
