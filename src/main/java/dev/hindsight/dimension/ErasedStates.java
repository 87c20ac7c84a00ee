package dev.hindsight.dimension;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.query.QueryStates;
import dev.hindsight.query.Reach;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Table;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * The whole history of the business keys that rest on some rows which are about to be erased.
 *
 * @param history the states that the rules read, adopted ones too
 * @param rows the numbers of those rows
 */
record ErasedStates(QueryStates states, Alias history, Table<?> rows) {
    /** Empty if no key rests on them. */
    static Optional<ErasedStates> of(
            Stages stages,
            DimensionLayout layout,
            List<Long> marks,
            ArchivedTable table,
            Function<Alias, Condition> erased) {
        Reach reach = new Reach(stages, layout.query(), marks);
        return reach.keysRestingOn(table.id(), erased).map(keys -> {
            QueryStates states = new QueryStates(stages, layout.query(), reach.of(keys), 0);
            Table<?> history = stages.of(AdoptedStates.appliedTo(stages, layout, states, keys))
                    .table();
            Alias a = Alias.of(table.rows(stages.dialect(), erased), "a");
            return new ErasedStates(
                    states,
                    Alias.of(history, "s"),
                    stages.of(DSL.select(a.get(ArchiveLayout.ROW)).from(a.table()))
                            .table());
        });
    }

    WindowSpecification inOrder() {
        return DSL.partitionBy(history.all(states.keyNames())).orderBy(history.get(States.STEP));
    }

    /** The history, joined so that {@link #restsOnErased} can be asked of the same inputs. */
    Table<?> besideErased(List<Integer> inputs) {
        Table<?> joined = history.table();
        for (int input : inputs) {
            Alias e = erased(input);
            joined = joined.leftJoin(e.table()).on(e.get(ArchiveLayout.ROW).eq(history.get(QueryStates.rowOf(input))));
        }
        return joined;
    }

    /** Whether a state has one of the rows, from any of some inputs. */
    Condition restsOnErased(List<Integer> inputs) {
        return DSL.or(inputs.stream()
                .map(input -> erased(input).get(ArchiveLayout.ROW).isNotNull())
                .toList());
    }

    private Alias erased(int input) {
        return Alias.of(rows, "erased" + input);
    }
}
