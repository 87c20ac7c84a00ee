package dev.hindsight.setup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Commit;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Feed;
import dev.hindsight.source.extract.ExtractSource;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares the newest export in a folder with the server, to tell whether the next export needs a snapshot. */
final class EarlierExport {
    private static final Reporter SILENT = new Reporter() {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {}
    };

    private final List<Feed> exports;
    private final Feed live;

    EarlierExport(Path folder, Feed live) {
        exports = new ExtractSource(
                        new SourceSettings.Extracts(folder, StandardCharsets.UTF_8, null, null, false), SILENT)
                .feeds();
        this.live = live;
    }

    /** Whether a table's changes continue from it with no gap, restore or new instance, so that a load needs no snapshot. */
    boolean continuesInto(List<CaptureInstance> instances) {
        try {
            Feed earlier = exports.isEmpty() ? null : exports.get(exports.size() - 1);
            Commit end = earlier == null ? null : earlier.end().orElse(null);
            return earlier != null
                    && end != null
                    && Objects.equals(
                            earlier.database().identity(), live.database().identity())
                    && areSame(earlier.instancesOf(instances.get(0).table()), instances)
                    && instances.stream().noneMatch(instance -> requireNonNull(instance.startLsn())
                            .isAfter(end.lsn().next()))
                    && live.commitFrom(end.lsn())
                            .filter(commit -> commit.lsn().equals(end.lsn())
                                    && commit.time().equals(end.time()))
                            .isPresent();
        } catch (Failure unreadable) {
            // A snapshot that was not needed does no harm.
            return false;
        }
    }

    static boolean areSame(List<CaptureInstance> some, List<CaptureInstance> others) {
        return identities(some).equals(identities(others));
    }

    private static Set<String> identities(List<CaptureInstance> instances) {
        return instances.stream()
                .map(instance -> instance.objectId() + " " + instance.created() + " " + instance.name())
                .collect(Collectors.toSet());
    }
}
