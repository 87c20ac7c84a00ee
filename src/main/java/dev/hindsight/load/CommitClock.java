package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Feed;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the server's local commit times into UTC.
 *
 * <p>When daylight saving ends, an hour of local time happens twice. In log order the commit times then jump back, as
 * in 02:58, 02:59, 02:01. Commits before that jump get the summer offset, and the rest the winter one.
 */
final class CommitClock {
    private static final Duration LEAST_JUMP = Duration.ofMinutes(1);

    private final Feed feed;
    private final ZoneRules rules;
    private final @Nullable Position position;
    private final Reporter reporter;
    /** For each repeated hour met, the first LSN after the clock went back. */
    private final Map<ZoneOffsetTransition, Optional<Lsn>> jumps = new HashMap<>();

    /** {@code position} has the last load's final commit, in case the jump fell between two loads. Null after a restore. */
    CommitClock(Feed feed, ZoneId zone, @Nullable Position position, Reporter reporter) {
        this.feed = feed;
        this.position = position;
        this.reporter = reporter;
        rules = zone.getRules();
    }

    /** The configured zone, or else the server's own. */
    static ZoneId zoneOf(SourceSettings settings, Feed feed) {
        ZoneId zone = settings.timeZone() == null ? feed.database().timeZone() : settings.timeZone();
        if (zone == null) {
            throw Failure.badInput(
                    "Commit times are in the server's local time, and the source cannot say which zone that is."
                            + " Set source.time_zone in the configuration, to a name such as Europe/Berlin or UTC.");
        }
        return zone;
    }

    Instant of(Commit commit) {
        ZoneOffsetTransition change = rules.getTransition(commit.time());
        if (change == null) {
            return commit.time().toInstant(rules.getOffset(commit.time()));
        }
        boolean late = change.isOverlap()
                && jumps.computeIfAbsent(change, this::findJump)
                        .filter(jump -> !commit.lsn().isBefore(jump))
                        .isPresent();
        return commit.time().toInstant(late ? change.getOffsetAfter() : change.getOffsetBefore());
    }

    /** The time of the first mapping row at or after an LSN. */
    Optional<Instant> from(Lsn lsn) {
        return feed.commitFrom(lsn).map(this::of);
    }

    /** The time of a statement's mapping row. Its own is exact only to the minute, and is used if cleanup has taken that row. */
    Optional<Instant> of(DdlStatement statement) {
        Optional<Commit> mapped = feed.commitFrom(statement.lsn());
        LocalDateTime own = statement.time();
        return own == null
                        || mapped.filter(commit -> commit.lsn().equals(statement.lsn()))
                                .isPresent()
                ? mapped.map(this::of)
                : Optional.of(of(Commit.at(statement.lsn(), own)));
    }

    Stamp stamp(Commit commit) {
        Instant end = of(commit);
        LocalDateTime begin = commit.beginTime();
        return new Stamp(
                Origin.CHANGE,
                commit.lsn(),
                micros(end),
                commit.time().truncatedTo(ChronoUnit.MICROS),
                begin == null ? null : micros(latestUpTo(begin, end)),
                commit.beginLsn(),
                commit.transactionId());
    }

    /** A repair at an LSN has the time of the first commit from there. */
    Stamp repairStamp(Lsn lsn, Commit commit) {
        return Stamp.repair(lsn, micros(of(commit)), commit.time().truncatedTo(ChronoUnit.MICROS));
    }

    private static Instant micros(Instant time) {
        return time.truncatedTo(ChronoUnit.MICROS);
    }

    /** Of the two instants that a begin time in the repeated hour may mean, the later one unless that is past the commit. */
    private Instant latestUpTo(LocalDateTime time, Instant limit) {
        ZoneOffsetTransition change = rules.getTransition(time);
        boolean late = change != null
                && change.isOverlap()
                && !time.toInstant(change.getOffsetAfter()).isAfter(limit.plus(LEAST_JUMP));
        return time.toInstant(late ? requireNonNull(change).getOffsetAfter() : rules.getOffset(time));
    }

    private Optional<Lsn> findJump(ZoneOffsetTransition change) {
        LocalDateTime from = change.getDateTimeAfter();
        LocalDateTime to = change.getDateTimeBefore();
        JumpSearch search = new JumpSearch();
        if (position != null
                && position.commitLsn() != null
                && position.localCommitTime() != null
                && position.commitTime() != null) {
            LocalDateTime time = position.localCommitTime();
            if (!time.isBefore(from) && time.isBefore(to)) {
                search.remembered = Commit.at(position.commitLsn(), time);
                search.jump = position.commitTime().isBefore(change.getInstant()) ? null : position.commitLsn();
            }
        }
        feed.commitsTimed(from, to, search);
        if (search.jump == null) {
            reporter.warn(
                    "The server's clock ran twice from " + from + " to " + to + ", and no commit shows it going back."
                            + " Commits in that hour are taken to be from the first time round, at "
                            + change.getOffsetBefore() + ".");
        }
        return Optional.ofNullable(search.jump);
    }

    private static final class JumpSearch implements Consumer<Commit> {
        private @Nullable Commit remembered;
        private @Nullable Commit previous;
        private @Nullable Lsn jump;

        @Override
        public void accept(Commit commit) {
            if (remembered != null && remembered.lsn().isBefore(commit.lsn())) {
                previous = remembered;
                remembered = null;
            }
            if (previous != null && commit.time().plus(LEAST_JUMP).isBefore(previous.time())) {
                jump = jump == null ? commit.lsn() : jump.min(commit.lsn());
            }
            previous = commit;
        }
    }
}
