package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Reporter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table's snapshot for the feed in hand. A server's is asked for, taken beside the others, and then awaited. */
final class Snapshots implements AutoCloseable {
    private final Reporter reporter;
    private @Nullable Snapshot held;
    private @Nullable InstanceReader wanted;

    Snapshots(Reporter reporter) {
        this.reporter = reporter;
    }

    /** Empty if the table must first be scanned. */
    Optional<Snapshot> of(InstanceReader reader) {
        if (held != null && held.serves(reader)) {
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
