package dev.hindsight.load;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.source.Feed;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mapped table's archive, and its capture instances in one feed. {@link TableNames} finds them. */
public record TableIdentity(@Nullable ArchivedTable archived, List<CaptureInstance> instances) {
    /**
     * Whether the feed lists the table without its change file, and can be skipped: a later export has the table, or the
     * archive is past this one.
     */
    boolean wasNotExportedYet(Feed feed, boolean inLaterExport) {
        if (instances.stream().anyMatch(feed::holdsChangesOf)) {
            return false;
        }
        return archived == null
                ? inLaterExport
                : !feed.endLsn().isAfter(archived.position().lsn());
    }

    /** Whether a table with no instance was captured before, and is known not to be any more. */
    boolean isNoLongerCaptured(Feed feed) {
        return archived != null
                && (archived.shape().instanceObjectId() != null
                        || archived.shape().instanceCreated() != null)
                && feed.coverage().listsEveryInstance();
    }

    /** Why a table with no instance cannot be loaded. */
    public Failure missing(MappedTable mapped, Feed feed) {
        String place = feed.wording().subject();
        if (archived != null && isNoLongerCaptured(feed)) {
            return Failure.historyAtRisk(
                    mapped.name() + ": " + lostInstance(archived, feed).description()
                            + " Its history stays in the archive. Once it is captured again, run load --repair."
                            + " If it is gone for good, remove "
                            + (mapped.mappings().get(0).implied() ? "its join from " : "")
                            + mapped.mappings().get(0).file() + ".");
        }
        List<String> known = feed.instances().stream()
                .map(instance -> instance.table().toString())
                .distinct()
                .toList();
        return Failure.badInput(
                mapped.mappings().get(0).places().of("source") + ": " + place + " has no capture instance for "
                        + mapped.name() + ". " + feed.wording().remedyForMissingInstance(mapped.name())
                        + Suggestions.didYouMean(mapped.name().toString(), known));
    }

    static DetectedGap lostInstance(ArchivedTable table, Feed feed) {
        return new DetectedGap(
                Gap.Cause.REENABLED,
                "there is a gap after " + table.position().lsn() + ". "
                        + feed.wording().subject()
                        + " no longer has the capture instance " + table.shape().instanceName()
                        + ": the table was dropped, CDC was disabled on it, or the login lost its grant.");
    }
}
