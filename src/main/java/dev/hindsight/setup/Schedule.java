package dev.hindsight.setup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.operate.Run;
import dev.hindsight.output.Text;
import dev.hindsight.setup.Finding.Check;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time between loads, which CDC's retention must outlast.
 *
 * @param basis how that is known, as the end of a sentence
 */
record Schedule(Duration usual, Duration longest, String basis) {
    private static final Duration NIGHTLY = Duration.ofDays(1);
    private static final Duration SERVER_DEFAULT = Duration.ofDays(3);
    private static final Duration MOST_RETENTION = Duration.ofMinutes(52_494_800);

    /** Retention should outlast two loads that fail. */
    private static final int INTERVALS_TO_COVER = 3;

    /** {@code runs} are the newest first. */
    static Schedule of(@Nullable Duration planned, List<Run> runs, Instant now) {
        if (planned != null) {
            return new Schedule(planned, planned, "loads are planned every " + Text.of(planned));
        }
        List<Duration> gaps = new ArrayList<>();
        Instant next = now;
        for (Run run : runs) {
            if (run.isLoad() && Integer.valueOf(0).equals(run.exitStatus())) {
                gaps.add(Duration.between(requireNonNull(run.finishedAt()), next));
                next = run.startedAt();
            }
        }
        if (gaps.size() < 2) {
            return new Schedule(NIGHTLY, NIGHTLY, "loads are assumed to be daily (--interval says otherwise)");
        }
        Duration longest = Collections.max(gaps);
        List<Duration> closed = gaps.stream().skip(1).sorted().toList();
        return new Schedule(
                closed.get(closed.size() / 2), longest, "the last loads were up to " + Text.of(longest) + " apart");
    }

    /** {@code grants} would let the login see the retention. */
    Finding retention(
            @Nullable Duration reported, @Nullable Duration configured, boolean noCleanup, List<String> grants) {
        if (noCleanup) {
            return Check.RETENTION.warning(
                    "There is no cleanup job, so the change tables grow for ever, unless something else trims them.",
                    DbaScript.job("add", "cleanup"));
        }
        Duration kept = reported == null ? configured : reported;
        Duration wanted = Collections.min(List.of(
                MOST_RETENTION, Collections.max(List.of(SERVER_DEFAULT, longest.multipliedBy(INTERVALS_TO_COVER)))));
        if (kept == null) {
            return Check.RETENTION.unknown(
                    "How long CDC keeps changes cannot be seen. SQL Server's default is 3 days, and " + basis
                            + ". Ask the DBA, and set source.retention.",
                    grants.toArray(String[]::new));
        }
        String facts = "CDC keeps changes for " + Text.of(kept)
                + (reported == null ? ", if source.retention is right," : ",") + " and " + basis + ".";
        if (kept.compareTo(usual) <= 0) {
            return Check.RETENTION.fault(
                    facts + " Changes will be lost. Load more often, or keep them longer.", DbaScript.retain(wanted));
        }
        if (kept.compareTo(longest.multipliedBy(2)) <= 0) {
            return Check.RETENTION.warning(facts + " One failed load could lose changes.", DbaScript.retain(wanted));
        }
        return reported == null
                ? Check.RETENTION.unknown(facts, grants.toArray(String[]::new))
                : Check.RETENTION.ok(facts);
    }
}
