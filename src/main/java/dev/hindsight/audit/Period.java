package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commits from one moment to another, both included. A missing bound is the archive's own. */
public record Period(@Nullable Moment from, @Nullable Moment to) {
    public static final Period ALL = new Period(null, null);

    /** As a sentence. An open end is given by how far the tables' archives reach. */
    String spoken(List<ArchivedTable> tables, ZoneId zone) {
        String start = from != null
                ? from.spoken(zone)
                : "the start of the archive"
                        + known(
                                tables.stream()
                                        .map(table -> table.registration().startTime()),
                                Comparator.naturalOrder(),
                                zone);
        String end = to != null
                ? to.spoken(zone)
                : "the end of the archive"
                        + known(
                                tables.stream().map(table -> table.position().commitTime()),
                                Comparator.reverseOrder(),
                                zone);
        return "From " + start + " to " + end + ", both included.";
    }

    private static String known(Stream<Instant> times, Comparator<Instant> order, ZoneId zone) {
        return times.filter(Objects::nonNull)
                .min(order)
                .map(time -> " (" + Text.spoken(time, zone) + ")")
                .orElse("");
    }

    /** Whether a commit lies within the bounds, by its own LSN and time. */
    boolean includes(Lsn lsn, @Nullable Instant time) {
        return (from == null || from.previous().isBefore(lsn, time) || (time == null && from instanceof Moment.AtTime))
                && (to == null || !to.isBefore(lsn, time));
    }
}
