package dev.hindsight.fact;

import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * How many rows a fact table has.
 *
 * @param unknown those that have the unknown member in some lookup
 * @param inferred those that have an inferred member in some lookup
 */
public record FactCounts(long rows, long unknown, long inferred) {
    static final FactCounts NONE = new FactCounts(0, 0, 0);

    /** @param rows have a fact table's columns */
    static FactCounts of(Warehouse warehouse, List<Lookup> lookups, TableLike<?> from, Alias rows, Condition among) {
        long[] counts = Sql.numbers(
                warehouse,
                DSL.select(
                                DSL.count().as("found"),
                                count(lookups, rows, Lookup.UNKNOWN).as("unknowns"),
                                count(lookups, rows, Lookup.INFERRED).as("inferred"))
                        .from(from)
                        .where(among));
        return new FactCounts(counts[0], counts[1], counts[2]);
    }

    private static Field<?> count(List<Lookup> lookups, Alias rows, Field<Long> found) {
        return DSL.sum(Sql.flag(lookups.stream()
                .map(lookup -> rows.number(lookup.found()).eq(found))
                .reduce(Condition::or)
                .orElse(Sql.ONE.eq(Sql.ZERO))));
    }

    FactCounts replacing(FactCounts old, FactCounts next) {
        return new FactCounts(
                rows - old.rows + next.rows,
                unknown - old.unknown + next.unknown,
                inferred - old.inferred + next.inferred);
    }
}
