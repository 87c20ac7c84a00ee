package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.ArchiveLayout;
import dev.hindsight.archive.ArchivedTable;
import dev.hindsight.archive.Gap;
import dev.hindsight.archive.Origin;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Warehouse;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * How a feed's retained changes compare with the archive's, transaction by transaction.
 *
 * @param lastShared the highest LSN that both have at the same time; zero if there is none
 * @param conflict the first transaction that the archive lacks or has at another time, as a sentence
 */
record Overlap(Lsn lastShared, Optional<String> conflict) {
    private static final Duration DATETIME_TICK = Duration.ofMillis(4);

    /** Compares the changes above one LSN and up to another with the history since the last restore. */
    static Overlap of(Warehouse warehouse, ArchivedTable table, InstanceReader reader, Lsn after, Lsn upTo) {
        long firstRow = RestoreCheck.lastRestore(table).map(Gap::firstRow).orElse(1L);
        Alias a = Alias.of(
                table.rows(warehouse.dialect(), firstRow - 1, table.position().lastRow()), "a");
        Select<?> archived = DSL.select(a.get(ArchiveLayout.LSN), a.get(ArchiveLayout.LOCAL_COMMIT_TIME))
                .from(a.table())
                .where(ArchiveLayout.isOf(a, Origin.CHANGE))
                .and(a.get(ArchiveLayout.ROW).eq(a.get(ArchiveLayout.TRANSACTION)))
                .and(a.get(ArchiveLayout.LSN).gt(warehouse.dialect().literal(after.bytes(), SqlType.LSN)))
                .orderBy(a.get(ArchiveLayout.ROW));
        return reader.feed().retrying(() -> {
            try (Rows rows = warehouse.query(archived, List.of(SqlType.LSN, SqlType.TIMESTAMP))) {
                Merge merge = new Merge(rows, table);
                reader.readAll(after, upTo, change -> merge.accept(change.commit()));
                return new Overlap(merge.lastShared, Optional.ofNullable(merge.conflict));
            }
        });
    }

    /** Some tools save a time without its fraction. */
    static boolean sameTime(LocalDateTime left, LocalDateTime right) {
        Duration tolerance = left.getNano() == 0 || right.getNano() == 0 ? Duration.ofSeconds(1) : DATETIME_TICK;
        return Duration.between(left, right).abs().compareTo(tolerance) < 0;
    }

    private static final class Merge {
        private final Rows rows;
        private final ArchivedTable table;
        private @Nullable Commit archived;
        private Lsn seen = Lsn.ZERO;
        private Lsn lastShared = Lsn.ZERO;
        private @Nullable String conflict;

        Merge(Rows rows, ArchivedTable table) {
            this.rows = rows;
            this.table = table;
            archived = next();
        }

        private @Nullable Commit next() {
            @Nullable Object[] row = rows.next();
            return row == null
                    ? null
                    : Commit.at(Lsn.of((byte[]) requireNonNull(row[0])), (LocalDateTime) requireNonNull(row[1]));
        }

        void accept(Commit commit) {
            if (commit.lsn().equals(seen)) {
                return;
            }
            seen = commit.lsn();
            while (archived != null && archived.lsn().isBefore(seen)) {
                archived = next();
            }
            if (archived != null && archived.lsn().equals(seen)) {
                if (sameTime(archived.time(), commit.time())) {
                    lastShared = seen;
                } else if (conflict == null) {
                    conflict = RestoreCheck.otherTime(commit, archived.time());
                }
            } else if (conflict == null
                    && table.gaps().stream()
                            .noneMatch(gap -> seen.isAfter(gap.afterLsn()) && seen.isBefore(gap.beforeLsn()))) {
                conflict = "it has a transaction at " + seen + " that the archive passed without seeing";
            }
        }
    }
}
