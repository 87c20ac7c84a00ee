package dev.hindsight.erase;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.SpooledByRow;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Finds, while the values are still there, the changes that erasing them would hide, so that no version vanishes. */
final class ErasedChanges implements AutoCloseable {
    private final Stages stages;
    private final Dialect dialect;
    private final ErasureRequest request;
    private final ArchivedTable table;
    private final RowSet erased;
    /** For each key: the archive row of each state, and a flag for each column that changed with it. */
    private final List<SpooledByRow> underKeys = new ArrayList<>();

    private final Set<Long> ofOtherKeys = new TreeSet<>();

    private ErasedChanges(Stages stages, ErasureRequest request, RowSet erased) {
        this.erased = erased;
        this.stages = stages;
        this.request = request;
        dialect = stages.dialect();
        table = request.table();
    }

    /** Searches under each dimension's and fact's key too, since other rows follow one another there than under the table's. */
    static ErasedChanges find(Stages stages, Archive archive, ErasureRequest request, RowSet erased) {
        ArchivedTable table = request.table();
        ErasedChanges changes = new ErasedChanges(stages, request, erased);
        Stream.concat(
                        Stream.of(table.key()),
                        Stream.concat(request.derived().stream(), request.dimensionsWithDropped(archive).stream())
                                .filter(each -> each.tableId() == table.id() && !request.takesTheKeyOf(each))
                                .map(each -> table.key(each.table().key())))
                .map(Key::sourceNames)
                .filter(names -> !names.isEmpty())
                .distinct()
                .forEach(names -> changes.findUnder(table.key(names)));
        return changes;
    }

    /**
     * The columns that changed with a row; empty if it shows no state, as in the middle of a transaction. Ask once for each
     * row, in order.
     */
    Optional<Set<String>> at(long row) {
        List<@Nullable Object[]> states =
                underKeys.stream().flatMap(each -> each.at(row).stream()).toList();
        return states.isEmpty()
                ? Optional.empty()
                : Optional.of(states.stream().flatMap(this::changedIn).collect(Collectors.toSet()));
    }

    private Stream<String> changedIn(@Nullable Object[] state) {
        return IntStream.range(2, state.length)
                .filter(i -> Objects.equals(state[i], 1L))
                .mapToObj(i -> request.columns().get(i - 2).name());
    }

    /** The rows of other records that must note a change, because their NULL followed a value that is erased. */
    Set<Long> ofOtherKeys() {
        return ofOtherKeys;
    }

    private void findUnder(Key key) {
        TableLike<?> all = dialect.table(table.registration().archiveTable());
        Alias own = Alias.of(
                erased.isAll()
                        ? all
                        : stages.of(table.rows(dialect, erased.matcher(stages))).table(),
                "own");
        Transitions transitions = Transitions.stage(stages, table, erased.isAll() ? all : sharing(key, own), key);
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
                .on(own.get(ArchiveLayout.ROW).eq(s.get(States.ROW)))
                .orderBy(s.get(States.ROW));
        List<SqlType> types = Collections.nCopies(fields.size(), SqlType.BIGINT);
        underKeys.add(SpooledByRow.of(
                types,
                0,
                out -> Sql.forEach(stages.warehouse(), query, types, state -> {
                    out.accept(state);
                    if (state[1] == null && changedIn(state).findAny().isPresent()) {
                        ofOtherKeys.add((Long) requireNonNull(state[0]));
                    }
                })));
    }

    /** All the rows under the keys that some rows have. */
    private TableLike<?> sharing(Key key, Alias own) {
        return stages.of(table.rows(
                        dialect,
                        row -> DSL.exists(DSL.selectOne()
                                .from(own.table())
                                .where(Sql.pairwise(key.of(dialect, own), key.of(dialect, row), dialect::sameInJoin)))))
                .table();
    }

    @Override
    public void close() {
        underKeys.forEach(SpooledByRow::close);
    }
}
