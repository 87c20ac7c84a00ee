package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.query.LogOrder;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;

/** Reads a dimension's entries in its {@link KeyMap} by business key. */
record MapEntries(Dialect dialect, DimensionLayout layout, KeyMap map) {
    /** The columns in which an entry has those of {@link LogOrder#POINT}. */
    static final List<String> POINT = List.of(KeyMap.ERA, KeyMap.LSN, KeyMap.PHASE);

    /** Those of a kind that name one of some archived rows, each with that row's business key. */
    Select<?> under(TableLike<?> sourceRows, KeyMap.Kind kind) {
        Select<?> entries = layout.entriesIn(map);
        Alias m = Alias.of(entries, "m");
        Alias a = Alias.of(sourceRows, "a");
        Map<String, Field<?>> fields = layout.key().fields(dialect, a);
        fields.putAll(Sql.fields(m, States.namesOf(entries)));
        return Sql.select(fields)
                .from(a.table())
                .join(m.table())
                .on(dialect.finds(m.get(KeyMap.SOURCE_ROW), a.get(ArchiveLayout.ROW)))
                .where(kind.isOf(m));
    }

    /** Whether such an entry is of a state's key and point. */
    static Condition isAt(Dialect dialect, Alias entry, Alias state, List<String> keyNames) {
        return Sql.pairwise(entry.all(keyNames), state.all(keyNames), dialect::sameInJoin)
                .and(Sql.pairwise(entry.all(POINT), state.all(LogOrder.POINT), Sql::equal));
    }
}
