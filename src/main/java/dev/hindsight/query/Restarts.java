package dev.hindsight.query;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Matches the restores that several tables have on record. Each table records its own, and one that was mapped later, or
 * had not come as far as the backup, records none. Its rows are then placed by their time.
 *
 * <pre>
 * customer   commits to 10:00 | restored | from 12:00     its own gap: from that archive row on
 * city       commits to  9:30 | restored | from 12:00     the same restore, as the two gaps overlap
 * country    mapped at 13:00                              what committed after 10:00 came after it
 * </pre>
 */
final class Restarts {
    private Restarts() {}

    /** One restore or new database, and the gap by which each table, by its id, crossed it. */
    record Restart(Map<Integer, Gap> gaps) {
        /** Whether an archived row came after it. */
        Condition precedes(Dialect dialect, ArchivedTable table, Field<Long> row, Field<Object> time) {
            Gap own = gaps.get(table.id());
            return own != null ? row.ge(DSL.inline(own.firstRow())) : precedesTime(dialect, table, time);
        }

        /** Whether a commit of a table that has no gap for it came after it. */
        Condition precedesTime(Dialect dialect, ArchivedTable table, Field<Object> time) {
            Instant last = lastCommit();
            if (isAwaitedBy(table) || last == null) {
                return Sql.ONE.eq(isAwaitedBy(table) ? Sql.ZERO : Sql.ONE);
            }
            return time.gt(dialect.literal(LocalDateTime.ofInstant(last, ZoneOffset.UTC), SqlType.TIMESTAMP));
        }

        /** A later commit is not enough: the table may have been read further than the others, on the abandoned fork. */
        boolean precedesThePositionOf(ArchivedTable table, List<ArchivedTable> all) {
            Instant time = table.position().commitTime();
            boolean readSince = all.stream().anyMatch(other -> {
                Gap gap = gaps.get(other.id());
                return gap != null
                        && (isAfter(time, gap.repairedAt())
                                || !isAfter(other.position().commitTime(), time));
            });
            return gaps.containsKey(table.id()) || (!isAwaitedBy(table) && isBefore(time) && readSince);
        }

        boolean precedes(ArchivedTable table, Shape shape) {
            Gap own = gaps.get(table.id());
            if (own == null) {
                return !isAwaitedBy(table) && isBefore(shape.fromTime());
            }
            return (own.beforeLsn().equals(shape.fromLsn()) && Objects.equals(own.beforeTime(), shape.fromTime()))
                    || isAfter(shape.fromTime(), own.afterTime());
        }

        private boolean isBefore(@Nullable Instant time) {
            return lastCommit() == null || isAfter(time, lastCommit());
        }

        /** The last commit known to lie before it; null if a table without a gap of its own can only have begun later. */
        private @Nullable Instant lastCommit() {
            return gaps.values().stream()
                    .filter(gap -> gap.cause() == Gap.Cause.RESTORED)
                    .map(Gap::afterTime)
                    .filter(Objects::nonNull)
                    .max(Comparator.naturalOrder())
                    .orElse(null);
        }

        /** Whether a table has found this one too, and has not been repaired yet. */
        private boolean isAwaitedBy(ArchivedTable table) {
            OpenGap open = table.openGap();
            return open != null
                    && open.cause().restartsLog()
                    && gaps.values().stream()
                            .anyMatch(gap -> gap.repairedAt().isAfter(open.foundAt())
                                    || Objects.equals(gap.afterTime(), open.afterTime())
                                    || isAfter(gap.beforeTime(), open.afterTime()));
        }

        String describe(List<ArchivedTable> tables) {
            return tables.stream()
                    .map(table -> gaps.containsKey(table.id())
                            ? "gap "
                                    + Objects.requireNonNull(gaps.get(table.id()))
                                            .number()
                            : isAwaitedBy(table) ? "not yet" : "after " + lastCommit())
                    .collect(Collectors.joining(", "));
        }
    }

    /** Oldest first. */
    static List<Restart> of(List<ArchivedTable> tables) {
        List<Restart> restarts = new ArrayList<>();
        for (ArchivedTable table : tables) {
            int next = 0;
            for (Gap gap : table.gaps()) {
                if (gap.cause().restartsLog()) {
                    next = place(restarts, next, gap) + 1;
                }
            }
        }
        return restarts;
    }

    /** Gives a gap to the restarts that it crossed, from an index on, or else to a new one. Returns the last one's index. */
    private static int place(List<Restart> restarts, int from, Gap gap) {
        int at = from;
        while (at < restarts.size()
                && !crossed(restarts.get(at), gap)
                && restarts.get(at).gaps().values().stream()
                        .anyMatch(other -> other.repairedAt().isBefore(gap.repairedAt()))) {
            at++;
        }
        if (at == restarts.size() || !crossed(restarts.get(at), gap)) {
            restarts.add(at, new Restart(new HashMap<>()));
        }
        restarts.get(at).gaps().put(gap.tableId(), gap);
        // A table that lagged may have crossed several with one gap.
        while (at + 1 < restarts.size()
                && restarts.get(at + 1).gaps().values().stream().anyMatch(other -> overlap(gap, other))) {
            restarts.get(++at).gaps().put(gap.tableId(), gap);
        }
        return at;
    }

    private static boolean crossed(Restart restart, Gap gap) {
        return restart.gaps().values().stream()
                .anyMatch(other -> overlap(gap, other)
                        || (gap.afterLsn().equals(other.afterLsn())
                                && Objects.equals(gap.afterTime(), other.afterTime()))
                        || (gap.beforeLsn().equals(other.beforeLsn())
                                && Objects.equals(gap.beforeTime(), other.beforeTime())));
    }

    private static boolean overlap(Gap one, Gap other) {
        return isAfter(one.beforeTime(), other.afterTime()) && isAfter(other.beforeTime(), one.afterTime());
    }

    private static boolean isAfter(@Nullable Instant time, @Nullable Instant other) {
        return time != null && other != null && time.isAfter(other);
    }
}
