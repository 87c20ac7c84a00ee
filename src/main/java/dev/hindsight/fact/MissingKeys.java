package dev.hindsight.fact;

import dev.hindsight.dimension.Dimensions;
import dev.hindsight.query.QueryStates;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** Finds the keys that a lookup has asked for and that its dimension lacks, for {@link Dimensions#infer}. */
final class MissingKeys {
    private MissingKeys() {}

    /**
     * Each has the spelling that was asked for first. A key that the dimension's columns cannot hold is left out.
     *
     * @param asked as {@link FactDerivation#asked} gives them
     */
    static Select<?> among(Stages stages, Link link, Select<?> asked) {
        Dialect dialect = stages.dialect();
        Alias a = Alias.of(asked, "a");
        List<String> theirs = Sql.names(link.theirKey());
        List<String> links = link.names().stream().map(name -> "_" + name).toList();
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, theirs, link.asTheirs(column -> a.get(column.name())));
        Sql.putAll(fields, links, link.ofFact(a));
        fields.put("_tick", a.get(QueryStates.TICK));
        fields.put("_first_row", a.get(QueryStates.FIRST_ROW));
        fields.put(
                "_turn",
                DSL.rowNumber()
                        .over(DSL.partitionBy(link.ofFact(a))
                                .orderBy(a.get(QueryStates.TICK), a.get(QueryStates.FIRST_ROW))));
        Alias t = Alias.of(Sql.select(fields).from(a.table()), "t");
        Alias k = Alias.of(
                stages.of(DSL.select(t.all(List.copyOf(fields.keySet())))
                                .from(t.table())
                                .where(dialect.likely(t.has("_turn"))))
                        .table(),
                "k");
        Alias d = Alias.of(link.members().rows(), "d");
        Map<String, Field<?>> missing = Sql.fields(k, theirs);
        missing.put(Dimensions.PLACE, DSL.rowNumber().over(DSL.orderBy(k.get("_tick"), k.get("_first_row"))));
        return Sql.select(missing)
                .from(k.table())
                .where(dialect.likely(Sql.pairwise(link.ofMember(k), k.all(links), Sql::equal)))
                .andNotExists(DSL.selectOne()
                        .from(d.table())
                        .where(Sql.pairwise(link.ofMember(d), k.all(links), dialect::sameInJoin))
                        .and(d.number(link.members().dimension().housekeeping("surrogate_key"))
                                .gt(Sql.ZERO)));
    }
}
