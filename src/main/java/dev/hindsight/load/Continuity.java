package dev.hindsight.load;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import dev.hindsight.source.Feed;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses among a table's capture instances, and finds where their changes fail to join the archive's. */
final class Continuity {
    /** Cleanup can make two instances' low watermarks equal, so the date decides. */
    private static final Comparator<CaptureInstance> OLDEST_FIRST = Comparator.comparing(
                    CaptureInstance::created, Comparator.nullsFirst(Comparator.<LocalDateTime>naturalOrder()))
            .thenComparing(CaptureInstance::lowWatermark);

    private final Feed feed;
    private final List<CaptureInstance> instances;
    private final Lsn end;

    /** There is at least one instance. */
    Continuity(Feed feed, List<CaptureInstance> listed) {
        this.feed = feed;

        List<CaptureInstance> started = listed.stream()
                .filter(feed.coverage()::captureHasStarted)
                .sorted(OLDEST_FIRST)
                .toList();
        if (started.isEmpty()) {
            throw Failure.tryAgain(
                    listed.get(0).table() + ": capture has not started for the instance "
                            + listed.get(0).name()
                            + ". That can take five minutes after it is enabled. If it lasts, run doctor.",
                    null);
        }
        instances = started;
        end = feed.endLsn();
    }

    List<CaptureInstance> instances() {
        return instances;
    }

    Lsn end() {
        return end;
    }

    CaptureInstance newest() {
        return instances.get(instances.size() - 1);
    }

    Optional<CaptureInstance> current(ArchivedTable table) {
        return instances.stream().filter(table.shape()::isOf).findFirst();
    }

    /** The instance that reaches furthest back; of two that reach an LSN, the newer. */
    CaptureInstance reaching(Lsn lsn) {
        List<CaptureInstance> readable =
                instances.stream().filter(feed::holdsChangesOf).toList();
        return (readable.isEmpty() ? instances : readable)
                .stream()
                        .reduce((older, newer) -> newer.lowWatermark()
                                        .isAfter(older.lowWatermark().max(lsn))
                                ? older
                                : newer)
                        .orElseThrow();
    }

    Course from(ArchivedTable table) {
        Position position = table.position();
        Lsn next = position.lsn().next();
        // Nothing is archived above the last change, so any instance can be read from there without doubling.
        Lsn unread = position.lastChangeLsn().next();
        CaptureInstance current = current(table).orElse(null);
        if (current == null) {
            return afterLosingTheInstance(table, next, unread);
        }
        CaptureInstance successor = newest() != current && feed.holdsChangesOf(newest()) ? newest() : null;
        if (successor != null
                && !successor.lowWatermark().isAfter(next)
                && !successor.lowWatermark().isAfter(end)) {
            return new Course(successor, successor.lowWatermark().max(unread), end, null);
        }
        if (!current.lowWatermark().isAfter(next)) {
            Lsn from = feed.coverage().resumeAt(current, position.lsn(), position.lastChangeLsn());
            return new Course(
                    current,
                    from,
                    successor == null ? end : end.min(successor.lowWatermark().previousOrZero()),
                    null);
        }
        CaptureInstance oldest = reaching(Lsn.ZERO);
        return resuming(
                oldest,
                oldest.lowWatermark(),
                new Course.Loss(
                        Gap.Cause.CLEANUP,
                        "CDC cleanup has made a gap: " + missing(position, oldest.lowWatermark())
                                + ", the low watermark of " + oldest.name() + ", are lost."));
    }

    private Course afterLosingTheInstance(ArchivedTable table, Lsn next, Lsn unread) {
        Shape shape = table.shape();
        CaptureInstance heir = reaching(next);
        boolean sameName = heir.name().equalsIgnoreCase(shape.instanceName());
        if (!sameName && shape.sharesTableWith(heir) && !heir.lowWatermark().isAfter(next)) {
            return new Course(heir, heir.lowWatermark().max(unread), end, null);
        }
        String event = !shape.sharesTableWith(heir)
                ? "another table has taken this name"
                : sameName
                        ? "the capture instance " + heir.name() + " was disabled and enabled again"
                        : "the capture instance " + shape.instanceName() + " was disabled before " + heir.name()
                                + " could take over";
        Lsn from = heir.lowWatermark().max(next);
        return resuming(
                heir,
                from,
                new Course.Loss(
                        Gap.Cause.REENABLED,
                        event + ", which leaves a gap: " + missing(table.position(), from) + " are lost."));
    }

    /** A course after a loss. It stops where a newer instance starts. */
    Course resuming(CaptureInstance instance, Lsn from, Course.Loss loss) {
        return new Course(
                instance,
                from,
                instance == newest()
                        ? end
                        : end.min(newest().lowWatermark().max(from).previousOrZero()),
                loss);
    }

    private static String missing(Position position, Lsn before) {
        return "any changes after " + position.lsn()
                + (position.commitTime() == null ? "" : " (" + position.commitTime() + ")") + " and before " + before;
    }
}
