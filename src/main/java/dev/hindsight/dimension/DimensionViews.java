package dev.hindsight.dimension;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.cdc.SqlType;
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

/** The two views that every dimension has. */
record DimensionViews(DimensionLayout layout, Warehouse warehouse) {
    static List<String> names(String dimension) {
        return List.of(dimension + "_current", dimension + "_keys");
    }

    /** Inside a transaction. */
    void define() {
        List<String> names = names(layout.definition().name());
        warehouse.view(names.get(0), current());
        warehouse.view(names.get(1), keys());
    }

    private Select<?> current() {
        Dialect dialect = warehouse.dialect();
        Alias d = Alias.of(dialect.table(layout.definition().name()), "d");
        List<Column> shown = layout.columns().stream()
                .filter(column -> !DimensionLayout.isHidden(column))
                .toList();
        return DSL.select(d.all(Sql.names(shown)))
                .from(d.table())
                .where(d.get(layout.housekeeping("is_current")).eq(dialect.literal(true, SqlType.BIT)));
    }

    /** Any surrogate key that any mapping ever gave is an archive row's number, which leads to the version covering that row. */
    private Select<?> keys() {
        Dialect dialect = warehouse.dialect();
        Alias a = Alias.of(dialect.table(layout.table().registration().archiveTable()), "a");
        Alias d = Alias.of(dialect.table(layout.definition().name()), "d");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Field<Long> surrogate = d.number(layout.surrogateKey());
        // An initial version comes first whatever its key.
        Condition initial = d.text(layout.housekeeping("opened_by")).eq(DSL.inline("initial"));
        Field<Long> covering =
                DSL.coalesce(DSL.max(DSL.when(initial.not().or(surrogate.eq(row)), surrogate)), DSL.max(surrogate));
        return DSL.select(row.as("old_key"), covering.as("new_key"))
                .from(a.table())
                .join(d.table())
                .on(Sql.pairwise(layout.keyOf(dialect, d), layout.key().of(dialect, a), dialect::sameInJoin))
                .where(surrogate.gt(Sql.ZERO), surrogate.le(row).or(initial))
                .groupBy(row)
                .unionAll(DSL.select(surrogate.as("old_key"), surrogate.as("new_key"))
                        .from(d.table())
                        .where(surrogate.lt(Sql.ZERO)));
    }
}
