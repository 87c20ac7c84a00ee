package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Turns a {@link Moment} into a row number. Only row numbers are always in order: the server's clock can step back, and
 * after a restore it gives out the same LSNs again. So the archive is divided into {@link Eras}.
 *
 * <pre>
 * row  LSN  time   era
 *   1   10  09:00   0      LSN 15 and 09:30 both lie after row 1.
 *   2   20  10:00   0      10:30 lies after row 2.
 *      (restore)
 *   3   20  11:00   1      LSN 20 means its latest use, so it lies after row 3, and the answer has a notice.
 * </pre>
 */
final class Timeline {
    private final Archive archive;
    private final ArchivedTable table;
    private final Eras eras;
    private final Function<Alias, Condition> scope;
    private final Notices notices;
    private final Uncovered uncovered;

    /** Whether a notice has said that an LSN which was asked for may have been undone. */
    private boolean saidUndone;

    /** For each time that has been looked for: the first row with a later commit, and the last with none. 0 is no row. */
    private final Map<Instant, long[]> around = new HashMap<>();

    /**
     * Where a moment lies.
     *
     * @param row the last row that it includes; initial rows are included whatever their numbers
     * @param era which of the {@link Eras} it lies in
     */
    record Cut(Moment moment, long row, int era) {
        boolean isAfter(Cut other) {
            if (era != other.era || row != other.row) {
                return era > other.era || (era == other.era && row > other.row);
            } else if (moment instanceof Moment.AtTime at && other.moment instanceof Moment.AtTime then) {
                return at.time().isAfter(then.time());
            }
            return moment instanceof Moment.AtLsn at
                    && other.moment instanceof Moment.AtLsn then
                    && at.lsn().isAfter(then.lsn());
        }
    }

    /** The rows above one number and up to another, and whether the period reaches back before the first. */
    record Span(long after, long upTo, boolean beforeArchive) {
        static Span upTo(long row) {
            return new Span(0, row, true);
        }

        boolean includes(long row) {
            return row > after && row <= upTo;
        }

        Condition includes(Alias row) {
            return row.number(ArchiveLayout.ROW).between(DSL.inline(after + 1), DSL.inline(upTo));
        }
    }

    Timeline(Archive archive, ArchivedTable table, Notices notices) {
        this(archive, table, row -> DSL.noCondition(), notices);
    }

    /** For a question about a few rows, such as one key's, which an index can find. Its cuts hold for those alone. */
    Timeline(Archive archive, ArchivedTable table, Function<Alias, Condition> scope, Notices notices) {
        this.archive = archive;
        this.table = table;
        this.scope = scope;
        this.notices = notices;
        eras = new Eras(table);
        uncovered = new Uncovered(archive, table, eras, notices);
    }

    /** Just after a moment, with a notice if the archive does not cover it. */
    Cut at(Moment moment) {
        Cut cut = cut(moment, moment);
        uncovered.note(cut, cut, saidUndone);
        return cut;
    }

    /** A period's rows, with a notice of whatever part the archive does not cover. */
    Span of(Period period) {
        lookFor(period.from() == null ? null : period.from().previous(), period.to());
        Cut from = period.from() == null ? null : cut(period.from().previous(), period.from());
        Cut to = period.to() == null ? null : cut(period.to(), period.to());
        if (from != null && to != null && from.isAfter(to)) {
            throw Failure.badInput(
                    "The period starts at " + requireNonNull(period.from()).spoken(notices.zone())
                            + ", after it ends at " + to.moment().spoken(notices.zone()) + ". Swap the two.");
        }
        notices.ifDayAlone(period.to());
        uncovered.note(from, to, saidUndone);
        // The bound itself, not the moment before it, is what was asked for.
        boolean beforeArchive =
                period.from() == null || (requireNonNull(from).era() == 0 && uncovered.isBeforeArchive(period.from()));
        return new Span(
                from == null ? 0 : from.row(), to == null ? table.position().lastRow() : to.row(), beforeArchive);
    }

    /** The rows between two moments, in either order. */
    Span between(Cut one, Cut other) {
        Cut first = one.isAfter(other) ? other : one;
        Cut last = one.isAfter(other) ? one : other;
        uncovered.note(first, last, saidUndone);
        return new Span(first.row(), last.row(), uncovered.isBeforeArchive(first));
    }

    /** The columns that the table had at a cut. DDL can fall between two rows, so their shapes only bound it. */
    Shape shapeAt(Cut cut) {
        if (table.shapes().size() == 1) {
            return table.shape();
        }
        Alias a = rows(table);
        Condition earlier = a.number(ArchiveLayout.ROW).le(DSL.inline(cut.row()));
        Field<Long> id = a.number(ArchiveLayout.SHAPE);
        long[] bounds = numbers(
                a,
                a.get(ArchiveLayout.LSN).isNotNull(),
                DSL.max(DSL.when(earlier, id)),
                DSL.min(DSL.when(earlier.not(), id)));
        Shape found = table.shape((int) Math.max(1, bounds[0]));
        for (Shape shape : table.shapes()
                .subList(found.id(), bounds[1] == 0 ? table.shapes().size() : Math.max(found.id(), (int) bounds[1]))) {
            if (shape.fromLsn() != null && !cut.moment().isBefore(shape.fromLsn(), shape.fromTime())) {
                found = shape;
            }
        }
        return found;
    }

