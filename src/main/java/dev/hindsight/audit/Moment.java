package dev.hindsight.audit;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** A point in a table's past. Its text parses back to it. */
public sealed interface Moment {
    /** Just after the commit with this LSN, or where one would be. */
    record AtLsn(Lsn lsn) implements Moment {
        @Override
        public String toString() {
            return lsn.toString();
        }
    }

    /**
     * Just after the commits up to this time.
     *
     * @param endOfDay if a day alone was typed, which means its first instant: its last, which may have been meant
     */
    record AtTime(Instant time, @Nullable Instant endOfDay) implements Moment {
        public AtTime(Instant time) {
            this(time, null);
        }

        /** The last moment before a day begins. Commit times are no finer than a millisecond. */
        public static AtTime justBefore(LocalDate day, ZoneId zone) {
            return new AtTime(day.atStartOfDay(zone).toInstant().minusMillis(1));
        }

        @Override
        public String toString() {
            return Text.of(time);
        }
    }

    /**
     * Reads an LSN or a time, which is in the given zone unless it names its own. A day alone is its start.
     *
     * @throws IllegalArgumentException with the cause and the remedy
     */
    static Moment parse(String given, ZoneId zone) {
        String text = given.strip();
        boolean lsn = text.matches("0[xX].*|\\p{XDigit}{16,}|\\p{XDigit}+:\\p{XDigit}{3,}:\\p{XDigit}+");
        return lsn ? new AtLsn(Lsn.parse(text)) : TypedTime.parse(text, zone);
    }

    static Moment parse(String given) {
        return parse(given, ZoneOffset.UTC);
    }

    /** For a sentence or a form, with a zone's offset. */
    default String spoken(ZoneId zone) {
        return this instanceof AtTime at ? Text.spoken(at.time(), zone) : toString();
    }

    /** The last moment before this one. */
    default Moment previous() {
        if (this instanceof AtLsn at) {
            return new AtLsn(at.lsn().previousOrZero());
        }
        return new AtTime(((AtTime) this).time().minusNanos(1));
    }

    /** Whether this is before a commit. False if that takes its time, and that is unknown. */
    default boolean isBefore(Lsn commit, @Nullable Instant commitTime) {
        return this instanceof AtLsn at
                ? at.lsn().isBefore(commit)
                : commitTime != null && ((AtTime) this).time().isBefore(commitTime);
    }

    /** Whether this is after a commit. True if that takes its time, and that is unknown. */
    default boolean isAfter(Lsn commit, @Nullable Instant commitTime) {
        return this instanceof AtLsn at
                ? at.lsn().isAfter(commit)
                : commitTime == null || ((AtTime) this).time().isAfter(commitTime);
    }
}
