package dev.hindsight.fact;

import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads a fact table's rows as people see them: commit times are instants, and hidden columns are left out. */
public record FactRows(Warehouse warehouse, Fact fact) {

    /** In the order of the key. */
    public void forEach(Consumer<@Nullable Object[]> action) {
        Alias f = Alias.of(warehouse.dialect().table(fact.name()), "f");
        List<Field<?>> order = new ArrayList<>(f.all(Sql.names(fact.keyColumns())));
        order.add(f.get(Fact.ROW));
        fact.forEachRow(
                warehouse,
                DSL.select(f.all(Sql.names(fact.shownColumns())))
                        .from(f.table())
                        .orderBy(order),
                fact.shownColumns(),
                action);
    }
}
