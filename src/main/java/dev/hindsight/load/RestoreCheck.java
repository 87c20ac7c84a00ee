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

/** Notices that the source's history is no longer the one that the archive has been following. */
record RestoreCheck(Feed feed, ArchivedTable table, CommitClock clock) {
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(1);

    static Optional<Gap> lastRestore(ArchivedTable table) {
        return table.gaps().stream()
                .filter(gap -> gap.cause() == Gap.Cause.RESTORED)
                .reduce((earlier, later) -> later);
    }

    static String otherTime(Commit commit, LocalDateTime archived) {
        return "it has " + commit.lsn() + " committed at " + commit.time() + ", and the archive has it at " + archived;
    }

    static String missing(Lsn lsn) {
        return "it no longer has the transaction at " + lsn + ", which cleanup has not reached";
    }

    /** Whether this is an export from before a restore that has been repaired. */
    boolean isAbandoned() {
        Instant abandonedAt = lastRestore(table).map(Gap::afterTime).orElse(null);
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

    /** What shows a restore without reading changes, given the table's instances: it may have undone ours. */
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
                && !identity.equals(position.databaseIdentity())) {
            return Optional.of("its backup family or recovery fork has changed");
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