    /** @param named what the person typed, which settles the era. A period is cut at the moment just before its start. */
    private Cut cut(Moment moment, Moment named) {
        if (moment instanceof Moment.AtLsn at) {
            int era = eraOf(((Moment.AtLsn) named).lsn());
            return new Cut(moment, lastRow(at.lsn(), era), era);
        }
        long row = lastRow(((Moment.AtTime) moment).time(), named);
        long era = IntStream.range(0, eras.latest())
                .mapToObj(eras::endOf)
                .filter(gap -> row >= gap.firstRow()
                        || (row + 1 == gap.firstRow() && moment.isAfter(gap.afterLsn(), gap.afterTime())))
                .count();
        return new Cut(moment, row, (int) era);
    }

    /** Finds the rows around several times in one scan, which is most of what a question about a short period costs. */
    void lookFor(@Nullable Moment one, @Nullable Moment other) {
        List<Instant> times = Stream.of(one, other)
                .flatMap(moment -> moment instanceof Moment.AtTime at ? Stream.of(at.time()) : Stream.empty())
                .filter(time -> !around.containsKey(time))
                .toList();
        if (times.isEmpty()) {
            return;
        }
        Alias a = rows(table);
        Field<Object> committed = a.get(ArchiveLayout.COMMIT_TIME);
        Field<Long> row = a.number(ArchiveLayout.ROW);
        Field<?>[] aggregates = times.stream()
                .map(time -> dialect()
                        .literal(
                                LocalDateTime.ofInstant(time, ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS),
                                SqlType.TIMESTAMP))
                .flatMap(limit -> Stream.of(
                        DSL.min(DSL.when(committed.gt(limit), row)), DSL.max(DSL.when(committed.le(limit), row))))
                .toArray(Field<?>[]::new);
        Sql.summarise(
                archive.warehouse(),
                select(a, scope.apply(a), aggregates),
                Collections.nCopies(aggregates.length, SqlType.BIGINT),
                found -> IntStream.range(0, times.size())
                        .forEach(i -> around.put(
                                times.get(i),
                                Stream.of(found[2 * i], found[2 * i + 1])
                                        .mapToLong(number -> number == null ? 0 : (Long) number)
                                        .toArray())));
    }

    /** The row before the first commit with a later time, even if the clock went back and earlier times follow it. */
    private long lastRow(Instant time, Moment named) {
        lookFor(new Moment.AtTime(time), null);
        long[] found = requireNonNull(around.get(time));
        if (found[0] > 0 && found[1] > found[0]) {
            notices.give(
                    Notice.Kind.AMBIGUOUS_MOMENT,
                    table,
                    "commit times step back across " + named.spoken(notices.zone()) + ". It is taken to lie before"
                            + " the first commit with a later time. Give an LSN to be exact.");
        }
        return found[0] == 0 ? table.position().lastRow() : found[0] - 1;
    }

    private long lastRow(Lsn lsn, int era) {
        long last = eras.lastRow(era);
        Alias a = rows(table);
        Condition later = new Span(eras.firstRow(era) - 1, last, false)
                .includes(a)
                .and(a.get(ArchiveLayout.LSN).gt(literal(lsn)));
        long next = numbers(a, later.and(scope.apply(a)), DSL.min(a.number(ArchiveLayout.ROW)))[0];
        return next == 0 ? last : next - 1;
    }

    /** The era of an LSN's latest transaction or, if it has none, the latest era that passed it. */
    private int eraOf(Lsn lsn) {
        List<Integer> around = eras.passing(lsn);
        if (around.isEmpty()) {
            return lsn.isBefore(table.registration().startLsn()) ? 0 : eras.latest();
        }
        int era = around.get(around.size() - 1);
        if (around.size() > 1 && archive.tables().stream().noneMatch(other -> hasInItsLatestEra(other, lsn))) {
            long row = lastRowAt(table, lsn);
            era = row == 0 ? era : eras.ofRow(row);
        }
        if (era < eras.latest()
                && (era > 0 || around.size() > 1 || !lsn.isBefore(eras.endOf(0).beforeLsn()))) {
            saidUndone = true;
            notices.give(Notice.Kind.AMBIGUOUS_MOMENT, table, lsn + eras.isFromBeforeTheEndOf(era));
        } else if (around.size() > 1) {
            notices.give(
                    Notice.Kind.AMBIGUOUS_MOMENT,
                    table,
                    eras.whatEnded(era - 1) + " and passed " + lsn + " again. The latest is meant;"
                            + " give a time for an earlier one.");
        }
        return era;
    }

    private boolean hasInItsLatestEra(ArchivedTable other, Lsn lsn) {
        Eras its = new Eras(other);
        return its.latest() > 0 && lastRowAt(other, lsn) >= its.firstRow(its.latest());
    }

    private long lastRowAt(ArchivedTable other, Lsn lsn) {
        Alias a = rows(other);
        return numbers(a, a.get(ArchiveLayout.LSN).eq(literal(lsn)), DSL.max(a.number(ArchiveLayout.ROW)))[0];
    }

    private long[] numbers(Alias from, Condition where, Field<?>... aggregates) {
        return Sql.numbers(archive.warehouse(), select(from, where, aggregates));
    }

    private static Select<?> select(Alias from, Condition where, Field<?>... aggregates) {
        List<Field<?>> named = IntStream.range(0, aggregates.length)
                .<Field<?>>mapToObj(i -> aggregates[i].as("n" + i))
                .toList();
        return DSL.select(named).from(from.table()).where(where);
    }

    private Alias rows(ArchivedTable of) {
        return Alias.of(dialect().table(of.registration().archiveTable()), "a");
    }

    private Field<Object> literal(Lsn lsn) {
        return dialect().literal(lsn.bytes(), SqlType.LSN);
    }

    private Dialect dialect() {
        return archive.warehouse().dialect();
    }
}
