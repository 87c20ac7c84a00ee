package dev.hindsight.load;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.source.Feed;
import java.util.Objects;
import java.util.Optional;

/** Finds where a feed's changes part from those archived, and where to go on from after a restore. */
record Divergence(LoadContext context, MappedTable mapped, Feed feed, Continuity continuity, ArchivedTable table) {
    boolean isOlderExport() {
        return feed.coverage().predates(table.position().lsn());
    }

    /**
     * Compares an export's changes with the archive's, if it is older or anything else leaves a doubt.
     *
     * @return the first disagreement
     */
    Optional<String> inExport(boolean doubtful) {
        boolean older = isOlderExport();
        if (!older && !doubtful) {
            return Optional.empty();
        }
        return continuity.current(table).flatMap(instance -> {
            Lsn adopted = table.shapes().stream()
                    .filter(shape -> shape.isOf(instance))
                    .map(Shape::fromLsn)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            Lsn restored = RestoreCheck.lastRestore(table).map(Gap::beforeLsn).orElse(Lsn.ZERO);
            Lsn from = adopted.max(restored).max(instance.lowWatermark());
            Lsn upTo = older ? continuity.end() : table.position().lastChangeLsn();
            boolean overlaps = !from.isAfter(upTo)
                    && feed.commitFrom(from)
                            .filter(commit -> !commit.lsn().isAfter(upTo))
                            .isPresent();
            return overlaps ? overlap(instance).firstConflict(from, upTo) : Optional.empty();
        });
    }

    private Overlap overlap(CaptureInstance instance) {
        return new Overlap(
                context.archive().warehouse(), table, new InstanceReader(feed, instance, mapped.choice(table), null));
    }

    /** Starts at the low watermark, or at the end if that would archive retained changes twice. */
    Course afterRestore(String evidence) {
        String what = "the source was restored, so its history has left the archive's: " + evidence + ".";
        Course.Loss loss = new Course.Loss(Gap.Cause.RESTORED, what);
        if (!context.mayRepair(loss.cause())) {
            throw loss.failure(table);
        }
        Lsn end = continuity.end();
        CaptureInstance oldest = continuity.reaching(Lsn.ZERO);
        Lsn low = oldest.lowWatermark();
        Lsn lastShared = overlap(oldest).lastShared(low, end);
        if (lastShared.equals(Lsn.ZERO)) {
            return continuity.resuming(
                    oldest,
                    oldest.startLsn() == null
                            ? feed.commitFrom(low).map(Commit::lsn).orElse(low)
                            : low,
                    loss);
        }
        CaptureInstance instance = continuity.reaching(end);
        return new Course(
                instance,
                lastShared.equals(end) ? end.next() : end,
                end,
                new Course.Loss(loss.cause(), what, instance.lowWatermark()));
    }
}
