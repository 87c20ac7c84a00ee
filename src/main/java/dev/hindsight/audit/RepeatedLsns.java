package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.Lsn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The LSNs that the source's log has passed more than once, as far as any table's archive shows. */
public final class RepeatedLsns {
    private final List<Eras> restarted;

    RepeatedLsns(Archive archive) {
        restarted = archive.tables().stream()
                .map(Eras::new)
                .filter(eras -> eras.latest() > 0)
                .toList();
    }

    /** Whether the log ever started anew, so that an LSN alone is no sure name for a commit. */
    public boolean arePossible() {
        return !restarted.isEmpty();
    }

    public boolean has(@Nullable Lsn lsn) {
        return lsn != null
                && arePossible()
                && restarted.stream().anyMatch(eras -> eras.passing(lsn).size() > 1);
    }
}
