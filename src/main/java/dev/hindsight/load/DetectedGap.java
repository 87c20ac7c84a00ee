package dev.hindsight.load;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Feed;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A break between the archive's history and the source's, which no repair has recorded as a {@link Gap} yet.
 *
 * @param description one or more sentences for messages
 * @param nearSide where it starts; null if that is the archive's position
 * @param skippedFrom after a restore, the start of the retained changes that are not read, because some of them are
 *     archived already; null if none is skipped
 */
record DetectedGap(Gap.Cause cause, String description, @Nullable Edge nearSide, @Nullable Lsn skippedFrom) {
    /** One side of a gap. */
    record Edge(Lsn lsn, @Nullable Instant time) {}

    DetectedGap(Gap.Cause cause, String description) {
        this(cause, description, null, null);
    }

    static DetectedGap restore(String evidence) {
        return new DetectedGap(
                Gap.Cause.RESTORED,
                "the source was restored, so its history has left the archive's: " + evidence + ".");
    }

    static DetectedGap anotherDatabase(String evidence) {
        return new DetectedGap(Gap.Cause.NEW_DATABASE, "the source is another database: " + evidence + ".");
    }

    static DetectedGap disagreement(Feed feed, String evidence, Edge nearSide) {
        return new DetectedGap(
                Gap.Cause.DISAGREED,
                "the export " + feed.name() + " disagrees with the archive, which may have a gap: " + evidence + ".",
                nearSide,
                null);
    }

    static DetectedGap of(OpenGap open) {
        return new DetectedGap(open.cause(), open.description(), new Edge(open.afterLsn(), open.afterTime()), null);
    }

    DetectedGap skippingFrom(Lsn lsn) {
        return new DetectedGap(cause, description, nearSide, lsn);
    }

    /** This gap and one that follows it, which a single repair closes. */
    DetectedGap and(@Nullable DetectedGap later) {
        return later == null
                ? this
                : new DetectedGap(cause, description + " Besides, " + later.description, nearSide, skippedFrom);
    }

    Edge nearSide(ArchivedTable table) {
        return nearSide == null
                ? new Edge(table.position().lsn(), table.position().commitTime())
                : nearSide;
    }

    Failure failure(ArchivedTable table, Feed feed) {
        String repair = " and appends the differences from a snapshot of the table.";
        String remedy =
                switch (cause) {
                    case CLEANUP, REENABLED ->
                        "Run load --repair. It keeps all earlier history, records the gap" + repair;
                    case RESTORED ->
                        "If the restore is meant to stay, run load --repair. It keeps the abandoned history, records the restore"
                                + repair;
                    case NEW_DATABASE ->
                        "Give each database a warehouse of its own: another warehouse.url, or another warehouse.schema in the same one."
                                + " Only if this one has taken the other's place for good, run"
                                + " load --repair --new-database. It keeps the old history, records the change"
                                + repair;
                    case DISAGREED ->
                        "A file was probably not copied whole. If it is one of that export's, copy it again and load."
                                + " Otherwise run load --repair. It keeps all earlier history, records the gap"
                                + repair;
                };
        String doubt = DatabaseCheck.canTell(feed, table) || cause == Gap.Cause.NEW_DATABASE
                ? ""
                : " Nothing shows whether this is another database with the same table, so check that first:"
                        + " a repair would join the two histories for good.";
        return Failure.historyAtRisk(table.name() + ": " + description + " Nothing more was archived for this table."
                + doubt + " " + remedy);
    }
}
