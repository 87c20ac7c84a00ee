package dev.hindsight.fact;

import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.Tally;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The fact tables of one warehouse. Every write to them goes through here, and commits with the table's record. */
final class StoredFacts {
    private final Warehouse warehouse;
    private @Nullable Map<String, Fact> built;

    StoredFacts(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    private Map<String, Fact> built() {
        if (built == null) {
            Map<String, Fact> stored = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            Fact.TABLE.read(warehouse).forEach(fact -> stored.put(fact.name(), fact));
            built = stored;
        }
        return built;
    }

    /** Forgets what it has read and written, after commits that may have been undone. */
    void forget() {
        built = null;
    }

    List<Fact> all() {
        return List.copyOf(built().values());
    }

    Optional<Fact> find(String name) {
        return Optional.ofNullable(built().get(name));
    }

    /** A sentence on what others have done to a table, if it has lost a column, or gained or lost rows. */
    Optional<String> damageTo(Fact fact) {
        Tallies tallies = new Tallies(warehouse, false);
        long rows = fact.counts().rows();
        Tally tally = new Tally(
                fact.name(), fact.lastRow(), rows, tallies.of(fact.name()).removalMark(), null);
        LongSupplier count =
                () -> Sql.count(warehouse, Alias.of(warehouse.dialect().table(fact.name()), "f"));
        return fact.damage(warehouse, fact.columns())
                .or(() -> tallies.holds(tally, () -> count.getAsLong() == rows)
                        ? Optional.empty()
                        : Optional.of("The table " + fact.name() + " has " + Text.count(count.getAsLong(), "row")
                                + ", and Hindsight left it with " + rows + "."));
    }

    void replace(Fact next, Stage rows) {
        Alias r = Alias.of(rows.table(), "r");
        commit(
                next.with(next.marks(), FactCounts.of(warehouse, next.lookups(), r.table(), r, DSL.noCondition())),
                () -> warehouse.replace(
                        next.tableDefinition(),
                        DSL.select(r.all(Sql.names(next.columns()))).from(r.table())));
    }

    /**
     * @param next with the counts from before
     * @param changes as {@link Warehouse#upsertAndRemove} takes them; null for none
     */
    void change(Fact next, @Nullable Stage changes) {
        if (changes == null || changes.size() == 0) {
            commit(next, () -> {});
            return;
        }
        Alias c = Alias.of(changes.table(), "c");
        Alias f = Alias.of(warehouse.dialect().table(next.name()), "f");
        FactCounts counts = next.counts()
                .replacing(
                        FactCounts.of(
                                warehouse, next.lookups(), paired(warehouse.dialect(), c, f), f, DSL.noCondition()),
                        FactCounts.of(
                                warehouse,
                                next.lookups(),
                                c.table(),
                                c,
                                c.has(Warehouse.GONE).not()));
        commit(next.with(next.marks(), counts), () -> warehouse.upsertAndRemove(next.tableDefinition(), changes));
    }

    /** Some numbered rows, each beside the fact table's row of its number. */
    static Table<?> paired(Dialect dialect, Alias rows, Alias stored) {
        return rows.table().join(stored.table()).on(dialect.findsRow(stored.get(Fact.ROW), rows.get(Fact.ROW)));
    }

    /** A select list for {@link #change}. */
    static Map<String, Field<?>> changeOf(Fact fact, Alias row, boolean gone) {
        Map<String, Field<?>> fields = Sql.fields(row, Sql.names(fact.columns()));
        fields.put(Warehouse.GONE, gone ? Sql.ONE : Sql.ZERO);
        return fields;
    }

    private void commit(Fact next, Runnable write) {
        boolean isNew = find(next.name()).isEmpty();
        warehouse.transaction(() -> {
            if (isNew) {
                DerivedTable.requireStillFree(warehouse, next.name());
            }
            write.run();
            Fact.TABLE.put(warehouse, List.of(next));
            return next;
        });
        built().put(next.name(), next);
    }
}
