package dev.hindsight.warehouse;

import java.util.List;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * A batch's keys, to be found in a large table. NULL in them equals NULL, which makes a slower search.
 *
 * @param names the columns that hold a key
 */
public record SoughtKeys(Dialect dialect, Alias keys, List<String> names, boolean hasNulls) {
    /** Looks for NULL in them. */
    public static SoughtKeys in(Warehouse warehouse, TableLike<?> staged, List<String> names) {
        Alias k = Alias.of(staged, "k");
        long nulls = Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found"))
                        .from(k.table())
                        .where(DSL.or(k.all(names).stream().map(Field::isNull).toList())))[0];
        return new SoughtKeys(warehouse.dialect(), k, names, nulls > 0);
    }

    /** Each key beside the rows whose values are that key. */
    public Table<?> joinedTo(Alias rows, List<Field<?>> values) {
        return keys.table()
                .join(rows.table())
                .on(Sql.pairwise(values, keys.all(names), hasNulls ? dialect::sameInJoin : dialect::finds));
    }
}
