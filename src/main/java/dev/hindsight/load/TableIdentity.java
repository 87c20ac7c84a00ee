package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.source.Feed;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Matches a mapped table with its archive and its capture instances, through renames of the source table. */
public record TableIdentity(@Nullable ArchivedTable archived, List<CaptureInstance> instances) {
    /** Finds the table in the first of these feeds. The later ones help if it has another name there. */
    public static TableIdentity of(TableName name, Archive archive, List<Feed> feeds) {
        Feed feed = feeds.get(0);
        List<CaptureInstance> named = feed.instancesOf(name);
        ArchivedTable archived = archive.find(name).orElse(null);
        if (archived != null) {
            return new TableIdentity(
                    archived,
                    named.isEmpty() ? siblings(feed, instance -> follows(archived.shape(), instance)) : named);
        }
        List<CaptureInstance> instances = named.isEmpty() ? underAnOlderName(name, feeds) : named;
        return new TableIdentity(
                archive.tables().stream()
                        .filter(table -> instances.stream().anyMatch(instance -> follows(table.shape(), instance)))
                        .filter(table -> named.isEmpty()
                                || feed.instancesOf(table.name()).isEmpty())
                        .findFirst()
                        .orElse(null),
                instances);
    }

    private static boolean follows(Shape shape, CaptureInstance instance) {
        return shape.isOf(instance)
                || (instance.sourceObjectId() != null
                        && instance.sourceObjectId().equals(shape.sourceObjectId()));
    }

    private static List<CaptureInstance> underAnOlderName(TableName name, List<Feed> feeds) {
        List<CaptureInstance> later = inLaterExports(name, feeds);
        return siblings(feeds.get(0), instance -> later.stream()
                .anyMatch(other ->
                        other.name().equals(instance.name()) && Objects.equals(other.objectId(), instance.objectId())));
    }

    /** Finds an instance that passes the test, and gives all the instances of its table. */
    private static List<CaptureInstance> siblings(Feed feed, Predicate<CaptureInstance> test) {
        return feed.instances().stream()
                .filter(test)
                .findFirst()
                .map(instance -> feed.instancesOf(instance.table()))
                .orElse(List.of());
    }

    static List<CaptureInstance> inLaterExports(TableName name, List<Feed> feeds) {
        for (Feed later : feeds.subList(1, feeds.size())) {
            try {
                if (!later.instancesOf(name).isEmpty()) {
                    return later.instancesOf(name);
                }
            } catch (Failure reportedWhenThatFeedIsLoaded) {
                break;
            }
        }
        return List.of();
    }

    /**
     * Whether the first feed lists the table without its change file, and can be skipped: a later export has the table,
     * or the archive is past this one.
     */
    boolean wasNotExportedYet(TableName name, List<Feed> feeds) {
        Feed feed = feeds.get(0);
        if (instances.stream().anyMatch(feed::holdsChangesOf)) {
            return false;
        }
        return archived == null
                ? !inLaterExports(name, feeds).isEmpty()
                : feed.end()
                        .filter(end -> end.lsn().isAfter(archived.position().lsn()))
                        .isEmpty();
    }

    /** Why a table with no instance cannot be loaded. */
    public Failure missing(MappedTable mapped, Feed feed) {
        String place = feed.wording().subject();
        if (archived != null
                && (archived.shape().instanceObjectId() != null
                        || archived.shape().instanceCreated() != null)
                && feed.coverage().listsEveryInstance()) {
            return Failure.historyAtRisk(mapped.name() + ": there is a gap after "
                    + archived.position().lsn() + ". " + place
                    + " no longer has the capture instance " + archived.shape().instanceName()
                    + ": the table was dropped, CDC was disabled on it,"
                    + " or the login lost its grant. Its history stays in the archive. Once it is captured again, run load --repair."
                    + " If it is gone for good, remove "
                    + mapped.mappings().get(0).file() + ".");
        }
        List<String> known = feed.instances().stream()
                .map(instance -> instance.table().toString())
                .distinct()
                .toList();
        return Failure.badInput(mapped.mappings().get(0).file() + ": source: " + place + " has no capture instance for "
                + mapped.name() + ". " + feed.wording().remedyForMissingInstance(mapped.name())
                + Suggestions.didYouMean(mapped.name().toString(), known));
    }
}
