package dev.hindsight.setup;

import dev.hindsight.setup.Finding.Check;
import dev.hindsight.source.sqlserver.ServerSurvey;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether commit times will be read in the right zone. A wrong one would be sealed into the archive. */
final class ClockChecks {
    private static final Duration SLACK = Duration.ofMinutes(1);
    private static final Duration YEAR = Duration.ofDays(366);

    private ClockChecks() {}

    /** {@code clock} is null for exports. */
    static Finding zone(@Nullable ZoneId configured, @Nullable ZoneId reported, ServerSurvey.@Nullable Clock clock) {
        ZoneId zone = configured == null ? reported : configured;
        String observed = clock == null
                ? ""
                : " The server's clock is now at UTC" + offset(clock).getId().replace("Z", "") + ".";
        if (zone == null) {
            return Check.TIME_ZONE.fault(
                    "The source cannot name its zone. Set source.time_zone to an IANA name, such as Europe/Berlin."
                            + observed);
        }
        Instant now = clock == null ? Instant.now() : clock.utc().toInstant(ZoneOffset.UTC);
        if (clock != null
                && Duration.between(LocalDateTime.ofInstant(now, zone), clock.local())
                                .abs()
                                .compareTo(SLACK)
                        > 0) {
            return Check.TIME_ZONE.fault("The server's clock does not keep the time of " + zone
                    + ". Set source.time_zone to its zone." + observed);
        }
        if (reported != null && !agree(zone, reported, now)) {
            return Check.TIME_ZONE.fault("source.time_zone is " + zone + ", but the server says " + reported
                    + ", and the two differ within a year. Remove the setting.");
        }
        if (reported != null) {
            return Check.TIME_ZONE.ok("Commit times are in " + zone + ", as the server says.");
        }
        return clock == null
                ? Check.TIME_ZONE.unknown("Commit times are taken to be in " + zone + ". Exports cannot confirm that.")
                : Check.TIME_ZONE.ok(
                        zone + " fits the server's clock now. The server cannot confirm its daylight saving rules.");
    }

    private static ZoneOffset offset(ServerSurvey.Clock clock) {
        return ZoneOffset.ofTotalSeconds(
                60 * Math.round(Duration.between(clock.utc(), clock.local()).toSeconds() / 60f));
    }

    private static boolean agree(ZoneId one, ZoneId other, Instant from) {
        return Stream.iterate(from, time -> time.isBefore(from.plus(YEAR)), time -> time.plus(Duration.ofDays(1)))
                .allMatch(time ->
                        one.getRules().getOffset(time).equals(other.getRules().getOffset(time)));
    }
}
