package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Feed;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/**
 * Notices that the source was restored from a backup, so that its history is no longer the archive's.
 *
 * <p>A restored database hands out LSNs that it has used before, for other transactions. Reading on from the position
 * would then miss some changes and join the rest to a past that they never had. So the position remembers its commit,
 * with the time, and the database's identity. Each load looks for that commit again before it reads.
 *
 * <p>With the position at LSN 40, committed at 10:00:
 *
 * <pre>
 * the feed has                             verdict
 * 40 at 10:00                              the same history
 * 40 at 11:30                              restored: the LSN was used again
 * no 40, and a low watermark of 10         restored: cleanup cannot have taken it
 * no 40, and a low watermark of 55         no sign; {@link ReadPlanner} finds the gap
 * 35 as its highest LSN                    restored; on a readable secondary, only lag
 * a new recovery fork, and 40 at 10:00     a failover: the same history
 * a new recovery fork, and no 40           restored
 * </pre>
 *
 * <p>An export that was saved by 10:00 may end at 35, or have an earlier identity, simply because it is old. An export
 * may also lack mapping rows. In those cases {@link Continuity} compares its transactions with the archive's.
 */
record RestoreCheck(Feed feed, ArchivedTable table, CommitClock clock) {
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(1);

    static Optional<Gap> lastRestore(ArchivedTable table) {
        return table.restarts().stream().reduce((earlier, later) -> later);
    }

    static String otherTime(Commit commit, LocalDateTime archived) {
        return "it has " + commit.lsn() + " committed at " + commit.time() + ", and the archive has it at " + archived;
    }

    static String missing(Lsn lsn) {
        return "it no longer has the transaction at " + lsn + ", which cleanup has not reached";
    }

    /** Whether the feed shows the history that an earlier, repaired restore left behind. */
    boolean showsAbandonedHistory() {
        // A new database's clock may be behind the old one's, so its own exports are told by its name.
        Instant abandonedAt = lastRestore(table)
                .filter(gap -> gap.cause() != Gap.Cause.NEW_DATABASE
                        || !DatabaseCheck.canTell(feed, table)
                        || DatabaseCheck.difference(feed, table).isPresent())
                .map(Gap::afterTime)
                .orElse(null);
        return abandonedAt != null
                && feed.coverage().predates(abandonedAt.plus(CLOCK_SLACK), clock::of)
                && !confirmsThePosition();
    }

    /** Whether the feed still has the mapping row that the position was taken from. */
    boolean confirmsThePosition() {
        Lsn lsn = table.position().commitLsn();
        return lsn != null
                && feed.commitFrom(lsn)
                        .filter(commit -> commit.lsn().equals(lsn))
                        .filter(commit -> Overlap.sameTime(
                                commit.time(), requireNonNull(table.position().localCommitTime())))
                        .isPresent();
    }

    /**
     * What shows a restore, as part of a sentence, without reading any change.
     *
     * @param instances all of the table's, since the restore may have removed the one that the archive follows
     */
    Optional<String> evidence(List<CaptureInstance> instances) {
        Position position = table.position();
        Lsn lsn = position.commitLsn();
        Commit end = feed.end().orElse(null);
        if (lsn == null || end == null) {
            return Optional.empty();
        }
        boolean newer =
                !feed.coverage().predates(requireNonNull(position.commitTime()).plus(CLOCK_SLACK), clock::of);
        String identity = feed.database().identity();
        if (newer
                && identity != null
                && position.databaseIdentity() != null
                && !identity.equalsIgnoreCase(position.databaseIdentity())
                && !confirmsThePosition()) {
            return Optional.of("it is on a new recovery fork, without the commit at " + lsn);
        }
        if (end.lsn().isBefore(lsn)) {
            if (feed.database().secondary()) {
                throw Failure.tryAgain(
                        table.name() + ": this readable secondary lags. It has reached " + end.lsn()
                                + ", and the archive " + lsn + ". Load again once it has caught up.",
                        null);
            }
            return newer
                    ? Optional.of("its highest LSN, " + end.lsn() + ", is below the archive's position, " + lsn)
                    : Optional.empty();
        }
        Commit mapped = feed.commitFrom(lsn).orElse(end);
        LocalDateTime archived = requireNonNull(position.localCommitTime());
        if (mapped.lsn().equals(lsn)) {
            return Overlap.sameTime(mapped.time(), archived)
                    ? Optional.empty()
                    : Optional.of(otherTime(mapped, archived));
        }
        // Cleanup raises the watermark before it deletes mapping rows, so the watermark is read last.
        boolean retained = instances.stream()
                .flatMap(instance -> feed.recheck(instance).stream())
                .map(CaptureInstance::startLsn)
                .anyMatch(low -> low != null && !low.isAfter(lsn));
        return retained && feed.coverage().wouldListCommitAt(lsn) ? Optional.of(missing(lsn)) : Optional.empty();
    }
}
