package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.KeyRange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds one table's scans while a feed is loaded: one of the whole table, or consecutive ranges of it. A scan that needs a wait
 * for capture is only asked for here. {@link ScanRounds} makes it, and says when capture has passed it.
 */
final class SnapshotCache implements AutoCloseable {
    /** A scan is made again if cleanup or DDL spoils it while capture is awaited. */
    private static final int MOST_SCANS = 4;

    /**
     * What is being scanned.
     *
     * @param key as in {@link KeyRange#key}; null for the whole table, to be compared with the archive
     * @param database changes with a restore, which may undo what a scan showed
     */
    private record Request(InstanceReader reader, @Nullable List<String> key, @Nullable String database) {
        Request(InstanceReader reader, @Nullable List<String> key) {
            this(reader, key, reader.feed().database().identity());
        }

        boolean isSameAs(Request other) {
            return Snapshot.haveSameSource(reader, other.reader)
                    && Objects.equals(key, other.key)
                    && Objects.equals(database, other.database);
        }
    }

    /** @param mark the number of the mark that capture must pass */
    private record Held(Snapshot snapshot, int mark) {}

    private final Reporter reporter;
    private final Deque<Held> held = new ArrayDeque<>();
    private @Nullable Request request;
    private boolean wantsScan;
    private KeyRange.@Nullable Bound resumeAfter;
    private long rowsSoFar;
    private int marksPassed;
    private int spoiled;
    private @Nullable Consumer<Snapshot> archiver;

    SnapshotCache(Reporter reporter) {
        this.reporter = reporter;
    }

    /** The whole table. Empty if it must be scanned, and capture awaited, first. */
    Optional<Snapshot> of(InstanceReader reader) {
        boolean whole = request != null && request.key() == null;
        if (!whole || held.isEmpty() || !held.element().snapshot().isUsableFor(reader)) {
            startOver(new Request(reader, null));
            if (!reader.feed().snapshots().scansAheadOfCapture()) {
                add(nextScan().get(), 0);
            }
        }
        return hasPassed(held.peekFirst()) ? Optional.of(held.element().snapshot()) : Optional.empty();
    }

    /**
     * Has the table scanned in ranges, from where its archive says. The archive has reached the feed's end.
     *
     * @return whether capture has passed the last of them
     */
    boolean inRanges(InstanceReader reader, ArchivedTable table, Supplier<Optional<KeyRange.Bound>> reached) {
        Request wanted = new Request(
                reader, table.registration().keyIsIndex() ? table.registration().key() : List.of());
        if (request == null || !request.isSameAs(wanted)) {
            startOver(wanted);
            resumeAfter = reached.get().orElse(null);
            rowsSoFar = resumeAfter == null ? 0 : table.position().lastRow();
        }
        request = wanted;
        return !wantsScan && hasPassed(held.peekLast());
    }

    private void startOver(Request wanted) {
        boolean wasted = !held.isEmpty() && wanted.reader().feed().snapshots().scansAheadOfCapture();
        discard();
        if (wasted && ++spoiled == MOST_SCANS) {
            throw Failure.tryAgain(
                    "The source kept changing its capture instances while a snapshot was taken. Load again.", null);
        }
        request = wanted;
        wantsScan = true;
    }

    private boolean hasPassed(@Nullable Held scan) {
        return scan != null && scan.mark() <= marksPassed;
    }

    /** Says how to archive the ranges that capture has passed, at the next {@link #archiveRanges}. */
    void archiveRangesWith(Consumer<Snapshot> action) {
        archiver = action;
    }

    /** Asks nothing of the source, so the next range may be scanned meanwhile. */
    void archiveRanges() {
        Consumer<Snapshot> action = archiver;
        archiver = null;
        while (action != null && hasPassed(held.peekFirst())) {
            try (Snapshot range = held.remove().snapshot()) {
                action.accept(range);
            }
            spoiled = 0;
        }
    }

    boolean wantsScan() {
        return wantsScan;
    }

    /** The scan that is wanted, for any thread to make. */
    Supplier<Snapshot> nextScan() {
        InstanceReader reader = requireNonNull(request).reader();
        List<String> key = request.key();
        KeyRange.Bound after = resumeAfter;
        long done = rowsSoFar;
        return () ->
                key == null ? Snapshot.take(reader, reporter) : Snapshot.takeRange(reader, key, after, done, reporter);
    }

    /** Takes the result of {@link #nextScan}. */
    void add(Snapshot snapshot, int mark) {
        held.add(new Held(snapshot, mark));
        resumeAfter = snapshot.end().map(KeyRange.End::bound).orElse(null);
        wantsScan = resumeAfter != null;
        rowsSoFar += snapshot.size();
    }

    void capturePassed(int marks) {
        marksPassed = marks;
    }

    /** The temporary space that it takes. */
    long bytes() {
        return held.stream().mapToLong(scan -> scan.snapshot().bytes()).sum();
    }

    private void discard() {
        held.forEach(scan -> scan.snapshot().close());
        held.clear();
        request = null;
        wantsScan = false;
        archiver = null;
    }

    @Override
    public void close() {
        discard();
        spoiled = 0;
    }
}
