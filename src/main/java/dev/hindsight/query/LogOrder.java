package dev.hindsight.query;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.query.Restarts.Restart;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** One order for the rows of several archives: by the restores so far, then by LSN, then by {@link #PHASE}. */
public final class LogOrder {
    public static final String ERA = "era";

    /** Zero for what is older than the archive. */
    public static final String LSN = "point_lsn";

    /** {@link #INITIAL}, a repair before the commit, {@link #COMMIT}, or a repair after it. */
    public static final String PHASE = "phase";

    /** The columns that together give a place in the order. */
    public static final List<String> POINT = List.of(ERA, LSN, PHASE);

    public static final Field<Long> INITIAL = Sql.ZERO;
    public static final Field<Long> COMMIT = DSL.inline(2L);
    public static final Field<Long> REPAIR_BEFORE = Sql.ONE;
    private static final Field<Long> REPAIR_AFTER = DSL.inline(3L);

    private final List<ArchivedTable> tables;
    private final List<Restart> restarts;

    /** A place in the log, whatever the phase. */
    record Point(long era, Lsn lsn) implements Comparable<Point> {
        @Override
        public int compareTo(Point other) {
            return era == other.era ? lsn.compareTo(other.lsn) : Long.compare(era, other.era);
        }

        /** Whether a row with the columns of {@link #POINT} lies here or later. */
        Condition isReachedBy(Dialect dialect, Alias row) {
            Field<Long> itsEra = row.number(ERA);
            return itsEra.gt(DSL.inline(era))
                    .or(itsEra.eq(DSL.inline(era)).and(row.get(LSN).ge(literal(dialect, lsn))));
        }
    }

    /** @param tables the source first */
    public LogOrder(List<ArchivedTable> tables) {
        this.tables = tables;
        Map<Integer, ArchivedTable> distinct = new LinkedHashMap<>();
        tables.forEach(table -> distinct.put(table.id(), table));
        restarts = Restarts.of(List.copyOf(distinct.values()));
    }

    /**
     * The columns of {@link #POINT} for an archived row.
     *
     * @param initial whether the row stands for a state that is older than the archive
     */
    public Map<String, Field<?>> pointOf(Dialect dialect, ArchivedTable table, Alias row, Condition initial) {
        return pointOf(
                dialect,
                table,
                row.number(ArchiveLayout.ROW),
                row.get(ArchiveLayout.LSN),
                row.get(ArchiveLayout.COMMIT_TIME),
                initial,
                ArchiveLayout.isOf(row, Origin.CHANGE));
    }

    /** The same for one of a table's {@link States}. */
    Map<String, Field<?>> pointOfState(Dialect dialect, ArchivedTable table, Alias state) {
        Field<Long> kind = state.number(States.KIND);
        return pointOf(
                dialect,
                table,
                state.number(States.ROW),
                state.get(States.LSN),
                state.get(States.TIME),
                kind.eq(States.INITIAL),
                kind.eq(States.CHANGE));
    }

    private Map<String, Field<?>> pointOf(
            Dialect dialect,
            ArchivedTable table,
            Field<Long> row,
            Field<Object> lsn,
            Field<Object> time,
            Condition initial,
            Condition commit) {
        Field<Long> era = Sql.ZERO;
        for (Restart restart : restarts) {
            era = era.plus(Sql.flag(initial.not().and(restart.precedes(dialect, table, row, time))));
        }
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        fields.put(ERA, era);
        fields.put(LSN, DSL.when(initial, literal(dialect, Lsn.ZERO)).otherwise(lsn));
        fields.put(
                PHASE,
                DSL.when(initial, INITIAL).when(commit, COMMIT).otherwise(phaseOfRepair(dialect, List.of(table), lsn)));
        return fields;
    }

    /** The {@link #PHASE} of a repair of one of some tables. */
    public static Field<Long> phaseOfRepair(Dialect dialect, List<ArchivedTable> repaired, Field<Object> lsn) {
        // Any other repair lies at the end of what the source had, and bears the LSN of the commit that it follows.
        List<Field<Object>> precededByRepairs = repaired.stream()
                .flatMap(table -> Stream.of(
                        Stream.of(table.registration().startLsn()),
                        table.gaps().stream().map(Gap::beforeLsn),
                        table.shapes().stream().map(Shape::fromLsn).filter(Objects::nonNull)))
                .flatMap(lsns -> lsns)
                .distinct()
                .map(each -> literal(dialect, each))
                .toList();
        return DSL.when(lsn.in(precededByRepairs), REPAIR_BEFORE).otherwise(REPAIR_AFTER);
    }

    /** Whether there is more than one era. */
    public boolean hasRestarts() {
        return !restarts.isEmpty();
    }

    /** The reverse of {@link #ofTheSource}, for any of the tables. A restore that the table did not see goes by the time. */
    public Field<Long> eraOf(Dialect dialect, ArchivedTable table, Field<Long> ownEra, Field<Object> time) {
        List<Gap> own =
                table.gaps().stream().filter(gap -> gap.cause().restartsLog()).toList();
        Field<Long> era = Sql.ZERO;
        for (Restart restart : restarts) {
            Gap gap = restart.gaps().get(table.id());
            era = era.plus(Sql.flag(
                    gap == null
                            ? restart.precedesTime(dialect, table, time)
                            : ownEra.gt(DSL.inline((long) own.indexOf(gap)))));
        }
        return era;
    }

    /** An era as the source table alone counts it, which no other join can change. */
    Field<Long> ofTheSource(Field<Long> era) {
        Field<Long> own = Sql.ZERO;
        Gap counted = null;
        for (int i = 0; i < restarts.size(); i++) {
            Gap gap = restarts.get(i).gaps().get(tables.get(0).id());
            if (gap != null && !gap.equals(counted)) {
                own = own.plus(Sql.flag(era.gt(DSL.inline((long) i))));
                counted = gap;
            }
        }
        return own;
    }

    /** Where a shape's columns took effect. Only a shape of initial rows has no such place. */
    Point startOf(ArchivedTable table, Shape shape) {
        long era = table.shapes().stream()
                .limit(shape.id())
                .mapToLong(earlier -> restarts.stream()
                        .filter(restart -> restart.precedes(table, earlier))
                        .count())
                .max()
                .orElseThrow();
        return new Point(era, Objects.requireNonNull(shape.fromLsn()));
    }

    private Point positionOf(ArchivedTable table) {
        return new Point(
                restarts.stream()
                        .filter(restart -> restart.precedesThePositionOf(table, tables))
                        .count(),
                table.position().lsn());
    }

    private Point lowestPosition() {
        return tables.stream()
                .map(this::positionOf)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** The tables that hold the others back; none if all have come equally far. */
    public List<ArchivedTable> laggards() {
        if (tables.size() == 1) {
            return List.of();
        }
        if (!unrepaired().isEmpty()) {
            return unrepaired();
        }
        Point lowest = lowestPosition();
        List<ArchivedTable> last = tables.stream()
                .filter(table -> positionOf(table).equals(lowest))
                .toList();
        return last.size() == tables.size() ? List.of() : last;
    }

    /** Those that have found a restore, which another may have passed without noticing. */
    private List<ArchivedTable> unrepaired() {
        return tables.stream()
                .filter(table -> tables.stream().anyMatch(other -> other.id() != table.id()))
                .filter(table ->
                        table.openGap() != null && table.openGap().cause().restartsLog())
                .toList();
    }

    /** Whether the tables were last read on different recovery forks, whose LSNs do not compare. */
    private boolean mayHaveForked() {
        return !unrepaired().isEmpty()
                || (!laggards().isEmpty()
                        && tables.stream()
                                        .map(table -> table.position().databaseIdentity())
                                        .filter(Objects::nonNull)
                                        .map(identity -> identity.toLowerCase(Locale.ROOT))
                                        .distinct()
                                        .count()
                                > 1);
    }

    /**
     * For each table that has a mark, its last archive row up to the lowest position among them all.
     *
     * @param marks for each of the first tables, a row that is known to lie no further
     * @param leaders for each of the other tables, the last row that a dimension has taken in. While one
     *     is behind, the marks stay, and a first build ends before its next row.
     */
    public List<Long> reach(Warehouse warehouse, List<Long> marks, List<Long> leaders) {
        if (mayHaveForked()) {
            return marks;
        }
        Point end = new Point(lowestPosition().era(), lowestPosition().lsn().next());
        Optional<Point> untaken = IntStream.range(0, leaders.size())
                .boxed()
                .flatMap(i -> firstPointAfter(warehouse, tables.get(marks.size() + i), leaders.get(i)).stream())
                .min(Comparator.naturalOrder())
                .filter(point -> point.compareTo(end) < 0);
        if (untaken.isPresent() && marks.stream().anyMatch(mark -> mark > 0)) {
            return marks;
        }
        Point beyond = untaken.orElse(end);
        return IntStream.range(0, marks.size())
                .mapToObj(i -> lastRowBefore(warehouse, tables.get(i), marks.get(i), beyond))
                .toList();
    }

    private Optional<Point> firstPointAfter(Warehouse warehouse, ArchivedTable table, long mark) {
        if (table.position().lastRow() <= mark) {
            return Optional.empty();
        }
        Alias p = pointsAfter(warehouse.dialect(), table, mark);
        return warehouse
                .first(
                        DSL.select(p.get(ERA), p.get(LSN))
                                .from(p.table())
                                .orderBy(p.get(ERA), p.get(LSN))
                                .limit(DSL.inline(1)),
                        List.of(SqlType.BIGINT, SqlType.LSN))
                .map(row -> new Point((Long) requireNonNull(row[0]), Lsn.of((byte[]) requireNonNull(row[1]))));
    }

    private Alias pointsAfter(Dialect dialect, ArchivedTable table, long mark) {
        Alias a = Alias.of(table.rows(dialect, mark, table.position().lastRow()), "a");
        Map<String, Field<?>> fields = pointOf(dialect, table, a, ArchiveLayout.isOf(a, Origin.INITIAL));
        fields.put(ArchiveLayout.ROW, a.get(ArchiveLayout.ROW));
        return Alias.of(Sql.select(fields).from(a.table()), "p");
    }

    private long lastRowBefore(Warehouse warehouse, ArchivedTable table, long mark, Point beyond) {
        long lastRow = table.position().lastRow();
        if (tables.size() == 1 || lastRow <= mark) {
            return lastRow;
        }
        Dialect dialect = warehouse.dialect();
        Alias p = pointsAfter(dialect, table, mark);
        long first = Sql.numbers(
                warehouse,
                DSL.select(DSL.min(p.number(ArchiveLayout.ROW)).as("beyond"))
                        .from(p.table())
                        .where(beyond.isReachedBy(dialect, p)))[0];
        return first == 0 ? lastRow : first - 1;
    }

    /** See {@link Query#basis}. One table's rows keep their order whatever comes. */
    List<String> basis() {
        return tables.size() == 1
                ? List.of()
                : restarts.stream()
                        .map(restart -> "restore: " + restart.describe(tables))
                        .toList();
    }

    private static Field<Object> literal(Dialect dialect, Lsn lsn) {
        return dialect.literal(lsn.bytes(), SqlType.LSN);
    }
}
