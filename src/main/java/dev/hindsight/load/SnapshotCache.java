package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Reporter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds one table's snapshot while a feed is loaded. A scan that needs a wait for capture is only noted here, so that the
 * {@link Load} can scan all such tables and then wait once.
 */
final class SnapshotCache implements AutoCloseable {
    private final Reporter reporter;
    private @Nullable Snapshot held;
    private @Nullable InstanceReader wanted;

    SnapshotCache(Reporter reporter) {
        this.reporter = reporter;
    }

    /** Empty if {@link #scan} must be called, and capture awaited, first. */
    Optional<Snapshot> of(InstanceReader reader) {
        if (held != null && held.isUsableFor(reader)) {
            return Optional.of(held);
        }
        wanted = reader;
        if (!reader.feed().snapshots().scansAheadOfCapture()) {
            scan();
            return Optional.of(requireNonNull(held));
        }
        return Optional.empty();
    }

    void scan() {
        InstanceReader reader = requireNonNull(wanted);
        close();
        held = Snapshot.take(reader, reporter);
    }

    @Override
    public void close() {
        if (held != null) {
            held.close();
        }
        held = null;
        wanted = null;
    }
}
