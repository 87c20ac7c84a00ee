package dev.hindsight.audit;

import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** The part of an answer that is wanted: so many items, after so many others. */
record Slice(long skipped, long size) {
    static final Slice ALL = new Slice(0, Long.MAX_VALUE);

    private static final String PLACE = "place";

    /** Some of a query's rows, and how many it has in all. */
    record Taken(Alias rows, long total) {}

    /** @param index from 0 */
    boolean includes(long index) {
        return index >= skipped && index - skipped < size;
    }

    /** Whether it takes any of so many items. */
    boolean touches(long items) {
        return size > 0 && skipped < items;
    }

    /** What is left of it for the items that follow so many. */
    Slice after(long items) {
        return equals(ALL) || items <= skipped
                ? new Slice(Math.max(0, skipped - items), size)
                : new Slice(0, Math.max(0, size - (items - skipped)));
    }

    /** Its part of a query's rows, in the order of some columns. They are numbered in the warehouse, and only these leave it. */
    Taken of(Stages stages, Select<?> query, List<String> order) {
        Alias q = Alias.of(query, "q");
        Map<String, Field<?>> fields = Sql.fields(q, States.namesOf(query));
        fields.put(PLACE, DSL.rowNumber().over(DSL.orderBy(q.all(order))));
        Stage all = stages.of(Sql.select(fields).from(q.table()));
        Alias s = Alias.of(all.table(), "s");
        Condition wanted = s.number(PLACE).between(DSL.inline(skipped + 1), DSL.inline(skipped + size));
        return new Taken(
                Alias.of(
                        DSL.select(s.all(States.namesOf(query))).from(s.table()).where(wanted), "p"),
                all.size());
    }
}
