package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds, for many instances in one round trip, which have no new change, so that each of those costs no trip of its
 * own. Tables that are loaded together share a position, so all are asked about the first one's range.
 */
final class QuietInstances {
    /**
     * An instance without changes above an LSN.
     *
     * @param afterwards the catalog's entry, read after the range was found empty: its low watermark tells a quiet
     *     table from one whose changes cleanup has just taken
     */
    private record EmptyRange(Lsn after, CaptureInstance afterwards) {}

    private final ChangeReader changes;
    private final Catalog catalog;
    private final Lsn end;
    private final Map<String, CaptureInstance> unasked = new LinkedHashMap<>();
    private final Map<String, EmptyRange> emptyRanges = new HashMap<>();

    QuietInstances(ChangeReader changes, Catalog catalog, List<CaptureInstance> instances, Lsn end) {
        this.changes = changes;
        this.catalog = catalog;
        this.end = end;
        instances.forEach(instance -> unasked.put(instance.name(), instance));
    }

    /** If the range is known to be empty, the instance as the catalog had it after that was found. */
    synchronized Optional<CaptureInstance> ifQuiet(CaptureInstance instance, Lsn after, Lsn upTo) {
        if (upTo.isAfter(end)) {
            return Optional.empty();
        }
        if (unasked.remove(instance.name()) != null) {
            probe(instance, after);
        }
        return Optional.ofNullable(emptyRanges.get(instance.name()))
                .filter(range -> !after.isBefore(range.after()))
                .map(EmptyRange::afterwards);
    }

    private void probe(CaptureInstance first, Lsn after) {
        List<CaptureInstance> asked = Stream.concat(Stream.of(first), unasked.values().stream())
                .filter(instance ->
                        instance.startLsn() != null && !instance.startLsn().isAfter(after.next()))
                .limit(Prefetched.INSTANCES_PER_TRIP)
                .toList();
        if (asked.size() < 2) {
            return;
        }
        asked.forEach(instance -> unasked.remove(instance.name()));
        Set<String> quiet = changes.quietAmong(asked, after, end);
        if (!quiet.isEmpty()) {
            catalog.instances().stream()
                    .filter(instance -> quiet.contains(instance.name()))
                    .forEach(instance -> emptyRanges.put(instance.name(), new EmptyRange(after, instance)));
        }
    }
}
