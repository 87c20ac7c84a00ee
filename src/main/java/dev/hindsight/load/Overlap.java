package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.source.Feed;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Warehouse;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Compares the changes that a feed retains with the archive's, transaction by transaction. Ranges include both ends. */
record Overlap(Warehouse warehouse, ArchivedTable table, InstanceReader reader) {
    private static final Duration DATETIME_TICK = Duration.ofMillis(4);

    /** Some tools save a time without its fraction. */
    static boolean sameTime(LocalDateTime left, LocalDateTime right) {
        Duration tolerance = left.getNano() == 0 || right.getNano() == 0 ? Duration.ofSeconds(1) : DATETIME_TICK;
        return Duration.between(left, right).abs().compareTo(tolerance) < 0;
    }

    /** The highest of the feed's transactions that was ever archived; zero if none was. */
    Lsn lastShared(Lsn from, Lsn upTo) {
        Lsn[] last = {Lsn.ZERO};
        merge(0, from, upTo, (commit, archived) -> last[0] = archived ? commit.lsn() : last[0]);
        return last[0];
    }

    /** A transaction on which an export and the history since the last restore disagree, as a sentence. */
    Optional<String> firstConflict(Lsn from, Lsn upTo) {
        long afterRow =
                RestoreCheck.lastRestore(table).map(gap -> gap.firstRow() - 1).orElse(0L);
        try (ArchivedCommits archived = new ArchivedCommits(afterRow, from, upTo)) {
            for (Commit commit = archived.take(); commit != null; commit = archived.take()) {
                Optional<String> conflict = inMapping(commit);
                if (conflict.isPresent()) {
                    return conflict;
                }
            }
        }
        List<String> unseen = new ArrayList<>();
        merge(afterRow, from, upTo, (commit, archived) -> {
            Lsn lsn = commit.lsn();
            if (!archived
                    && unseen.isEmpty()
                    && table.gaps().stream()
                            .noneMatch(gap -> lsn.isAfter(gap.afterLsn()) && lsn.isBefore(gap.beforeLsn()))) {
                unseen.add("it has a transaction at " + lsn + " that the archive passed without seeing"
                        + " (if this export only came later than a newer one, move it away instead)");
            }
        });
        return unseen.stream().findFirst();
    }

    /** Looks for an archived commit in the feed. Its absence counts only where neither cleanup nor a late start explains it. */
    private Optional<String> inMapping(Commit archived) {
        Feed feed = reader.feed();
        Commit mapped = feed.commitFrom(archived.lsn()).orElse(archived);
        if (mapped.lsn().equals(archived.lsn())) {
            return sameTime(mapped.time(), archived.time())
                    ? Optional.empty()
                    : Optional.of(RestoreCheck.otherTime(mapped, archived.time()));
        }
        boolean hole = reader.instance().startLsn() != null
                && feed.commitFrom(Lsn.ZERO)
                        .filter(first -> first.lsn().isBefore(archived.lsn()))
                        .isPresent();
        return hole ? Optional.of(RestoreCheck.missing(archived.lsn())) : Optional.empty();
    }

    /** Gives each of the feed's transactions, and whether the archive has it among the rows numbered above {@code afterRow}. */
    private void merge(long afterRow, Lsn from, Lsn upTo, BiConsumer<Commit, Boolean> action) {
        reader.feed().retrying(() -> {
            try (ArchivedCommits archived = new ArchivedCommits(afterRow, from, upTo)) {
                Lsn[] seen = {Lsn.ZERO};
                reader.readAll(from.previousOrZero(), upTo, change -> {
                    if (!change.commit().lsn().equals(seen[0])) {
                        seen[0] = change.commit().lsn();
                        action.accept(change.commit(), archived.reach(change.commit()));
                    }
                });
                return seen[0];
            }
        });
    }

    /** The archive's transactions in the order of their LSNs, which repeat after a restore. */
    private final class ArchivedCommits implements AutoCloseable {
        private final Rows rows;
        private @Nullable Commit next;
        private boolean ended;

        ArchivedCommits(long afterRow, Lsn from, Lsn upTo) {
            Dialect dialect = warehouse.dialect();
            Alias a = Alias.of(table.rows(dialect, afterRow, table.position().lastRow()), "a");
            Field<Object> lsn = a.get(ArchiveLayout.LSN);
            rows = warehouse.query(
                    DSL.select(lsn, a.get(ArchiveLayout.LOCAL_COMMIT_TIME))
                            .from(a.table())
                            .where(ArchiveLayout.isOf(a, Origin.CHANGE))
                            .and(a.get(ArchiveLayout.ROW).eq(a.get(ArchiveLayout.TRANSACTION)))
                            .and(lsn.between(
                                    dialect.literal(from.bytes(), SqlType.LSN),
                                    dialect.literal(upTo.bytes(), SqlType.LSN)))
                            .orderBy(lsn),
                    List.of(SqlType.LSN, SqlType.TIMESTAMP));
            take();
        }

        @Nullable
        Commit take() {
            Commit taken = next;
            @Nullable Object[] row = ended ? null : rows.next();
            ended = row == null;
            next = row == null
                    ? null
                    : Commit.at(Lsn.of((byte[]) requireNonNull(row[0])), (LocalDateTime) requireNonNull(row[1]));
            return taken;
        }

        /** Moves past a commit's LSN, and tells whether that very commit was there. */
        boolean reach(Commit commit) {
            boolean found = false;
            while (next != null && !next.lsn().isAfter(commit.lsn())) {
                found |= next.lsn().equals(commit.lsn()) && sameTime(next.time(), commit.time());
                take();
            }
            return found;
        }

        @Override
        public void close() {
            rows.close();
        }
    }
}
