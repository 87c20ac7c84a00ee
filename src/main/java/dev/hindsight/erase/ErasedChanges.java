package dev.hindsight.erase;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/** Finds, while the values are still there, the changes that erasing them would hide, so that no version vanishes. */
final class ErasedChanges {
    private final Stages stages;
    private final Dialect dialect;
    private final ErasureRequest request;
    private final ArchivedTable table;
    private final Function<Alias, Condition> erased;
    /** By the archive row of a state, the names of the columns that changed with it. */
    private final Map<Long, Set<String>> changes = new HashMap<>();

    private final Set<Long> ofOtherKeys = new TreeSet<>();

    private ErasedChanges(Stages stages, ErasureRequest request, Function<Alias, Condition> erased) {
        this.erased = erased;
        this.stages = stages;
        this.request = request;
        dialect = stages.dialect();
        table = request.table();
    }

    /** Searches under each dimension's and fact's key too, since other rows follow one another there than under the table's. */
    static ErasedChanges find(Stages stages, ErasureRequest request, Function<Alias, Condition> erased) {
        ArchivedTable table = request.table();
        ErasedChanges changes = new ErasedChanges(stages, request, erased);
        Stream.concat(
                        Stream.of(table.key()),
                        request.derived().stream()
                                .filter(each -> each.tableId() == table.id())
                                .map(each -> table.key(each.table().key())))
                .map(Key::sourceNames)
                .distinct()
                .forEach(names -> changes.findUnder(table.key(names)));
        return changes;
    }

    /** Empty for a row that shows no state, such as one in the middle of a transaction. */
    Optional<Set<String>> at(long row) {
        return Optional.ofNullable(changes.get(row));
    }

    /** The rows of other records that must note a change, because their NULL followed a value that is erased. */
    Set<Long> ofOtherKeys() {
        return ofOtherKeys;
    }

    private void findUnder(Key key) {
        Alias own = Alias.of(stages.of(table.rows(dialect, erased)).table(), "own");
        Stage rows = stages.of(table.rows(
                dialect,
                row -> DSL.exists(DSL.selectOne()
                        .from(own.table())
                        .where(Sql.pairwise(key.of(dialect, own), key.of(dialect, row), dialect::sameInJoin)))));
        Transitions transitions = Transitions.stage(stages, table, rows.table(), key);
        States states = new States(transitions, request.columns());
        Alias s = Alias.of(states.all(), "s");
        Supplier<WindowSpecification> inOrder =
                () -> DSL.partitionBy(s.all(transitions.keyNames())).orderBy(s.get(States.STEP));

        List<Field<?>> fields = new ArrayList<>(List.of(s.get(States.ROW), own.get(ArchiveLayout.ROW)));
        for (int i = 0; i < request.columns().size(); i++) {
            Field<Long> blank = Sql.flag(s.has(States.LIVE)
                    .and(own.get(ArchiveLayout.ROW)
                            .isNotNull()
                            .or(s.get(states.valueNames(i).get(0)).isNull())));
            Condition hidden = blank.eq(Sql.ONE)
                    .and(DSL.lag(blank).over(inOrder.get()).eq(Sql.ONE))
                    .and(request.columns().get(i).recorded(s.number(States.SHAPE)))
                    .and(states.differs(i, s, inOrder, true));
            fields.add(Sql.flag(hidden).as("hidden" + i));
        }
        Select<?> query = DSL.select(fields)
                .from(s.table())
                .leftJoin(own.table())
                .on(own.get(ArchiveLayout.ROW).eq(s.get(States.ROW)));
        Sql.forEach(stages.warehouse(), query, Collections.nCopies(fields.size(), SqlType.BIGINT), row -> {
            Set<String> names = changes.computeIfAbsent(
                    (Long) requireNonNull(row[0]), number -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER));
            IntStream.range(2, row.length)
                    .filter(i -> Objects.equals(row[i], 1L))
                    .forEach(i -> names.add(request.columns().get(i - 2).name()));
            if (row[1] == null && !names.isEmpty()) {
                ofOtherKeys.add((Long) requireNonNull(row[0]));
            }
        });
    }
}
