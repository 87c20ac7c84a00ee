package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.query.Read;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * The values of open adopted versions that the state at the cutover has too, from other rows than those being erased. They are
 * those other rows', and erasing them would open a version at the cutover that never was.
 */
record ConfirmedValues(Stages stages, DimensionLayout layout, ArchivedTable table, Function<Alias, Condition> erased) {

    /** @param action takes the column and the number of the adopted row */
    void forEach(List<Long> marks, ObjLongConsumer<String> action) {
        ErasedStates.of(stages, layout, marks, table, erased).ifPresent(touched -> layout.attributes().stream()
                .filter(attribute -> !attribute.is(Scd.PREVIOUS))
                .forEach(attribute -> forEach(touched, attribute, action)));
    }

    private void forEach(ErasedStates touched, Attribute attribute, ObjLongConsumer<String> action) {
        AdoptedRows adopted = requireNonNull(layout.adopted());
        List<Integer> inputs = attribute.source().reads().stream()
                .map(Read::input)
                .filter(input -> layout.tables().get(input).id() == table.id())
                .distinct()
                .toList();
        var column = adopted.shownBy(attribute, layout.attributes());
        if (column.isEmpty() || inputs.isEmpty()) {
            return;
        }
        Alias s = touched.history();
        Supplier<WindowSpecification> inOrder = touched::inOrder;
        Condition confirms = s.has(States.LIVE)
                .and(s.get(AdoptedStates.ADOPTED_KEY).isNull())
                .and(DSL.lag(s.number(States.LIVE)).over(inOrder.get()).eq(Sql.ONE))
                .and(Sql.flag(touched.states().output(attribute.index()).differs(s, inOrder, false))
                        .eq(Sql.ZERO))
                .andNot(touched.restsOnErased(inputs));
        Alias c = Alias.of(
                DSL.select(DSL.when(
                                        confirms,
                                        DSL.lag(s.number(AdoptedStates.ADOPTED_KEY))
                                                .over(inOrder.get()))
                                .as("confirmed"))
                        .from(touched.besideErased(inputs)),
                "c");
        Alias old = Alias.of(adopted.rows(), "old");
        Sql.forEach(
                stages.warehouse(),
                DSL.select(old.get(ArchiveLayout.ROW))
                        .from(c.table())
                        .join(old.table())
                        .on(adopted.surrogateKey(old).eq(c.number("confirmed"))),
                List.of(SqlType.BIGINT),
                row -> action.accept(column.get().name(), (Long) requireNonNull(row[0])));
    }
}
