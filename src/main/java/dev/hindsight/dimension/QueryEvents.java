package dev.hindsight.dimension;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.query.QueryStates;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/** The events of a mapping that is more than one table as it is: the whole history of some keys. */
record QueryEvents(DimensionLayout layout, QueryStates states, Dialect dialect) implements Events {
    @Override
    public List<String> keyNames() {
        return states.keyNames();
    }

    @Override
    public List<String> valueNames(Attribute attribute) {
        return states.output(attribute.index()).valueNames();
    }

    @Override
    public Condition differs(Attribute attribute, Alias event, Supplier<WindowSpecification> window) {
        return states.output(attribute.index()).differs(event, window, attribute.is(Scd.VERSIONED));
    }

    /** @param rows have the columns of {@link QueryStates#select}, and so does the result */
    Select<?> of(Select<?> rows) {
        Alias s = Alias.of(rows, "s");
        Map<String, Field<?>> fields = Sql.fields(s, States.namesOf(rows));
        fields.put(States.TIME, DSL.coalesce(s.get(States.TIME), dialect.literal(States.BEGINNING, SqlType.TIMESTAMP)));
        fields.put(States.SHAPE, dialect.literal(null, SqlType.INT));
        fields.put(SEED_VERSION, dialect.literal(null, SqlType.INT));
        fields.put(SEED_OPENED_BY, dialect.literal(Members.ADOPTED, DimensionLayout.EVENT));
        for (Attribute attribute : layout.attributes()) {
            Condition known = states.output(attribute.index()).isKnown(s, !attribute.carriesOver());
            if (attribute.lacksOldValues()) {
                known = known.and(s.has(AdoptedStates.PARTIAL).not());
            }
            fields.put(Events.known(attribute), Sql.flag(s.has(States.LIVE).and(known)));
            if (attribute.is(Scd.PREVIOUS)) {
                fields.putIfAbsent(Events.shown(attribute), dialect.literal(null, attribute.type()));
            }
        }
        return Sql.select(fields).from(s.table());
    }
}
